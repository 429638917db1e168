"""CLIQUE."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.clique.search import Cluster, Explosion, boxes_over, clusters_of, dense_units
from wekaclust.data.dataset import Dataset
from wekaclust.errors import OptionError
from wekaclust.fitting import grid
from wekaclust.fitting.base import UNCLUSTERED, Clusterer
from wekaclust.fitting.checks import Needs
from wekaclust.fitting.pilot import Pilot
from wekaclust.fitting.points import (
    MOST_CLUSTERS_LISTED,
    POINT_NEEDS,
    PointModel,
    figure,
    point_model_fields,
    rounded,
    setting,
)
from wekaclust.fitting.preparation import prepare
from wekaclust.progress import note
from wekaclust.scheme.options import optional_number

_USUAL_INTERVALS, _USUAL_SHARE, _FEWEST_ROWS = 10, 0.02, 2.5
_OTHER_INTERVALS, _OTHER_SHARES = (5, 7, 10, 14, 20, 28, 40), (0.0003, 0.0006, 0.0012, 0.0025, 0.005, 0.01, 0.02, 0.04)
_MOST_AXES_TUNED = 4  # beyond that the clusters are expected in subspaces, which the pilot does not see
_MOST_BOXES_LISTED = 10


@dataclass(frozen=True, kw_only=True)
class CLIQUE(Clusterer):
    """Find the dense units of a grid in every subspace, and join those that share a face (Agrawal et al., 1998).

    Clusters overlap. A row, new or not, takes the one of the most attributes that holds it, and of those the largest.
    """

    intervals: int = grid.cells_option("-xi")
    share: float | None = optional_number(
        "-tau", "A unit with more than this share of the rows is dense; from the data by default.", minimum=0, maximum=1
    )

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "CLIQUEModel":
        training = prepare(self, data)
        points = training.points
        intervals, share = self._choose(points)
        try:
            clusters, labels = _search(points, intervals, share)
        except Explosion as size:
            fix = f"Raise -tau from {share:g} or -xi from {intervals}, or --ignore attributes."
            raise OptionError(f"CLIQUE would have to search {size}. {fix}") from None
        if not clusters:
            note("CLIQUE found no cluster, because no interval is dense. Lower -tau or -xi.")
        is_kept = np.array([each.is_maximal for each in clusters], dtype=bool)
        is_kept[labels[labels != UNCLUSTERED]] = True
        kept, numbers = [clusters[place] for place in np.flatnonzero(is_kept)], np.append(is_kept.cumsum(), 0) - 1
        shared = point_model_fields(training, numbers[labels], len(kept))
        return CLIQUEModel(self, **shared, intervals=intervals, share=share, found=kept)

    def _choose(self, points: Floats) -> tuple[int, float]:
        least = rounded(min(_FEWEST_ROWS / len(points), 0.5))
        usual = self.intervals or _USUAL_INTERVALS, max(_USUAL_SHARE, least) if self.share is None else self.share
        if self.share is not None or points.shape[1] > _MOST_AXES_TUNED:
            return usual
        pilot = Pilot.of(points)

        def trials() -> Iterator[tuple[tuple[int, float], Ints]]:
            shares = dict.fromkeys(max(each, least) for each in _OTHER_SHARES)
            for chosen in (usual, *product([self.intervals] if self.intervals else _OTHER_INTERVALS, shares)):
                labels = np.full(len(pilot.points), UNCLUSTERED)
                with suppress(Explosion):
                    labels = _search(pilot.points, *chosen)[1]
                yield chosen, labels

        every = trials()
        return pilot.choose([next(every)], every)


@dataclass(frozen=True, eq=False, repr=False)
class CLIQUEModel(PointModel):
    scheme: CLIQUE
    intervals: int
    share: float
    found: list[Cluster]  # those that are maximal, or that some training row takes

    def _label(self, points: Floats) -> Ints:
        return _first_holders(self.found, grid.cells_of(points, self.intervals))

    def parameters(self) -> dict[str, Any]:
        clusters = [
            {"subspace": self._names(each), "rows": each.size, "maximal": each.is_maximal, "boxes": self._boxes(each)}
            for each in self.found
        ]
        return super().parameters() | {"intervals": self.intervals, "share": self.share, "subspace_clusters": clusters}

    def describe(self) -> str:
        lines = [self.list_title("Subspaces and boxes")] * bool(self.found)
        for number, cluster in enumerate(self.found[:MOST_CLUSTERS_LISTED]):
            units = f"{len(cluster.units)} unit{'s' * (len(cluster.units) > 1)}"
            about = f"{units}, {cluster.size} rows{', maximal' * cluster.is_maximal}"
            lines += ["", f"Cluster {number} in {{{', '.join(self._names(cluster))}}}: {about}"]
            for box in (boxes := self._boxes(cluster))[:_MOST_BOXES_LISTED]:
                lines.append("  " + " and ".join(f"{name} {figure(a)} to {figure(b)}" for name, (a, b) in box.items()))
            lines += [f"  and {len(boxes) - _MOST_BOXES_LISTED} more boxes"] * (len(boxes) > _MOST_BOXES_LISTED)
        settings = [
            setting("Intervals along each axis", "-xi", self.intervals, self.scheme.intervals > 0),
            setting("Share of the rows above which a unit is dense", "-tau", self.share, self.scheme.share is not None),
        ]
        return self.text(settings, lines)

    def _names(self, cluster: Cluster) -> list[str]:
        return [self.attributes[axis].name for axis in cluster.subspace]

    def _boxes(self, cluster: Cluster) -> list[dict[str, list[float]]]:
        boxes, axes = [], list(cluster.subspace)
        for box in boxes_over(cluster.units):
            corners = np.zeros((2, len(self.attributes)))
            corners[:, axes] = np.transpose([(span.start, span.stop) for span in box]) / self.intervals
            boxes.append(dict(zip(self._names(cluster), self.original(corners).T[axes].tolist(), strict=True)))
        return boxes


def _search(points: Floats, intervals: int, share: float) -> tuple[list[Cluster], Ints]:
    """A constant attribute would be dense in every subspace, so it is left out."""
    cells, varying = grid.cells_of(points, intervals), np.flatnonzero(np.ptp(points, axis=0)).tolist() or [0]
    clusters = clusters_of(dense_units(cells[:, varying], intervals, share * len(points)))
    clusters = [each._replace(subspace=tuple(varying[axis] for axis in each.subspace)) for each in clusters]
    return clusters, _first_holders(clusters, cells)


def _first_holders(clusters: Sequence[Cluster], cells: Ints) -> Ints:
    """For each row, the first cluster that has its unit."""
    labels = np.full(len(cells), len(clusters))
    order = sorted(range(len(clusters)), key=lambda place: (-len(clusters[place].subspace), clusters[place].subspace))
    for subspace, group in groupby(order, lambda place: clusters[place].subspace):
        owners, units = zip(*((place, unit) for place in group for unit in clusters[place].units), strict=True)
        rows = np.flatnonzero(labels > min(owners))
        kinds, places = grid.occupied(np.concatenate([np.array(units), cells[rows[:, None], subspace]]))
        owner_of = np.full(len(kinds), len(clusters))
        owner_of[places[: len(units)]] = owners
        labels[rows] = np.minimum(labels[rows], owner_of[places[len(units) :]])
    return np.where(labels == len(clusters), UNCLUSTERED, labels)
