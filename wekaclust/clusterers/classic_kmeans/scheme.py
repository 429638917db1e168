"""ClassicKMeans: its options, the runs that they ask for, and its model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.classic_kmeans import given, starts, updates
from wekaclust.clusterers.kmeans.lloyd import Lloyd
from wekaclust.compat.numbers import LARGEST_DOUBLE, fixed, java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.data.arff.writer import row_texts
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.data.finite import refuse_large
from wekaclust.data.statistics import deviations
from wekaclust.errors import OptionError, WekaclustError
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.centre_model import CentreModel, centre_model_fields, means_of, note_shortfall, squared_error
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.preparation import Training, prepare
from wekaclust.fitting.sampling import sample_of
from wekaclust.fitting.seeding import draw_distinct_rows
from wekaclust.geometry.distances import Distance, EuclideanDistance
from wekaclust.geometry.space import Space
from wekaclust.progress import note, track
from wekaclust.scheme.options import option, seed_option

RANDOM = "random"
FIRST = "first"
DENSITY = "density"
HIERARCHICAL = "hierarchical"
INITS = (RANDOM, FIRST, DENSITY, HIERARCHICAL)

NEAREST = "nearest"
SEQUENTIAL = "sequential"
LEADER = "leader"
ASSIGNMENTS = (NEAREST, SEQUENTIAL, LEADER)

BATCH = "batch"
MACQUEEN = "MacQueen"
UPDATES = (BATCH, MACQUEEN)

RANGE = "range"
Z_SCORE = "z-score"
UNSCALED = "none"
SCALES = (RANGE, Z_SCORE, UNSCALED)

AUTOMATIC = -1  # for -N: the start decides
_USUAL_CLUSTERS = 2


class Start(NamedTuple):
    """The starting points, and what the report says of how they were chosen."""

    method: str
    centres: Floats
    rows: Ints | None = None  # their numbers, if the centres are training rows
    settings: tuple[tuple[str, float], ...] = ()  # the values that were used, by name
    cut_indices: Floats | None = None  # the Calinski-Harabasz index of each cut of Ward's tree, from 2 clusters on


class _Run(NamedTuple):
    """A start, and where k-means went from it."""

    start: Start
    updated: updates.Updated
    centres: Floats
    error: float


@dataclass(frozen=True, kw_only=True)
class ClassicKMeans(Clusterer):
    """k-means as textbooks give it, with a choice of start, first classification and update (MacQueen, 1967).

    Distances are Euclidean. A cluster that would be empty takes the row that is farthest from its centre.
    """

    clusters: int = option(
        "-N",
        AUTOMATIC,
        "Number of clusters. With -1 the start decides: one for each given starting point, "
        "the best cut of up to 20 with -init hierarchical, and otherwise 2.",
        minimum=AUTOMATIC,
    )
    init: str = option(
        "-init",
        RANDOM,
        "Starting points, unless given: random rows, the first rows, dense rows far apart, or a cut of Ward's tree.",
        choices=INITS,
    )
    centres: str = option("-centres", "", 'Start from these values, such as "1.5,red;4,blue".', placeholder="VALUES")
    rows: str = option("-rows", "", "Start from these training rows, such as 1,51,101.", placeholder="NUMBERS")
    centres_file: str = option("-centres-file", "", "Start from the rows of this data file.", placeholder="FILE")
    partition_file: str = option(
        "-partition",
        "",
        "Start from the means of this data file's groups. It may hold just a group for each training row.",
        placeholder="FILE",
    )
    group: str = option(
        "-group", "", "The attribute of -partition with the groups, if not `cluster` or the last.", placeholder="ATTR"
    )
    radius: float = option(
        "-d1",
        0.0,
        "For -init density: a row's density is the number of rows closer than this; "
        "0 for the 10th percentile of the distances.",
        minimum=0,
    )
    separation: float = option(
        "-d2",
        0.0,
        "For -init density: starting points are farther apart than this; 0 for twice -d1. "
        "Raise it if several start in one cluster.",
        minimum=0,
    )
    sample_size: int = option(
        "-sample",
        5000,
        "For -init hierarchical: most rows in the tree. More take longer, but miss fewer small groups.",
        minimum=2,
    )
    assignment: str = option(
        "-assign",
        NEAREST,
        "How rows get their first cluster: from the nearest starting point, the same with centres that move after "
        "each row, or from leaders, which find the number of clusters from -D.",
        choices=ASSIGNMENTS,
    )
    reach: float = option(
        "-D",
        0.0,
        "For -assign leader: a row farther than this from every leader starts a cluster; "
        "0 for half the root mean square distance. Raise it for fewer clusters.",
        minimum=0,
    )
    update: str = option(
        "-update",
        BATCH,
        "Move the centres after each pass (batch), or after each row (MacQueen), which depends on row order.",
        choices=UPDATES,
    )
    scale: str = option(
        "-scale",
        RANGE,
        "Scale numbers to [0, 1], to z-scores, or not at all, which suits attributes in the same unit.",
        choices=SCALES,
    )
    max_iterations: int = option(
        "-I", 500, "Most passes after the first classification. With 0, that classification is the result.", minimum=0
    )
    restarts: int = option(
        "-restarts",
        10,
        "Random starts, with seeds from -S up, of which the best is kept. More may lower the error.",
        minimum=1,
    )
    seed: int = seed_option(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.clusters:
            raise OptionError(f"{self.name}: -N must be at least 1, or -1 to leave it to the start, not '0'.")
        asked = self._starts_asked()
        if len(asked) > 1:
            raise OptionError(f"{self.name}: {asked[0]} and {asked[1]} both choose the starting points. Give one.")
        if self.assignment == LEADER and self.clusters != AUTOMATIC:
            raise OptionError(f"{self.name}: -assign leader finds the number of clusters. Give -D instead of -N.")
        for flag, value, needed in (
            ("-d1", self.radius, f"-init {DENSITY}"),
            ("-d2", self.separation, f"-init {DENSITY}"),
            ("-D", self.reach, f"-assign {LEADER}"),
            ("-group", self.group, "-partition"),
        ):
            if value and needed not in asked:
                raise OptionError(f"{self.name}: {flag} has no effect without {needed}.")
        if max(self.radius, self.separation) > LARGEST_DOUBLE / 2:
            raise OptionError(f"{self.name}: -d1 and -d2 must be finite distances.")

    def files(self) -> tuple[list[str], list[str]]:
        return [path for path in (self.centres_file, self.partition_file) if path], []

    def own_distance(self) -> Distance:
        return EuclideanDistance(raw=self.scale != RANGE)

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), USES_WEIGHTS, deviations=self.scale == Z_SCORE)

    def fit(self, data: Dataset) -> "ClassicModel":
        training = prepare(self, data)
        if self.scale == Z_SCORE:
            training.space = _standardised(training)  # no distance offers z-scores, so the prepared space is replaced
        start, updated, centres, error = min(self._runs(training), key=lambda run: run.error)
        note_shortfall(self.name, len(centres), max(self.clusters, len(start.centres)))
        if self.max_iterations and not updated.has_settled:
            note(f"{self.name} stopped at -I {self.max_iterations}, when rows were still changing cluster.")
        labels = updated.labels
        if training.rows is not training.filled:  # rows of weight 0 took no part, and join the nearest centre
            labels = training.space.nearest(centres, training.filled).labels
            labels[training.numbers] = updated.labels
        if start.rows is not None:
            start = start._replace(rows=training.numbers[start.rows])
        shared = centre_model_fields(training, centres, labels)
        return ClassicModel(self, **shared, start=start, iterations=updated.passes, error=error)

    def _starts_asked(self) -> list[str]:
        """The options in use that each choose the starting points, as the user would write them."""
        asked = {
            f"-init {self.init}": self.init != RANDOM,
            "-centres": self.centres,
            "-rows": self.rows,
            "-centres-file": self.centres_file,
            "-partition": self.partition_file,
            f"-assign {LEADER}": self.assignment == LEADER,
        }
        return [words for words, is_asked in asked.items() if is_asked]

    def _runs(self, training: Training) -> Iterator[_Run]:
        rows = training.rows
        space = training.space
        lloyd_for = cache(partial(Lloyd, rows, space))  # restarts with as many centres share its buffers
        for start, labels in self._classifications(training):
            labels = updates.without_empty_clusters(rows, space, labels, len(start.centres))
            if self.update == MACQUEEN:
                updated = updates.update_one_by_one(rows, space, labels, self.max_iterations)
            else:
                lloyd = lloyd_for(len(start.centres))
                updated = updates.update_in_batches(lloyd, rows, space, labels, self.max_iterations)
            centres = means_of(rows, updated.labels, updated.labels.max() + 1)
            yield _Run(start, updated, centres, squared_error(rows, space, centres, updated.labels))

    def _classifications(self, training: Training) -> Iterator[tuple[Start, Ints]]:
        """Each start, and the first cluster that it gives each row."""
        rows = training.rows
        space = training.space
        if self.assignment == LEADER:
            reach = self.reach or updates.usual_reach(rows, space)
            leaders, labels = updates.follow_leaders(rows, space, reach)
            yield Start("leaders", rows.values[leaders], leaders, (("D", reach),)), labels
            return
        for start in self._starts(training):
            if self.assignment == SEQUENTIAL:
                yield start, updates.classify_sequentially(rows, space, start.centres, start.rows)
            else:
                yield start, space.nearest(start.centres, rows).labels

    def _starts(self, training: Training) -> Iterator[Start]:
        """One start, unless they are random."""
        rows = training.rows
        wanted = _USUAL_CLUSTERS if self.clusters == AUTOMATIC else self.clusters
        count = min(wanted, len(rows))
        if self.init == FIRST:
            yield Start("first rows", rows.values[:count].copy(), np.arange(count))
        elif self.init == DENSITY:
            yield self._density_start(rows, training.space, count)
        elif self.init == HIERARCHICAL:
            yield self._hierarchical_start(rows, training.space, count)
        elif asked := self._starts_asked():
            try:
                start = self._given_start(training)
            except WekaclustError as refusal:
                raise type(refusal)(f"{self.name} {asked[0]}: {refusal}") from None
            yield start
        else:
            for seed in track(range(self.seed, self.seed + self.restarts), "Random starts"):
                chosen = np.array(draw_distinct_rows(rows, np.arange(len(rows)), count, JavaRandom(seed)))
                yield Start(RANDOM, rows.values[chosen], chosen, (("seed", seed),))

    def _density_start(self, rows: Dataset, space: Space, count: int) -> Start:
        radius = self.radius or starts.usual_radius(rows, space, self.seed)
        separation = self.separation or 2 * radius
        chosen, radius, separation = starts.dense_rows(rows, space, count, radius, separation)
        return Start(DENSITY, rows.values[chosen], chosen, (("d1", radius), ("d2", separation)))

    def _hierarchical_start(self, rows: Dataset, space: Space, count: int) -> Start:
        sample = sample_of(rows, max(self.sample_size, count), self.seed)
        means, indices = starts.branch_means(sample, space, None if self.clusters == AUTOMATIC else count)
        cut_indices = indices if len(indices) else None
        return Start(HIERARCHICAL, means, settings=(("sample", len(sample)),), cut_indices=cut_indices)

    def _given_start(self, training: Training) -> Start:
        if self.rows:
            chosen = given.numbered_rows(self.rows, training)
            start = Start("given rows", training.rows.values[chosen], chosen)
        elif self.centres:
            start = Start("given", given.written_centres(self.centres, training))
        elif self.centres_file:
            start = Start("given", given.centres_in_file(self.centres_file, training))
        else:
            start = Start("partition means", given.partition_means(self.partition_file, self.group, training))
        if self.clusters not in (AUTOMATIC, len(start.centres)):
            raise OptionError(
                f"it gives {len(start.centres):,} starting points, but -N is {self.clusters}. Leave -N out."
            )
        if self.scale == UNSCALED:
            refuse_large(self.name, Dataset.from_array(start.centres, training.rows.attributes), squared=True)
        return start


@dataclass(frozen=True, eq=False, repr=False)
class ClassicModel(CentreModel):
    scheme: ClassicKMeans
    start: Start
    iterations: int
    error: float

    def parameters(self) -> dict[str, Any]:
        start = self.start
        return super().parameters() | {
            "iterations": self.iterations,
            "error": self.error,
            "starting_points": self.by_attribute(start.centres),
            "starting_rows": None if start.rows is None else start.rows + 1,
            "start": {"method": start.method, **dict(start.settings), "calinski_harabasz_from_2": start.cut_indices},
        }

    def describe(self) -> str:
        scheme = self.scheme
        start = self.start
        lines = [
            f"Number of iterations: {self.iterations}",
            f"Within cluster sum of squared errors: {java_double(self.error)}",
            f"Scaling: {scheme.scale}",
            f"Initial classification: {scheme.assignment}",
            f"Updates: {scheme.update}",
        ]
        if start.cut_indices is not None:
            lines += ["", "Calinski-Harabasz index of each cut:", ""]
            for count, index in enumerate(start.cut_indices.tolist(), 2):
                lines.append(f"{count} clusters: {fixed(index, 4)}")
        settings = "".join(f", {name} = {fixed(value, 6)}" for name, value in start.settings)
        lines += ["", f"Initial starting points ({start.method}{settings}):", ""]
        for number, text in enumerate(row_texts(Dataset.from_array(start.centres, self.attributes))):
            line = f"Cluster {number}: {text}"
            if start.rows is not None:
                line += f" (row {start.rows[number] + 1})"
            lines.append(line)
        return self.framed(lines)


def _standardised(training: Training) -> Space:
    """The unscaled space, with z-scores for numbers. Dividing by infinity puts a constant attribute at 0."""
    axes = training.space.axes
    spread = deviations(training.rows)[0, axes.columns]
    means = training.whole.centres()[0, axes.columns]
    origin = np.where(axes.is_nominal, 0, means)
    scale = np.where(axes.is_nominal, 1, np.where(spread > 0, spread, np.inf))
    bottom = (axes.bottom - origin) / scale
    top = (axes.top - origin) / scale
    return Space(axes._replace(origin=origin, scale=scale, bottom=bottom, top=top))
