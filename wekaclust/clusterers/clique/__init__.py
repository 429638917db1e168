"""CLIQUE: clusters of dense cells in subspaces of the attributes."""
