"""SimpleKMeans, and Lloyd's algorithm, which other methods may build on."""
