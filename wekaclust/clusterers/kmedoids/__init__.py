"""KMedoids: PAM and FasterPAM."""
