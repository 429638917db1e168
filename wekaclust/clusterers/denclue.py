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
from wekaclust.geometry.search import FEWEST_SEARCHES
from wekaclust.geometry.space import Space
from wekaclust.geometry.union_find import lowest_linked
from wekaclust.geometry.walk import Found, Radii, Walk, gather
from wekaclust.jit import Task, exp, kernel, lanes, unsigned
from wekaclust.progress import note
from wekaclust.scheme.options import option, optional_number
from wekaclust.work import calls, share_out

# Distances, in kernel widths.
_REACH = 4  # a kernel is cut off here
_LAST_STEP = 0.01  # a shorter step ends a climb
_SAME_ATTRACTOR = 0.5  # climbs that end closer together have one attractor
_PATH_STEP = 2  # dense rows that lie closer together are on one path

# What is tried when -xi is not given: levels as shares of the median density, and multiples of the usual width.
_USUAL_SHARE = 0.35
_OTHER_SHARES = (0.1, 0.2, 0.5, 0.7, 0.9, 1.1, 1.35, 1.6, 2)
_WIDTH_FACTORS = (1, 1.4, 2, 0.7)

_USUAL_STEPS = 20  # of a climb, to estimate its cost


@dataclass(frozen=True, kw_only=True)
class DENCLUE(Clusterer):
    """Climb a sum of Gaussian kernels, and join the summits that dense paths connect (Hinneburg and Keim, 1998).

    A density is in rows: each adds 1 at its own place. A new row, and one beyond the sample, takes the cluster of the
    nearest row that climbed, if that lies within four widths.
    """

    width: float | None = optional_number(
        "-H",
        "The kernels' width. Raise it for fewer, smoother clusters. By default it is chosen from the data.",
        minimum=1e-100,
        maximum=1e100,
    )
    level: float | None = optional_number(
        "-xi",
        "Least density of a cluster. Raise it to part clusters that touch. By default it is chosen from the data.",
        minimum=0,
    )
    sample_size: int = option(
        "-sample",
        10_000,
        "Most rows used to estimate the density. More find smaller clusters, but take longer.",
        minimum=1,
    )
    max_iterations: int = option("-I", 500, "Most steps that a row takes towards its summit.", minimum=1)
    distance: Distance = euclidean_option()

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "DENCLUEModel":
        training = prepare(self, data)
        points = training.points
        sample = points[unordered_sample(points, self.sample_size)]
        width, share = self._choose(sample)
        landscape = Landscape.of(sample, width, self.max_iterations)
        level = rounded(landscape.level_at(share)) if self.level is None else self.level
        sample_labels = landscape.labels(level)
        labels = nearest_labels(landscape.tree.axes, sample, sample_labels, points, _squared_reach(width))
        numbers = by_size(labels, len(sample))
        if labels.max() == UNCLUSTERED:
            note(f"DENCLUE found no cluster: the highest density is {landscape.summits.max():.3g}. Lower -xi.")
        return DENCLUEModel(
            self,
            **point_model_fields(training, numbers[labels]),
            width=width,
            level=level,
            attractors=int(landscape.attractors.max()) + 1,
            sample=sample,
            sample_labels=numbers[sample_labels],
        )

    def _choose(self, sample: Floats) -> tuple[float, float]:
        """The width, and the level as a share of the median density."""
        usual_width = self._usual_width(sample)
        if self.level is not None:
            return usual_width, 0
        pilot = Pilot.of(sample)
        trials = self._trials(pilot.points, usual_width)
        usual_trial = next(trials)
        return pilot.choose([usual_trial], trials)

    def _usual_width(self, points: Floats) -> float:
        return self.width or rounded(spacing(points, 10) / 2)

    def _trials(self, points: Floats, usual_width: float) -> Iterator[tuple[tuple[float, float], Ints]]:
        """Each width and share worth trying, the usual ones first, with the labels that they give these points."""
        # The pilot may have fewer rows than the sample, and then needs wider kernels to be as smooth.
        pilot_width = self._usual_width(points)
        factors = (1,) if self.width else _WIDTH_FACTORS
        for factor in factors:
            width = rounded(factor * pilot_width)
            landscape = Landscape.of(points, width, self.max_iterations)
            for share in (_USUAL_SHARE, *_OTHER_SHARES):
                is_usual = factor == 1 and share == _USUAL_SHARE
                chosen_width = usual_width if is_usual or self.width else width
                yield (chosen_width, share), landscape.labels(landscape.level_at(share))


class Landscape(NamedTuple):
    """The density at each row, and the summit (attractor) to which the row climbs. The arrays are by row."""

    tree: KDTree
    width: float
    densities: Floats
    attractors: Ints
    summits: Floats  # the density of each row's attractor

    @classmethod
    def of(cls, points: Floats, width: float, most_steps: int) -> "Landscape":
        tree = tree_of(points)
        ends, heights = _climb_all(tree, width, most_steps)
        every_end = np.ones(len(points), dtype=bool)
        attractors, _ = join_within(tree_of(ends), (_SAME_ATTRACTOR * width) ** 2, every_end)
        summits = np.zeros(len(points))
        np.maximum.at(summits, attractors, heights[:, 1])
        return cls(tree, width, heights[:, 0], attractors, summits[attractors])

    def level_at(self, share: float) -> float:
        """That share of the median density."""
        return share * float(np.median(self.densities))

    def labels(self, level: float) -> Ints:
        """Attractors are one cluster if a path of rows at this density joins them. Lower attractors are noise."""
        count = len(self.densities)
        is_dense = self.densities >= level
        paths, _ = join_within(self.tree, (_PATH_STEP * self.width) ** 2, is_dense[self.tree.rows])
        # Each dense row links its attractor to its path. The paths are numbered after the attractors.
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
        axes = Space.plain(points.shape[1]).axes
        return nearest_labels(axes, self.sample, self.sample_labels, points, _squared_reach(self.width))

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


def _squared_reach(width: float) -> float:
    return (_REACH * width) ** 2


def _climb_all(tree: KDTree, width: float, most_steps: int) -> tuple[Floats, Floats]:
    """By row: the point where its climb ends, and the densities at the start and at the end."""
    count, dimensions = tree.points.shape
    ends = tree.points.copy()
    heights = np.empty((count, 2))
    radii = Radii.of(tree, _squared_reach(width))

    def task_for(share: slice) -> Task:
        steps = _USUAL_STEPS * (tree.steps(1) + 100) * (share.stop - share.start)
        walk = Walk.through(tree)
        found = Found.with_room(count)
        sums = np.zeros(dimensions)
        return _climb.bind(steps, tree, radii, walk, found, sums, width, most_steps, ends[share], heights[share])

    # A call must return soon even if a climb meets many neighbours, but a thread must pay even if it meets few.
    most_operations = _USUAL_STEPS * tree.operations(count // 4)
    least_operations = _USUAL_STEPS * tree.operations(50)
    for span in calls(count, most_operations, "Climbing", FEWEST_SEARCHES):
        share_out(span, least_operations, task_for)
    return tree.by_row(ends), tree.by_row(heights)


@kernel
def _climb(
    tree: KDTree,
    radii: Radii,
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
            count = gather(tree, walk, point, 0.0, radii, found, 0)
            weights = found.reduced  # each takes the place of its squared distance
            for near in lanes(count):
                weights[near] = exp(weights[near] * (-0.5 / (width * width)))
            density = 0.0
            sums[:] = 0.0
            for near in range(count):
                density += weights[near]
                for axis in range(len(point)):
                    sums[axis] += weights[near] * tree.points[unsigned(found.places[near]), axis]
            if step == 0:
                heights[number, 0] = density
            heights[number, 1] = density
            if count == 0:
                break
            squared_step = 0.0
            for axis in range(len(point)):
                shift = sums[axis] / density - point[axis]
                squared_step += shift * shift
                point[axis] += shift
            if math.sqrt(squared_step) < _LAST_STEP * width:
                break
