"""Clusters around chosen rows."""
