"""Checking pasted Weka output: reading it, running it again, comparing the two and explaining a difference."""
