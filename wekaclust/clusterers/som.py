"""SOM: a self-organising map, trained in batches."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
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
from wekaclust.fitting.sampling import evenly_spaced, shuffled_rows
from wekaclust.geometry.distances import Distance
from wekaclust.geometry.space import Nearest, Space
from wekaclust.linkage.textbook_links import ward_tree
from wekaclust.memory import require_memory
from wekaclust.progress import track
from wekaclust.scheme.options import option, seed_option
from wekaclust.work import calls

MOST_SIDE = 300
_FEWEST_ROWS_PER_EPOCH = 10_000
_ROWS_PER_NEIGHBOURHOOD = 1000  # enough for a steady mean
_WIDEST_MAP_PRINTED = 40
_STEPS_TO_NEIGHBOURS = [step for step in product((-1, 0, 1), repeat=2) if step != (0, 0)]


@dataclass(frozen=True, kw_only=True)
class SOM(Clusterer):
    """Fit a rectangular lattice of units to the rows, so that near units hold like rows (Kohonen's batch map).

    Each unit is a cluster, numbered line by line, unless -N groups the units by Ward's method. A row, new or not, takes
    the cluster of its nearest unit.
    """

    clusters: int = option(
        "-N", 0, "Number of clusters to group the units into, or 0 to make each unit a cluster.", minimum=0
    )
    width: int = option(
        "-W", 0, "Units across, or 0 to choose from the data. More show finer detail.", minimum=0, maximum=MOST_SIDE
    )
    height: int = option(
        "-H", 0, "Units down, or 0 to choose from the data. More show finer detail.", minimum=0, maximum=MOST_SIDE
    )
    epochs: int = option(
        "-I",
        30,
        "Passes over the rows. More narrow the neighbourhood more gently, which may untangle the map.",
        minimum=1,
    )
    last_radius: float = option(
        "-radius",
        1.0,
        "The neighbourhood's last width, in units. Lower it for a closer fit, raise it for a smoother map.",
        minimum=0.01,
        maximum=1000,
    )
    distance: Distance = euclidean_option()
    seed: int = seed_option(1)

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "SOMModel":
        training = prepare(self, data)
        points = training.points
        shape = self._shape(len(points))
        require_memory(32 * math.prod(shape) * points.shape[1], "the map", "Lower -W and -H.")
        lattice = self._train(points, shape)
        rows = Dataset.from_array(points)
        units = lattice.reshape(-1, points.shape[1])
        best = _best_units(units, rows)
        hits = np.bincount(best.labels, minlength=len(units))
        unit_labels = self._group_units(units, hits) if self.clusters else np.arange(len(units))
        shared = point_model_fields(training, unit_labels[best.labels], int(unit_labels.max()) + 1)
        quantisation_error = float(np.sqrt(best.reduced).mean())
        topographic_error = _topographic_error(lattice, rows, best)
        return SOMModel(
            self,
            **shared,
            lattice=lattice,
            hits=hits.reshape(shape),
            unit_labels=unit_labels,
            errors=(quantisation_error, topographic_error),
        )

    def _shape(self, row_count: int) -> tuple[int, int]:
        """The height and width. Where they are left open, about five units to the root of the rows, in a square."""
        units = max(5 * math.sqrt(row_count), 2 * self.clusters)
        if self.width:
            width = self.width
        elif self.height:
            width = min(MOST_SIDE, math.ceil(units / self.height))
        else:
            width = min(MOST_SIDE, math.ceil(math.sqrt(units)))
        height = self.height or min(MOST_SIDE, max(1, round(units / width)))
        return height, width

    def _train(self, points: Floats, shape: tuple[int, int]) -> Floats:
        """The lattice after all epochs, over which the neighbourhood narrows evenly from half the longer side."""
        lattice = _principal_plane(points, shape)
        first_radius = max(max(shape) / 2, self.last_radius)
        if len(points) > _FEWEST_ROWS_PER_EPOCH:
            points = points[shuffled_rows(len(points), self.seed)]
        rows = Dataset.from_array(points)
        for epochs_left in track(range(self.epochs - 1, -1, -1), "SOM"):
            radius = self.last_radius + (first_radius - self.last_radius) * epochs_left / max(1, self.epochs - 1)
            # A wide neighbourhood averages so many rows that a sample serves as well as all, until the last epoch.
            enough = _ROWS_PER_NEIGHBOURHOOD * math.prod(shape) / (2 * math.pi * radius**2)
            sample_size = max(_FEWEST_ROWS_PER_EPOCH, int(enough))
            used = rows.span(0, sample_size) if epochs_left else rows
            lattice = batch_step(lattice, used, radius)
        return lattice

    def _group_units(self, units: Floats, hits: Ints) -> Ints:
        """Each unit's cluster in a cut of Ward's tree.

        A unit weighs as much as its rows, and an empty one goes with the nearest that has some.
        """
        has_rows = hits > 0
        used = Dataset.from_array(units[has_rows], weights=hits[has_rows])
        tree = ward_tree(Space.plain(units.shape[1]), used)
        groups = tree.cut(self.clusters).labels()
        group_count = groups.max() + 1
        note_shortfall(self.name, group_count, self.clusters)
        groups = by_size(groups, group_count, used.weights)[groups]
        nearest_used = _best_units(used.values, Dataset.from_array(units)).labels
        return groups[nearest_used]


@dataclass(frozen=True, eq=False, repr=False)
class SOMModel(PointModel):
    scheme: SOM
    lattice: Floats  # down x across x axes
    hits: Ints  # down x across: how many training rows are nearest to each unit
    unit_labels: Ints
    errors: tuple[float, float]  # quantisation and topographic

    def _label(self, points: Floats) -> Ints:
        units = self.lattice.reshape(-1, points.shape[1])
        return self.unit_labels[_best_units(units, Dataset.from_array(points)).labels]

    def u_matrix(self) -> Floats:
        """Each unit's mean distance to those that share a side with it."""
        sums = np.zeros(self.hits.shape)
        counts = np.zeros(self.hits.shape)
        above_and_below = (np.s_[:-1, :], np.s_[1:, :])
        left_and_right = (np.s_[:, :-1], np.s_[:, 1:])
        for before, after in (above_and_below, left_and_right):
            distances = np.linalg.norm(self.lattice[after] - self.lattice[before], axis=-1)
            for side in (before, after):
                sums[side] += distances
                counts[side] += 1
        return sums / np.maximum(counts, 1)

    def parameters(self) -> dict[str, Any]:
        height, width = self.hits.shape
        quantisation, topographic = self.errors
        units = self.lattice.reshape(height * width, -1)
        return super().parameters() | {
            "width": width,
            "height": height,
            "units": self.by_attribute(self.original(units)),
            "unit_clusters": self.unit_labels,
            "hits": self.hits,
            "u_matrix": self.u_matrix(),
            "quantisation_error": quantisation,
            "topographic_error": topographic,
        }

    def describe(self) -> str:
        height, width = self.hits.shape
        quantisation, topographic = self.errors
        settings = [
            setting("Units across", "-W", width, self.scheme.width > 0),
            setting("Units down", "-H", height, self.scheme.height > 0),
            f"Quantisation error: {figure(quantisation)}",
            f"Topographic error: {figure(topographic)}",
        ]
        if width <= _WIDEST_MAP_PRINTED:
            hits = _map_lines(self.hits, ".")
            clusters = _map_lines(self.unit_labels.reshape(height, width), "0")
            maps = ["Rows in each unit:", "", *hits, "", "Cluster of each unit:", "", *clusters]
        else:
            maps = ["The map is too wide to print. `plot umatrix` draws it, and --json gives it."]
        return self.text(settings, maps, with_means=self.scheme.clusters > 0)


def batch_step(lattice: Floats, rows: Dataset, radius: float) -> Floats:
    """Move each unit to the mean of the rows, weighted by how near on the lattice each row's best unit is to it."""
    height, width, dimensions = lattice.shape
    best = _best_units(lattice.reshape(-1, dimensions), rows)
    totals = tally(rows, Groups.of(best.labels, height * width))
    # The counts ride along as a last column. The Gaussian of a lattice distance is a product over the two directions,
    # so one is smoothed after the other.
    sums = np.column_stack([totals.sums, totals.sizes]).reshape(height, width, -1)
    smoothed_down = _neighbourhood(height, radius) @ sums.reshape(height, -1)
    smoothed = _neighbourhood(width, radius) @ smoothed_down.reshape(sums.shape)
    weights = smoothed[..., -1:]
    is_reached = weights > 1e-200  # a unit far from every row stays where it is
    means = smoothed[..., :-1] / np.where(is_reached, weights, 1)
    return np.where(is_reached, means, lattice)


def _neighbourhood(side: int, radius: float) -> Floats:
    """Side x side: the Gaussian weight between each two positions along one direction of the lattice."""
    positions = np.arange(side)
    offsets = positions[:, None] - positions
    return np.exp(-0.5 * (offsets / radius) ** 2)


def _best_units(units: Floats, rows: Dataset) -> Nearest:
    space = Space.plain(units.shape[1])
    found = Nearest(np.empty(len(rows), dtype=np.int64), np.empty(len(rows)), np.empty(len(rows)))
    operations_per_row = units.size + 4 * len(units)  # measuring, and keeping the best two
    for span in calls(len(rows), operations_per_row, "Nearest units"):
        part = space.nearest(units, rows.span(span.start, span.stop))
        found.labels[span] = part.labels
        found.reduced[span] = part.reduced
        found.runner_up[span] = part.runner_up
    return found


def _principal_plane(points: Floats, shape: tuple[int, int]) -> Floats:
    """The starting lattice: one deviation either way along the first two principal components.

    The first component runs along the longer side.
    """
    height, width = shape
    mean = points.mean(axis=0)
    sample = evenly_spaced(points, _FEWEST_ROWS_PER_EPOCH)
    _, singular_values, directions = np.linalg.svd(sample - mean, full_matrices=False)
    components = np.zeros((2, len(mean)))
    for place in range(min(2, len(singular_values))):
        direction = directions[place]
        sign = np.sign(direction[np.abs(direction).argmax()])  # the decomposition leaves it open
        components[place] = direction * sign * singular_values[place] / math.sqrt(len(sample))
    across, down = components
    if height > width:
        across, down = down, across
    return mean + _positions(height)[:, None, None] * down + _positions(width)[:, None] * across


def _positions(side: int) -> Floats:
    """Evenly from -1 to 1, or the middle for a single unit."""
    return np.linspace(-1, 1, side) if side > 1 else np.zeros(1)


def _topographic_error(lattice: Floats, rows: Dataset, best: Nearest) -> float:
    """The share of rows whose second-best unit does not touch their best, corners included."""
    height, width, dimensions = lattice.shape
    space = Space.plain(dimensions)
    units = lattice.reshape(-1, dimensions)
    best_y, best_x = np.divmod(best.labels, width)
    to_nearest_neighbour = np.full(len(rows), np.inf)
    for step_down, step_across in _STEPS_TO_NEIGHBOURS:
        y = best_y + step_down
        x = best_x + step_across
        is_on_map = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        neighbours = np.where(is_on_map, y * width + x, 0)
        distances = space.paired_distances(units, rows, neighbours)
        np.minimum(to_nearest_neighbour, distances, out=to_nearest_neighbour, where=is_on_map)
    return float((to_nearest_neighbour > np.sqrt(best.runner_up)).mean())


def _map_lines(numbers: Ints, zero: str) -> list[str]:
    """The numbers as a picture of the lattice, with `zero` for 0. Unlike a table's, all its columns are as wide."""
    width = len(str(numbers.max())) + 1
    lines = []
    for line in numbers.tolist():
        cells = [str(number) if number else zero for number in line]
        lines.append("".join(cell.rjust(width) for cell in cells))
    return lines
