"""Each module has a list `CASES`. A case has a `title`, a `target` and `measure()`."""
