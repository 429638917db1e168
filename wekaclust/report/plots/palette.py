"""Colours and marks that readers with any colour vision can tell apart."""

# Petroff (2021), "Accessible color sequences for data visualization", with its two greys moved to the end.
COLOURS = ("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#92dadd", "#a96b59", "#e76300", "#b9ac70", "#717581", "#94a4a2")
# Seven marks and ten colours make 70 pairs before one repeats.
MARKS = {"o": "circle", "s": "square", "^": "triangle-up", "D": "diamond", "v": "triangle-down", "P": "cross", "X": "x"}
PAIRS = len(COLOURS) * len(MARKS)
INK, FAINT = "#222222", "#d4d4d4"


def colour_of(number: int) -> str:
    """-1 is for what is missing or unclustered."""
    return INK if number < 0 else COLOURS[number % len(COLOURS)]


def mark_of(number: int) -> str:
    return list(MARKS)[number % len(MARKS)]
