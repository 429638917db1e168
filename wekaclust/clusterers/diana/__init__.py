"""DIANA."""
