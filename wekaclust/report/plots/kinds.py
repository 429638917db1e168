"""The kinds of plot: what each needs of a run, and the choices that it takes."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wekaclust.errors import DataError, OptionError
from wekaclust.evaluation.modes import Run
from wekaclust.report.plots.columns import PlotTable
from wekaclust.report.plots.structures import held_map, held_ordering, held_tree

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Choices(NamedTuple):
    """The options of `wekaclust plot`. What is not given is chosen to suit the data."""

    x: str | None = None
    y: str | None = None
    colour: str | None = None
    attributes: Sequence[str] = ()
    jitter: float | None = None
    point_size: float | None = None
    sample: int | None = None
    label: str | None = None
    leaves: int | None = None
    threshold: float | None = None
    original_units: bool = False


class Kind(NamedTuple):
    module: str  # where the function `draw_<kind>` is; it is imported on demand, as it loads matplotlib
    choices: tuple[str, ...]  # the fields of `Choices` that apply
    needs: str = ""  # what a run must have, in words; a kind that needs nothing can show plain data
    fits: Callable[[Run], bool] = lambda run: True


def _has_tree(run: Run) -> bool:
    return held_tree(run.model) is not None


def _has_ordering(run: Run) -> bool:
    return held_ordering(run.model) is not None


def _has_map(run: Run) -> bool:
    return held_map(run.model) is not None


def _has_clusters(run: Run) -> bool:
    return bool(run.evaluation.counts.any())


def _has_silhouettes(run: Run) -> bool:
    return bool(1 < np.count_nonzero(run.evaluation.counts) < run.evaluation.counts.sum())


_POINTS = ("colour", "jitter", "point_size", "sample")
KINDS = {
    "scatter": Kind("scatter", ("x", "y", *_POINTS)),
    "matrix": Kind("matrix", ("attributes", *_POINTS)),
    "tree": Kind("trees", ("label", "leaves"), "a tree, as of HierarchicalClusterer or Cobweb", _has_tree),
    "reachability": Kind("reachability", ("threshold",), "the ordering of OPTICS", _has_ordering),
    "umatrix": Kind("umatrix", (), "the map of SOM", _has_map),
    "means": Kind("means", ("attributes", "original_units"), "a cluster with rows", _has_clusters),
    "distribution": Kind("distribution", ("x", "attributes"), "a cluster with rows", _has_clusters),
    "silhouette": Kind("silhouette", (), "at least two clusters, and more rows than clusters", _has_silhouettes),
}


def fitting_kinds(run: Run) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.fits(run)]


def drawing(kind: str, table: PlotTable, choices: Choices) -> Callable[["Figure"], None]:
    """The function that draws this plot on a figure."""
    if not len(table.rows):
        raise DataError("there are no rows to plot.")
    if table.run and not KINDS[kind].fits(table.run):
        fitting = ", ".join(fitting_kinds(table.run))
        raise OptionError(f"plot {kind} needs {KINDS[kind].needs}. This run of {table.run.scheme.name} has: {fitting}.")
    module = import_module(f"{__package__}.{KINDS[kind].module}")
    draw = getattr(module, f"draw_{kind}")
    return lambda figure: draw(figure, table, choices)
