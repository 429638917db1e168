"""Running a clusterer in one of the test modes, and counting the outcome."""
