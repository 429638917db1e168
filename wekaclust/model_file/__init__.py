"""Saved models: the archive, the tags of its records, the checks on loading, and the migrations."""
