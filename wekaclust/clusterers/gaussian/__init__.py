"""GaussianMixture."""
