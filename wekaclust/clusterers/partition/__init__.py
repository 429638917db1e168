"""k-means and its relatives."""
