"""Weka's EM."""
