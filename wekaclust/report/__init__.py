"""What a run is shown as: the text around a model's own, JSON, plots, the page, and the files of assignments."""
