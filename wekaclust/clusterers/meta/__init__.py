"""Schemes that wrap a clusterer."""
