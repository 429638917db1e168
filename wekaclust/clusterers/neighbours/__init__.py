"""Finding the rows near a point: a k-d tree, and the searches that walk it."""
