"""CLOPE."""
