"""The clustering algorithms, by family, and what the families share."""
