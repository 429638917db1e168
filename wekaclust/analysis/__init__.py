"""Judging a result: validity indices, tables of runs, and clusters of attributes."""
