"""Cobweb."""
