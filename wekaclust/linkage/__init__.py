"""Merging clusters into a dendrogram: the links, the table of pairs, and the order of ties."""
