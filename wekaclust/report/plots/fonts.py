"""Finding installed fonts for the characters on a plot."""

import os
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_FONT = "DejaVu Sans"  # comes with matplotlib
_PREFERRED_FONTS = ("notosanscjk-regular", "notosanssc", "sourcehansans", "pingfang", "msyh.", "wqy", "sans")


def fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """Families that have these characters between them, and the characters that no font has."""
    families = [_FONT]
    lacking = _absent_from(FT2Font(font_manager.findfont(_FONT)), characters)
    if not lacking:
        return families, lacking
    # The files are searched, as matplotlib's own list lacks any font that was installed after its first run.
    for path in sorted(font_manager.findSystemFonts(), key=_preference):
        if "lastresort" in path.lower():  # it has a placeholder box for every character
            continue
        with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
            font = FT2Font(path)
            still_lacking = _absent_from(font, lacking)
            if still_lacking != lacking:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                lacking = still_lacking
        if not lacking:
            break
    return families, lacking


def _absent_from(font: FT2Font, characters: set[str]) -> set[str]:
    return {character for character in characters if not font.get_char_index(ord(character))}


def _preference(path: str) -> tuple[list[bool], str]:
    """A sort key that puts the preferred fonts first, in their order."""
    name = os.path.basename(path).lower()
    return [word not in name for word in _PREFERRED_FONTS], path
