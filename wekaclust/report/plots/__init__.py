"""Plots as PNG, SVG or PDF. Importing this module does not load matplotlib."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from wekaclust.errors import OptionError, shown
from wekaclust.files import FilePath, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wekaclust.analysis.sweep import SweepRun

_FORMATS = ("png", "svg", "pdf")


def check_plot_path(path: FilePath) -> str:
    """The format that the extension asks for."""
    extension = os.path.splitext(path)[1][1:].lower()
    if extension not in _FORMATS:
        raise OptionError(f"cannot tell the plot's format from {shown(os.fspath(path))}. End it in .png, .svg or .pdf.")
    return extension


def save_plot(draw: Callable[["Figure"], None], path: FilePath) -> None:
    from wekaclust.report.plots.canvas import render

    image = render(draw, check_plot_path(path))
    with writing(path) as file:
        file.write(image)


def save_sweep_plot(trials: Sequence["SweepRun"], path: FilePath) -> None:
    from wekaclust.report.plots.sweep import draw_sweep

    save_plot(lambda figure: draw_sweep(figure, trials), path)
