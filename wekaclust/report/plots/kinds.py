"""The kinds of plot: what each needs of a run, and the choices that it takes."""

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wekaclust.clusterers.cobweb.concept_tree import ConceptTree
from wekaclust.clusterers.optics.scheme import OPTICSModel
from wekaclust.clusterers.som import SOMModel
from wekaclust.errors import DataError, OptionError
from wekaclust.evaluation.modes import Run
from wekaclust.fitting.base import Model
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.report.plots.columns import Table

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
    module: str  # that has the function `draw_<kind>`
    choices: tuple[str, ...]
    needs: str = ""  # of a run; a kind that needs nothing can show plain data
    fits: Callable[[Run], object] = lambda run: True


def held_tree(model: Model) -> tuple[Model, Dendrogram | ConceptTree] | None:
    """The model, wrapped or not, that holds a tree of concepts or of its rows, and that tree."""
    for each in _unwrapped(model):
        for held in vars(each).values():
            if isinstance(held, ConceptTree) or (isinstance(held, Dendrogram) and held.leaf_count == len(each.labels)):
                return each, held
    return None


def held_ordering(model: Model) -> OPTICSModel | None:
    return next((each for each in _unwrapped(model) if isinstance(each, OPTICSModel)), None)


def held_map(model: Model) -> SOMModel | None:
    return next((each for each in _unwrapped(model) if isinstance(each, SOMModel)), None)


def _unwrapped(model: Model | None) -> Iterator[Model]:
    while model is not None:
        yield model
        model = getattr(model, "inner", None)


def _has_clusters(run: Run) -> bool:
    return bool(run.evaluation.counts.any())


def _has_silhouettes(run: Run) -> bool:
    return bool(1 < np.count_nonzero(run.evaluation.counts) < run.evaluation.counts.sum())


_POINTS = ("colour", "jitter", "point_size", "sample")
KINDS = {
    "scatter": Kind("scatter", ("x", "y", *_POINTS)),
    "matrix": Kind("scatter", ("attributes", *_POINTS)),
    "tree": Kind(
        "trees", ("label", "leaves"), "a tree, as of HierarchicalClusterer or Cobweb", lambda run: held_tree(run.model)
    ),
    "reachability": Kind(
        "reachability", ("threshold",), "the ordering of OPTICS", lambda run: held_ordering(run.model)
    ),
    "umatrix": Kind("umatrix", (), "the map of SOM", lambda run: held_map(run.model)),
    "means": Kind("profiles", ("attributes", "original_units"), "a cluster with rows", _has_clusters),
    "distribution": Kind("profiles", ("x", "attributes"), "a cluster with rows", _has_clusters),
    "silhouette": Kind("silhouette", (), "at least two clusters, and more rows than clusters", _has_silhouettes),
}


def fitting_kinds(run: Run) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.fits(run)]


def drawing(kind: str, table: Table, choices: Choices) -> Callable[["Figure"], None]:
    """The function that draws this plot on a figure."""
    if not len(table.rows):
        raise DataError("there are no rows to plot.")
    if table.run and not KINDS[kind].fits(table.run):
        fitting = ", ".join(fitting_kinds(table.run))
        raise OptionError(f"plot {kind} needs {KINDS[kind].needs}. This run of {table.run.scheme.name} has: {fitting}.")
    draw = getattr(import_module(f"{__package__}.{KINDS[kind].module}"), f"draw_{kind}")
    return lambda figure: draw(figure, table, choices)
