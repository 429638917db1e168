"""DENCLUE."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.base import UNCLUSTERED, Clusterer
from wekaclust.fitting.checks import Needs
from wekaclust.fitting.pilot import Pilot
from wekaclust.fitting.points import (
    POINT_NEEDS,
    PointModel,
    by_size,
    euclidean_option,
    point_model_fields,
    rounded,
    setting,
    spacing,
    tree_of,
)
from wekaclust.fitting.preparation import prepare
from wekaclust.fitting.sampling import unordered_sample
from wekaclust.geometry.components import join_within
from wekaclust.geometry.distances import Distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.nearest import nearest_labels
from wekaclust.geometry.search import OPERATIONS_PER_ROUND
from wekaclust.geometry.space import Space
from wekaclust.geometry.union_find import lowest_linked
from wekaclust.geometry.walk import Found, Radii, Walk, gather
from wekaclust.jit import exp, kernel, lanes, unsigned
from wekaclust.parallel import run_all, shares
from wekaclust.progress import note, track
from wekaclust.scheme.options import option, optional_number

# In widths: where a kernel is cut off, a climb ends, end points are one attractor, and dense rows are joined.
_REACH, _LAST_STEP, _SAME_ATTRACTOR, _PATH_STEP = 4, 0.01, 0.5, 2
_USUAL_SHARE = 0.35  # of the median density at the rows
_OTHER_SHARES, _OTHER_WIDTHS = (0.1, 0.2, 0.5, 0.7, 0.9, 1.1, 1.35, 1.6, 2), (1, 1.4, 2, 0.7)
_USUAL_STEPS = 20


@dataclass(frozen=True, kw_only=True)
class DENCLUE(Clusterer):
    """Climb a sum of Gaussian kernels, and join the summits that dense paths connect (Hinneburg and Keim, 1998).

    A density is in rows: each adds 1 at its own place. A new row, and one beyond the sample, takes the cluster of the
    nearest row that climbed, if that lies within four widths.
    """

    width: float | None = optional_number(
        "-H", "The kernels' width; from the data by default.", minimum=1e-100, maximum=1e100
    )
    level: float | None = optional_number("-xi", "Least density of a cluster; from the data by default.", minimum=0)
    sample_size: int = option("-sample", 10_000, "Most rows that make the density and climb it.", minimum=1)
    max_iterations: int = option("-I", 500, "Most steps of a climb.", minimum=1)
    distance: Distance = euclidean_option()

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "DENCLUEModel":
        training = prepare(self, data)
        points = training.points
        sample = points[unordered_sample(points, self.sample_size)]
        width, share = self._choose(sample)
        landscape = Landscape.of(sample, width, self.max_iterations)
        level = rounded(share * float(np.median(landscape.densities))) if self.level is None else self.level
        found = landscape.labels(level)
        labels = nearest_labels(landscape.tree.axes, sample, found, points, (_REACH * width) ** 2)
        numbers = by_size(labels, len(sample))
        if labels.max() == UNCLUSTERED:
            note(f"DENCLUE found no cluster: the highest density is {landscape.summits.max():.3g}. Lower -xi.")
        shared, attractors = point_model_fields(training, numbers[labels]), int(landscape.attractors.max()) + 1
        return DENCLUEModel(
            self, **shared, width=width, level=level, attractors=attractors, sample=sample, sample_labels=numbers[found]
        )

    def _choose(self, sample: Floats) -> tuple[float, float]:
        """The width, and the level as a share of the median density."""
        usual = self.width or rounded(spacing(sample, 10) / 2)
        if self.level is not None:
            return usual, 0
        pilot = Pilot.of(sample)

        def trials() -> Iterator[tuple[tuple[float, float], Ints]]:
            # The pilot may have fewer rows, and then needs wider kernels to be as smooth.
            first = self.width or rounded(spacing(pilot.points, 10) / 2)
            for factor in (1,) if self.width else _OTHER_WIDTHS:
                landscape = Landscape.of(pilot.points, width := rounded(factor * first), self.max_iterations)
                for share in (_USUAL_SHARE, *_OTHER_SHARES):
                    chosen = usual if (factor, share) == (1, _USUAL_SHARE) else self.width or width
                    yield (chosen, share), landscape.labels(share * float(np.median(landscape.densities)))

        every = trials()
        return pilot.choose([next(every)], every)


class Landscape(NamedTuple):
    """All but the tree are by row."""

    tree: KDTree
    width: float
    densities: Floats
    attractors: Ints
    summits: Floats  # the density of each row's attractor

    @classmethod
    def of(cls, points: Floats, width: float, most_steps: int) -> "Landscape":
        tree, count = tree_of(points), len(points)
        ends, heights, caps = tree.points.copy(), np.empty((count, 2)), Radii.of(tree, (_REACH * width) ** 2)
        size = max(8, OPERATIONS_PER_ROUND // (_USUAL_STEPS * tree.operations(count // 4)))
        for first in track(range(0, count, size), "Climbing"):
            tasks, length = [], min(size, count - first)
            for start, stop in shares(length, length * _USUAL_STEPS * tree.operations(50)):
                span, steps = slice(first + start, first + stop), _USUAL_STEPS * (tree.steps(1) + 100) * (stop - start)
                scratch = (Walk.through(tree), Found.with_room(count), np.zeros(points.shape[1]))
                tasks.append(_climb.bind(steps, tree, caps, *scratch, width, most_steps, ends[span], heights[span]))
            run_all(tasks)
        ends, heights = tree.by_row(ends), tree.by_row(heights)
        attractors, _ = join_within(tree_of(ends), (_SAME_ATTRACTOR * width) ** 2, np.ones(count, dtype=bool))
        np.maximum.at(summits := np.zeros(count), attractors, heights[:, 1])
        return cls(tree, width, heights[:, 0], attractors, summits[attractors])

    def labels(self, level: float) -> Ints:
        count, is_dense = len(self.densities), self.densities >= level
        paths, _ = join_within(self.tree, (_PATH_STEP * self.width) ** 2, is_dense[self.tree.rows])
        joined = lowest_linked(2 * count, self.attractors[is_dense], count + paths[is_dense])
        return np.where(self.summits >= level, joined[self.attractors], UNCLUSTERED)


@dataclass(frozen=True, eq=False, repr=False)
class DENCLUEModel(PointModel):
    scheme: DENCLUE
    width: float
    level: float
    attractors: int
    sample: Floats
    sample_labels: Ints

    def _label(self, points: Floats) -> Ints:
        axes, cap = Space.plain(points.shape[1]).axes, (_REACH * self.width) ** 2
        return nearest_labels(axes, self.sample, self.sample_labels, points, cap)

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"width": self.width, "level": self.level, "attractors": self.attractors}

    def describe(self) -> str:
        return self.text(
            [
                setting("Kernel width", "-H", self.width, self.scheme.width is not None),
                setting("Least density", "-xi", self.level, self.scheme.level is not None),
                f"Rows that climbed: {len(self.sample)}",
                f"Attractors: {self.attractors}",
            ]
        )


@kernel
def _climb(
    tree: KDTree,
    caps: Radii,
    walk: Walk,
    found: Found,
    sums: Floats,
    width: float,
    most_steps: int,
    points: Floats,
    heights: Floats,
) -> None:
    """Move each point to its kernel-weighted mean until it settles. Its heights are the first density and the last."""
    for number in range(len(points)):
        point = points[number]
        for step in range(most_steps):
            count, density, moved = gather(tree, walk, point, 0.0, caps, found, 0), 0.0, 0.0
            for near in lanes(count):
                found.reduced[near] = exp(found.reduced[near] * (-0.5 / (width * width)))
            sums[:] = 0.0
            for place in range(count):
                density += found.reduced[place]
                for axis in range(len(point)):
                    sums[axis] += found.reduced[place] * tree.points[unsigned(found.places[place]), axis]
            heights[number, 0], heights[number, 1] = heights[number, 0] if step else density, density
            for axis in range(len(point) if count else 0):
                shift = sums[axis] / density - point[axis]
                moved, point[axis] = moved + shift * shift, point[axis] + shift
            if math.sqrt(moved) < _LAST_STEP * width:
                break
