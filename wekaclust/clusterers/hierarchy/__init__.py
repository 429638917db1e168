"""Clusterers that build trees."""
