"""Phrases that several reports use."""


def counted(count: int, noun: str = "row") -> str:
    """Such as "1 row" or "2,000 rows"."""
    plural = "" if count == 1 else "s"
    return f"{count:,} {noun}{plural}"
