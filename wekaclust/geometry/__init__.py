"""Distances, and what rests on them alone: nearest rows, neighbour search, spanning trees and components."""
