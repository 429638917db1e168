"""Canopy."""
