"""The cases beyond `schemes.py`. Each module has a list `CASES`, with a `title`, a `target` and `measure()`."""
