"""Filters: `fit(data)` learns from the training rows and returns the thing that applies what it learnt."""
