"""Colours and marks that readers with any colour vision can tell apart."""

# Petroff (2021), "Accessible color sequences for data visualization", with its two greys moved to the end.
COLOURS = ("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#92dadd", "#a96b59", "#e76300", "#b9ac70", "#717581", "#94a4a2")
# Their number shares no factor with that of the shades, so every pair occurs before one repeats.
MARKS = {"o": "circle", "s": "square", "^": "triangle-up", "D": "diamond", "v": "triangle-down", "P": "cross", "X": "x"}
INK, FAINT = "#222222", "#c8c8c8"


def _shade(colour: str, is_second: bool) -> str:
    """The first shade is darker. The second is lighter, unless that would vanish on white."""
    channels = bytes.fromhex(colour[1:])
    if is_second and sum(channels) < 460:
        return "#" + bytes((each + 255) // 2 for each in channels).hex()
    return "#" + bytes(int(each * (0.4 if is_second else 0.65)) for each in channels).hex()


# A small point shows no mark, so beyond ten groups the lightness changes too.
SHADES = (*COLOURS, *(_shade(colour, is_second) for is_second in (False, True) for colour in COLOURS))
PAIRS = len(SHADES) * len(MARKS)


def colour_of(number: int) -> str:
    """-1 is for what is missing or unclustered."""
    return INK if number < 0 else SHADES[number % len(SHADES)]


def mark_of(number: int) -> str:
    return list(MARKS)[number % len(MARKS)]
