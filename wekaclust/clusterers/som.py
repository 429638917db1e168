"""SOM."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Groups, tally
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.centre_model import note_shortfall
from wekaclust.fitting.checks import Needs
from wekaclust.fitting.points import (
    POINT_NEEDS,
    PointModel,
    by_size,
    euclidean_option,
    figure,
    point_model_fields,
    setting,
)
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.distances import Distance
from wekaclust.geometry.space import Nearest, Space
from wekaclust.linkage.textbook_links import ward_tree
from wekaclust.memory import require_memory
from wekaclust.progress import track
from wekaclust.scheme.options import option, seed_option

MOST_SIDE = 300
_FEWEST_ROWS_PER_EPOCH, _ROWS_PER_NEIGHBOURHOOD = 10_000, 1000
_WIDEST_MAP_PRINTED = 40
_ROWS_PER_CALL = 1 << 16
_AROUND = [step for step in product((-1, 0, 1), repeat=2) if any(step)]


@dataclass(frozen=True, kw_only=True)
class SOM(Clusterer):
    """Fit a rectangular lattice of units to the rows, so that near units hold like rows (Kohonen's batch map).

    The clusters are the units, line by line, or with -N a Ward cut of them. Any row takes its nearest unit's.
    """

    clusters: int = option("-N", 0, "Number of clusters, or 0 for one to each unit.", minimum=0)
    width: int = option("-W", 0, "Units across, or 0 to choose from the data.", minimum=0, maximum=MOST_SIDE)
    height: int = option("-H", 0, "Units down, or 0 to choose from the data.", minimum=0, maximum=MOST_SIDE)
    epochs: int = option("-I", 30, "Epochs, over which the neighbourhood narrows from half the side.", minimum=1)
    last_radius: float = option("-radius", 1.0, "The neighbourhood's last width, in units.", minimum=0.01, maximum=1000)
    distance: Distance = euclidean_option()
    seed: int = seed_option(1)

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "SOMModel":
        training = prepare(self, data)
        points = training.points
        shape = self._shape(len(points))
        require_memory(32 * math.prod(shape) * points.shape[1], "the map", "Lower -W and -H.")
        lattice, rows = self._train(points, shape), Dataset.from_array(points)
        units = lattice.reshape(-1, points.shape[1])
        best = _best_units(units, rows)
        hits = np.bincount(best.labels, minlength=len(units))
        groups = self._cut(units, hits) if self.clusters else np.arange(len(units))
        shared = point_model_fields(training, groups[best.labels], int(groups.max()) + 1)
        errors = float(np.sqrt(best.reduced).mean()), _topographic_error(lattice, rows, best)
        return SOMModel(self, **shared, lattice=lattice, hits=hits.reshape(shape), unit_labels=groups, errors=errors)

    def _shape(self, count: int) -> tuple[int, int]:
        units = max(5 * math.sqrt(count), 2 * self.clusters)
        width = self.width or min(MOST_SIDE, math.ceil(units / self.height if self.height else math.sqrt(units)))
        return self.height or min(MOST_SIDE, max(1, round(units / width))), width

    def _train(self, points: Floats, shape: tuple[int, int]) -> Floats:
        lattice, first_radius = _principal_plane(points, shape), max(max(shape) / 2, self.last_radius)
        is_large = len(points) > _FEWEST_ROWS_PER_EPOCH
        rows = Dataset.from_array(points[JavaRandom(self.seed).permutation(len(points))] if is_large else points)
        for epoch in track(range(self.epochs - 1, -1, -1), "SOM"):
            radius = self.last_radius + (first_radius - self.last_radius) * epoch / max(1, self.epochs - 1)
            # A wide neighbourhood averages so many rows that a sample serves as well as all.
            enough = _ROWS_PER_NEIGHBOURHOOD * math.prod(shape) / (2 * math.pi * radius**2)
            used = rows.span(0, max(_FEWEST_ROWS_PER_EPOCH, int(enough))) if epoch else rows
            lattice = batch_step(lattice, used, radius)
        return lattice

    def _cut(self, units: Floats, hits: Ints) -> Ints:
        """Units count by their rows, and an empty one goes with the nearest that has some."""
        used = Dataset.from_array(units[hits > 0], weights=hits[hits > 0])
        groups = ward_tree(Space.plain(units.shape[1]), used).cut(self.clusters).labels()
        note_shortfall(self.name, groups.max() + 1, self.clusters)
        groups = by_size(groups, groups.max() + 1, used.weights)[groups]
        return groups[_best_units(used.values, Dataset.from_array(units)).labels]


@dataclass(frozen=True, eq=False, repr=False)
class SOMModel(PointModel):
    scheme: SOM
    lattice: Floats  # down x across x axes
    hits: Ints  # down x across
    unit_labels: Ints
    errors: tuple[float, float]  # quantisation and topographic

    def _label(self, points: Floats) -> Ints:
        units = self.lattice.reshape(-1, points.shape[1])
        return self.unit_labels[_best_units(units, Dataset.from_array(points)).labels]

    def u_matrix(self) -> Floats:
        """Each unit's mean distance to those that share a side with it."""
        sums, counts = np.zeros((2, *self.hits.shape))
        for before, after in (np.s_[:-1, 1:], ((slice(None), slice(-1)), (slice(None), slice(1, None)))):
            gaps = np.linalg.norm(self.lattice[after] - self.lattice[before], axis=-1)
            for side in (before, after):
                sums[side] += gaps
                counts[side] += 1
        return sums / np.maximum(counts, 1)

    def parameters(self) -> dict[str, Any]:
        (height, width), (quantisation, topographic) = self.hits.shape, self.errors
        return super().parameters() | {
            "width": width,
            "height": height,
            "units": self.by_attribute(self.original(self.lattice.reshape(height * width, -1))),
            "unit_clusters": self.unit_labels,
            "hits": self.hits,
            "u_matrix": self.u_matrix(),
            "quantisation_error": quantisation,
            "topographic_error": topographic,
        }

    def describe(self) -> str:
        (height, width), scheme = self.hits.shape, self.scheme
        settings = [
            setting("Units across", "-W", width, scheme.width > 0),
            setting("Units down", "-H", height, scheme.height > 0),
            f"Quantisation error: {figure(self.errors[0])}",
            f"Topographic error: {figure(self.errors[1])}",
        ]
        maps = ["The map is too wide to print. `plot umatrix` draws it, and --json gives it."]
        if width <= _WIDEST_MAP_PRINTED:
            clusters = _map_lines(self.unit_labels.reshape(height, width), "0")
            maps = ["Rows in each unit:", "", *_map_lines(self.hits, "."), "", "Cluster of each unit:", "", *clusters]
        return self.text(settings, maps, with_means=scheme.clusters > 0)


def batch_step(lattice: Floats, rows: Dataset, radius: float) -> Floats:
    """The Gaussian of a lattice distance is a product, so one direction is smoothed after the other."""
    height, width, dimensions = lattice.shape
    totals = tally(rows, Groups.of(_best_units(lattice.reshape(-1, dimensions), rows).labels, height * width))
    sums = np.column_stack([totals.sums, totals.sizes]).reshape(height, width, -1)
    down, across = (np.exp(-0.5 * ((line[:, None] - line) / radius) ** 2) for line in map(np.arange, (height, width)))
    smooth = across @ (down @ sums.reshape(height, -1)).reshape(sums.shape)
    is_reached = smooth[..., -1:] > 1e-200
    return np.where(is_reached, smooth[..., :-1] / np.where(is_reached, smooth[..., -1:], 1), lattice)


def _best_units(units: Floats, rows: Dataset) -> Nearest:
    space, starts = Space.plain(units.shape[1]), range(0, max(len(rows), 1), _ROWS_PER_CALL)
    found = [space.nearest(units, rows.span(start, start + _ROWS_PER_CALL)) for start in track(starts, "Nearest units")]
    return Nearest._make(map(np.concatenate, zip(*found, strict=True)))


def _principal_plane(points: Floats, shape: tuple[int, int]) -> Floats:
    """One deviation either way along the first two components, the first along the longer side."""
    mean, sample = points.mean(axis=0), points[:: 1 + len(points) // _FEWEST_ROWS_PER_EPOCH]
    _, values, directions = np.linalg.svd(sample - mean, full_matrices=False)
    axes = np.zeros((2, len(mean)))
    for place, (value, direction) in enumerate(zip(values[:2], directions, strict=False)):
        axes[place] = direction * np.sign(direction[np.abs(direction).argmax()]) * value / math.sqrt(len(sample))
    across, down = axes if shape[1] >= shape[0] else axes[::-1]
    lines = [np.linspace(-1, 1, side) * (side > 1) for side in shape]
    return mean + lines[0][:, None, None] * down + lines[1][:, None] * across


def _topographic_error(lattice: Floats, rows: Dataset, best: Nearest) -> float:
    """The share of rows whose second-best unit does not touch their best, corners included."""
    height, width, dimensions = lattice.shape
    space, nearest = Space.plain(dimensions), np.full(len(rows), np.inf)
    down, across = np.divmod(best.labels, width)
    for y, x in ((down + dy, across + dx) for dy, dx in _AROUND):
        is_unit = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        distances = space.paired_distances(lattice.reshape(-1, dimensions), rows, (y * width + x) * is_unit)
        np.minimum(nearest, distances, out=nearest, where=is_unit)
    return float((nearest > np.sqrt(best.runner_up)).mean())


def _map_lines(numbers: Ints, zero: str) -> list[str]:
    width = len(str(numbers.max())) + 1
    return ["".join(f"{number or zero:>{width}}" for number in line) for line in numbers.tolist()]
