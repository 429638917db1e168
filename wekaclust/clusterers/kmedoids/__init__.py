"""KMedoids."""
