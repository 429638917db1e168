"""Canopy."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.clusterers.canopy.candidates import Candidates, Pruning
from wekaclust.compat.numbers import java_format
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum, ordered_sums
from wekaclust.data.arff.writer import row_texts
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, NUMERIC, RELATIONAL, STRING, Dataset
from wekaclust.data.statistics import Groups, deviations, tally
from wekaclust.errors import OptionError
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import UNCLUSTERED, Assignment, Clusterer, Model
from wekaclust.fitting.canopy_options import (
    candidates_option,
    density_option,
    pruning_option,
    t1_option,
    t2_option,
)
from wekaclust.fitting.checks import IGNORES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.fitting.seeding import draw_distinct_rows
from wekaclust.geometry.distances import EuclideanDistance
from wekaclust.geometry.space import Space
from wekaclust.progress import note, note_difference
from wekaclust.scheme.options import debug_option, option, seed_option, unchecked_option
from wekaclust.work import spans

_DISCARDED_DRAWS = 10  # random numbers to skip, so that the shuffle is Weka's
_ROWS_SCANNED_AT_ONCE = 1024  # few, because each row outside the ranges at the start of a scan is checked alone


@dataclass(frozen=True, kw_only=True)
class Canopy(Clusterer):
    """Group rows in one pass: each joins the first canopy within T2 (McCallum, Nigam and Ungar, 2000)."""

    clusters: int = option("-N", -1, "Number of clusters, or a negative number for as many as are found.")
    max_candidates: int = candidates_option()
    pruning_period: int = pruning_option()
    min_density: float = density_option()
    t2: float = t2_option()
    t1: float = t1_option()
    keep_missing: bool = option("-M", False, "Do not replace missing values with the mean or mode.")
    seed: int = seed_option(1)
    debug: bool = debug_option("Trace the pruning on standard error.")
    unchecked: bool = unchecked_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.clusters == 0:
            raise OptionError("Canopy: -N must be at least 1, or negative for as many clusters as are found, not 0.")

    def needs(self) -> Needs:
        return Needs(None, IGNORES_WEIGHTS, filling=not self.keep_missing, squares=True)

    def fit(self, data: Dataset) -> "CanopyModel":
        training = prepare(self, data)
        if self.clusters > len(data):
            note(f"-N {self.clusters} exceeds the {len(data)} rows; as in Weka, there may be more canopies than rows.")
        rows = training.filled
        order = JavaRandom(self.seed, _DISCARDED_DRAWS).permutation(len(rows))
        space = training.space
        t2 = self.t2 if self.t2 >= 0 else _automatic_t2(rows, order)
        has_no_spread = self.t2 < 0 and t2 == 0
        candidates = Candidates(self._pruning(), rows, order, math.ulp(0) if has_no_spread else t2)
        candidates.offer(space, 0, len(rows))
        if has_no_spread and candidates.have_grown():
            note_difference("the data has no spread to set T2 by, so equal rows share a canopy.")
        elif has_no_spread:
            t2 = self.t2
        centres = self._topped_up(self._centres(candidates), rows, order)
        return self._model(rows, centres, t2, training.fills, space)

    def fit_incrementally(self, data: Dataset) -> "CanopyModel":
        """In file order, with no filling, and with ranges that each row widens before it is compared."""
        prepare(self, data)
        if self.t2 < 0:
            note("row by row, T2 cannot be set from the data's spread and is 1.0. -force-batch-training sets it.")
        t2 = self.t2 if self.t2 >= 0 else 1.0
        distance = EuclideanDistance()
        candidates = Candidates(self._pruning(), data, np.arange(len(data)), t2)
        for start, stop, lowest, highest in _growing_ranges(data):
            candidates.offer(distance.space(data, lowest, highest), start, stop)
        return self._model(data, self._centres(candidates), t2, Fills.none(data), distance.fit(data))

    def _pruning(self) -> Pruning:
        return Pruning(self.max_candidates, self.pruning_period, self.min_density, self.debug)

    def inherits_in_weka(self, first: Model, second: Model) -> bool:
        return self.keep_missing or len(first.labels) + len(second.labels) > self.pruning_period

    def _centres(self, candidates: Candidates) -> Dataset:
        founders, groups = candidates.survivors()
        rows = candidates.data
        totals = tally(replace(rows, weights=np.ones(len(rows))), groups)
        values = totals.centres()
        for column in rows.columns_of(STRING, RELATIONAL):
            values[:, column] = 0 if rows.attributes[column].labels else np.nan
        centres = replace(rows.take(founders), cells=values, weights=totals.sizes)
        if 0 < self.clusters < len(centres):
            return centres.take(np.argsort(totals.sizes, kind="stable")[::-1][: self.clusters])
        return centres

    def _topped_up(self, centres: Dataset, rows: Dataset, order: Ints) -> Dataset:
        if self.clusters <= len(centres):
            return centres
        random = JavaRandom(self.seed, _DISCARDED_DRAWS)
        wanted = self.clusters - len(centres)
        extra = rows.take(draw_distinct_rows(rows, order, wanted, random, centres.values, use_weights=False))
        return replace(
            centres,
            cells=np.concatenate([centres.values, extra.values]),
            weights=np.concatenate([centres.weights, extra.weights]),
            written_sparse=np.concatenate([centres.sparse_flags(), extra.sparse_flags()]),
        )

    def _model(self, rows: Dataset, centres: Dataset, t2: float, fills: Fills, space: Space) -> "CanopyModel":
        if not len(centres):
            note(f"no canopy has the {self.min_density:g} rows that -min-density asks for. Lower it, or raise -t2.")
        t1 = self.t1 if self.t1 > 0 else -self.t1 * t2
        labels = _nearest_canopy(space, centres.values, rows)
        return CanopyModel(self, rows.attributes, len(centres), labels, centres, t1, t2, fills, space)


@dataclass(frozen=True, eq=False, repr=False)
class CanopyModel(Model):
    centres: Dataset  # weighted by their rows
    t1: float
    t2: float
    fills: Fills
    space: Space

    def _score(self, data: Dataset) -> Assignment:
        return Assignment(_nearest_canopy(self.space, self.centres.values, self.fills.apply(data)))

    def memberships(self, data: Dataset) -> Bools:
        """Canopies x rows: those within T1 of a row or, failing any, the nearest."""
        distances = self.space.distances(self.centres.values, self.fills.apply(data))
        is_member = distances < self.t1
        if self.cluster_count:
            is_member[distances.argmin(axis=0), np.arange(len(data))] = True
        return is_member

    def centre_values(self) -> Floats:
        return self.centres.values

    def parameters(self) -> dict[str, Any]:
        return {
            "centres": self.by_attribute(self.centres.values),
            "sizes": self.centres.weights,
            "t1": self.t1,
            "t2": self.t2,
        }

    def describe(self) -> str:
        heading = "\nCanopy clustering\n=================\n\nNumber of canopies (cluster centers) found: "
        return f"{heading}{self.cluster_count}{self.describe_centres()}"

    def describe_centres(self) -> str:
        memberships = self.memberships(self.centres)
        lines = ""
        for number, row in enumerate(row_texts(self.centres)):
            canopies = ",".join(map(str, np.flatnonzero(memberships[:, number])))
            lines += f"Cluster {number}: {row} <{canopies}>\n"
        return f"{self.describe_radii()}\n{lines}\n"

    def describe_radii(self, prefix: str = "") -> str:
        return f"\n{prefix}T2 radius: {java_format(self.t2, 3):<10}\n{prefix}T1 radius: {java_format(self.t1, 3):<10}\n"


def _automatic_t2(data: Dataset, order: Ints) -> float:
    """Weka's T2 when none is given: it grows with each attribute's deviation relative to its range."""
    spread = deviations(data, lambda part: Groups.whole(part)._replace(order=order))[0]
    counted = data if data.weights.all() else data.take(np.flatnonzero(data.weights))
    lowest, highest, has_missing = counted.extremes
    terms = np.zeros(len(data.attributes))
    terms[data.columns_of(NOMINAL)] = 0.25
    for column in data.columns_of(*NUMBER_KINDS):
        present = np.count_nonzero(~np.isnan(data.values[:, column])) if has_missing[column] else len(data)
        if present > 2 and highest[column] > lowest[column] and not np.isnan(spread[column]):
            terms[column] = 0.5 * spread[column] / (highest[column] - lowest[column])
    return math.sqrt(ordered_sum(terms))


def _growing_ranges(data: Dataset) -> Iterator[tuple[int, int, Floats, Floats]]:
    """The runs of rows over which the ranges so far stay the same, and those ranges."""
    lowest = np.full(len(data.attributes), np.nan)
    highest = np.full(len(data.attributes), np.nan)
    numeric = data.columns_of(NUMERIC)
    start = 0
    for span in spans(len(data), _ROWS_SCANNED_AT_ONCE):
        block = data.values[span, numeric]
        is_inside = (block >= lowest[numeric]) & (block <= highest[numeric])
        is_outside = ~(is_inside | np.isnan(block))
        for row in (span.start + np.flatnonzero(is_outside.any(axis=1))).tolist():
            new_lowest = np.fmin(lowest, data.values[row])
            new_highest = np.fmax(highest, data.values[row])
            old_ranges = [lowest[numeric], highest[numeric]]
            new_ranges = [new_lowest[numeric], new_highest[numeric]]
            if not np.array_equal(new_ranges, old_ranges, equal_nan=True):
                yield start, row, lowest, highest
                start = row
                lowest = new_lowest
                highest = new_highest
    yield start, len(data), lowest, highest


def _nearest_canopy(space: Space, centres: Floats, rows: Dataset) -> Ints:
    if not len(centres):
        return np.full(len(rows), UNCLUSTERED)

    def negated_score(squared_distances: Floats) -> Floats:
        """Weka picks the highest normalised score, whose rounding can tie distances that differ."""
        scores = 1 / (1 + np.sqrt(squared_distances))
        return -scores / ordered_sums(scores, axis=0)

    return space.settle(space.nearest(centres, rows), centres, rows, negated_score)
