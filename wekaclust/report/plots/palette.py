"""Colours and marks that readers with any colour vision can tell apart."""

# Petroff (2021), "Accessible color sequences for data visualization", with its two greys moved to the end.
COLOURS = ("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#92dadd", "#a96b59", "#e76300", "#b9ac70", "#717581", "#94a4a2")
# matplotlib's and plotly's names for each mark. The number of marks shares no factor with that of the shades, so every
# pair occurs before one repeats.
MARKS = {"o": "circle", "s": "square", "^": "triangle-up", "D": "diamond", "v": "triangle-down", "P": "cross", "X": "x"}
INK = "#222222"
FAINT = "#c8c8c8"


def _darker(colour: str, brightness: float = 0.65) -> str:
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(int(each * brightness) for each in channels).hex()


def _lighter(colour: str) -> str:
    """Halfway to white. A colour that would then vanish on white becomes very dark instead."""
    channels = bytes.fromhex(colour[1:])
    if sum(channels) >= 460:
        return _darker(colour, 0.4)
    return "#" + bytes((each + 255) // 2 for each in channels).hex()


# A small point shows no mark, so beyond ten groups the lightness changes too.
SHADES = (*COLOURS, *map(_darker, COLOURS), *map(_lighter, COLOURS))
PAIRS = len(SHADES) * len(MARKS)  # of a shade and a mark


def colour_of(number: int) -> str:
    """-1 is for what is missing or unclustered."""
    return INK if number < 0 else SHADES[number % len(SHADES)]


def mark_of(number: int) -> str:
    return list(MARKS)[number % len(MARKS)]
