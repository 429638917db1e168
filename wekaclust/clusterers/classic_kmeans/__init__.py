"""ClassicKMeans: k-means with the starts and updates that textbooks describe."""
