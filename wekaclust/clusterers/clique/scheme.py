"""CLIQUE: its options, the choice of its grid, and its model."""

from collections.abc import Iterable, Iterator, Sequence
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

_USUAL_INTERVALS = 10
_USUAL_SHARE = 0.02
_FEWEST_ROWS = 2.5  # with a share chosen from the data, a dense unit holds more than this
# What the pilot tries if the usual setting disagrees with it.
_OTHER_INTERVALS = (5, 7, 10, 14, 20, 28, 40)
_OTHER_SHARES = (0.0003, 0.0006, 0.0012, 0.0025, 0.005, 0.01, 0.02, 0.04)
_MOST_AXES_TUNED = 4  # beyond that the clusters are expected in subspaces, which the pilot does not see
_MOST_BOXES_LISTED = 10


@dataclass(frozen=True, kw_only=True)
class CLIQUE(Clusterer):
    """Find the dense units of a grid in every subspace, and join those that share a face (Agrawal et al., 1998).

    Clusters may overlap. Of those that hold a row, new or not, it joins the one with the most attributes, and among
    those the largest.
    """

    intervals: int = grid.cells_option("-xi")
    share: float | None = optional_number(
        "-tau",
        "A unit with more than this share of the rows is dense; from the data by default. "
        "Lower it to find sparser clusters, in more attributes.",
        minimum=0,
        maximum=1,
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
        kept = [clusters[place] for place in np.flatnonzero(is_kept)]
        new_numbers = np.append(is_kept.cumsum() - 1, UNCLUSTERED)  # the last is for noise, whose label is -1
        shared = point_model_fields(training, new_numbers[labels], len(kept))
        return CLIQUEModel(self, **shared, intervals=intervals, share=share, found=kept)

    def _choose(self, points: Floats) -> tuple[int, float]:
        """The intervals per axis and the share of a dense unit: as given, or else from the data."""
        intervals = self.intervals or _USUAL_INTERVALS
        if self.share is not None:
            return intervals, self.share
        least_share = rounded(min(_FEWEST_ROWS / len(points), 0.5))
        share = max(_USUAL_SHARE, least_share)
        if points.shape[1] > _MOST_AXES_TUNED:
            return intervals, share
        pilot = Pilot.of(points)
        other_intervals = [self.intervals] if self.intervals else _OTHER_INTERVALS
        other_shares = dict.fromkeys(max(each, least_share) for each in _OTHER_SHARES)  # without repeats
        usual = _trials(pilot.points, [(intervals, share)])
        others = _trials(pilot.points, product(other_intervals, other_shares))
        return pilot.choose(usual, others)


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
        lines = []
        if self.found:
            lines.append(self.list_title("Subspaces and boxes"))
        for number, cluster in enumerate(self.found[:MOST_CLUSTERS_LISTED]):
            lines += ["", self._heading(number, cluster), *self._box_lines(cluster)]
        settings = [
            setting("Intervals along each axis", "-xi", self.intervals, self.scheme.intervals > 0),
            setting("Share of the rows above which a unit is dense", "-tau", self.share, self.scheme.share is not None),
        ]
        return self.text(settings, lines)

    def _heading(self, number: int, cluster: Cluster) -> str:
        names = ", ".join(self._names(cluster))
        units = "1 unit" if len(cluster.units) == 1 else f"{len(cluster.units)} units"
        heading = f"Cluster {number} in {{{names}}}: {units}, {cluster.size} rows"
        return f"{heading}, maximal" if cluster.is_maximal else heading

    def _box_lines(self, cluster: Cluster) -> list[str]:
        boxes = self._boxes(cluster)
        lines = []
        for box in boxes[:_MOST_BOXES_LISTED]:
            sides = [f"{name} {figure(low)} to {figure(high)}" for name, (low, high) in box.items()]
            lines.append("  " + " and ".join(sides))
        if len(boxes) > _MOST_BOXES_LISTED:
            lines.append(f"  and {len(boxes) - _MOST_BOXES_LISTED} more boxes")
        return lines

    def _names(self, cluster: Cluster) -> list[str]:
        return [self.attributes[axis].name for axis in cluster.subspace]

    def _boxes(self, cluster: Cluster) -> list[dict[str, list[float]]]:
        """Boxes that cover the cluster, each as the two bounds of every attribute, in its own units."""
        axes = list(cluster.subspace)
        names = self._names(cluster)
        boxes = []
        for box in boxes_over(cluster.units):
            corners = np.zeros((2, len(self.attributes)))
            corners[:, axes] = np.transpose([(side.start, side.stop) for side in box]) / self.intervals
            bounds = self.original(corners).T[axes]
            boxes.append(dict(zip(names, bounds.tolist(), strict=True)))
        return boxes


def _trials(points: Floats, settings: Iterable[tuple[int, float]]) -> Iterator[tuple[tuple[int, float], Ints]]:
    """Each setting and the labels that it gives. One whose search is too large leaves every point as noise."""
    for intervals, share in settings:
        try:
            _, labels = _search(points, intervals, share)
        except Explosion:
            labels = np.full(len(points), UNCLUSTERED)
        yield (intervals, share), labels


def _search(points: Floats, intervals: int, share: float) -> tuple[list[Cluster], Ints]:
    """The clusters of every subspace, and each point's cluster."""
    cells = grid.cells_of(points, intervals)
    # A constant attribute would be dense in every subspace, so it is left out, unless there is no other kind.
    varying = np.flatnonzero(np.ptp(points, axis=0)).tolist() or [0]
    dense = dense_units(cells[:, varying], intervals, share * len(points))
    clusters = []
    for cluster in clusters_of(dense):
        subspace = tuple(varying[axis] for axis in cluster.subspace)
        clusters.append(cluster._replace(subspace=subspace))
    return clusters, _first_holders(clusters, cells)


def _first_holders(clusters: Sequence[Cluster], cells: Ints) -> Ints:
    """For each row, the first cluster that has its unit, or -1. The clusters of a subspace are looked up together."""
    no_holder = len(clusters)  # above every cluster's number, so the least is always the one to keep
    labels = np.full(len(cells), no_holder)
    order = sorted(range(len(clusters)), key=lambda place: (-len(clusters[place].subspace), clusters[place].subspace))
    for subspace, group in groupby(order, lambda place: clusters[place].subspace):
        units = []
        holders = []
        for place in group:
            units += clusters[place].units
            holders += [place] * len(clusters[place].units)
        rows = np.flatnonzero(labels > min(holders))  # the others have an earlier cluster already
        row_units = cells[rows[:, None], subspace]
        distinct_units, places = grid.occupied(np.concatenate([np.array(units), row_units]))
        holder_of = np.full(len(distinct_units), no_holder)
        holder_of[places[: len(units)]] = holders
        labels[rows] = np.minimum(labels[rows], holder_of[places[len(units) :]])
    return np.where(labels == no_holder, UNCLUSTERED, labels)
