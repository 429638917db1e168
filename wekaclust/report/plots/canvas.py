"""A figure in our style, drawn to bytes without a display."""

import io
import logging
import threading
import warnings
from collections.abc import Callable

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.text import Text

from wekaclust.errors import shown
from wekaclust.progress import note, stage
from wekaclust.report.plots.fonts import fonts_for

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
_settings_lock = threading.Lock()  # matplotlib's settings are global, and `batch` draws on several threads

# Without a handler, matplotlib would log its search for fonts to standard error.
logging.getLogger("matplotlib").addHandler(logging.NullHandler())


def render(draw: Callable[[Figure], None], image_format: str) -> bytes:
    """The image that `draw` makes. The same plot gives the same bytes, whatever the user's matplotlibrc says."""
    with stage("Drawing"), _settings_lock, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(8, 5.5), dpi=150, layout="constrained")
        draw(figure)
        texts = figure.findobj(Text)
        characters = {character for text in texts for character in text.get_text()}
        families, lacking = fonts_for(characters - {"\n"})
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
