"""The frames around a model's text, and the files of assignments."""
