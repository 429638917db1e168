"""XMeans."""
