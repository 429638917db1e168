"""A length of time as text."""


def duration_text(count: int, decimals: int) -> str:
    """As hours, minutes and seconds, from a count of the unit that has so many decimals of a second."""
    seconds, fraction = divmod(abs(count), 10**decimals)
    minutes, second = divmod(seconds, 60)
    hours, minute = divmod(minutes, 60)
    text = f"{'-' if count < 0 else ''}{hours}:{minute:02}:{second:02}"
    return f"{text}.{fraction:0{decimals}}" if fraction else text
