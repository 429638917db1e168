"""A figure in our style, drawn to bytes without a display."""

import io
import logging
import os
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress

from matplotlib import font_manager, style
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from wekaclust.errors import shown
from wekaclust.progress import note, stage

_FONT = "DejaVu Sans"  # comes with matplotlib
_STYLE = {
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "font.size": 9,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "wekaclust",
    "text.parse_math": False,
}
_WITHOUT_DATE: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_PREFERRED_FONTS = ("notosanscjk-regular", "notosanssc", "sourcehansans", "pingfang", "msyh.", "wqy", "sans")
_settings_lock = threading.Lock()  # matplotlib's settings are global, and `batch` draws on several threads

# It would log its search for fonts to standard error.
logging.getLogger("matplotlib").addHandler(logging.NullHandler())


def render(draw: Callable[[Figure], None], image_format: str) -> bytes:
    """The same plot gives the same bytes, whatever the user's matplotlibrc says."""
    with stage("Drawing"), _settings_lock, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(8, 5.5), dpi=150, layout="constrained")
        draw(figure)
        texts = figure.findobj(Text)
        families, lacking = _fonts_for({character for text in texts for character in text.get_text()} - {"\n"})
        for text in texts:
            text.set_fontfamily([*families, "sans-serif"])
        if lacking and image_format != "svg":  # there the viewer chooses the fonts
            note(
                f"no installed font has {shown(''.join(sorted(lacking)), 5)}, so the plot shows boxes. "
                "Install one, such as Noto Sans CJK for Chinese, or write .svg."
            )
        image = io.BytesIO()
        figure.savefig(image, format=image_format, metadata=_WITHOUT_DATE[image_format])
        return image.getvalue()


def _fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """Families that have these characters between them, and the characters that no font has."""
    families, lacking = [_FONT], _absent_from(FT2Font(font_manager.findfont(_FONT)), characters)
    # The files are searched, as matplotlib's own list lacks any font that was installed after its first run.
    for path in sorted(font_manager.findSystemFonts(), key=_preference) if lacking else ():
        with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
            font = FT2Font(path)
            if (rest := _absent_from(font, lacking)) != lacking and "lastresort" not in path.lower():
                font_manager.fontManager.addfont(path)
                families, lacking = [*families, font.family_name], rest
        if not lacking:
            break
    return families, lacking


def _absent_from(font: FT2Font, characters: set[str]) -> set[str]:
    return {character for character in characters if not font.get_char_index(ord(character))}


def _preference(path: str) -> tuple[list[bool], str]:
    name = os.path.basename(path).lower()
    return [word not in name for word in _PREFERRED_FONTS], path
