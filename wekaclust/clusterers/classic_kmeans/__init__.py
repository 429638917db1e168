"""ClassicKMeans."""
