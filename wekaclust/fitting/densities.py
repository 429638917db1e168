"""A mixture whose attributes are independent: a normal density for each numeric one, and counts for each nominal."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.sums import ordered_sums
from wekaclust.data.dataset import NUMBER_KINDS, Dataset
from wekaclust.data.statistics import Tally
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import UNCLUSTERED, Assignment, Model
from wekaclust.jit import Task, as_index, exp, inline, kernel, lanes, log, where
from wekaclust.memory import require_memory
from wekaclust.parallel import run_all
from wekaclust.work import core_spans

# A tuning of the kernel: enough rows for its vector loops, and few enough to stay in the first-level cache.
_BLOCK_ROWS = 256


class Densities(NamedTuple):
    """The parameters of a mixture. Those that are learnt have a row for each cluster."""

    priors: Floats
    means: Floats  # per numeric attribute
    deviations: Floats
    counts: Floats  # per nominal attribute, 1 more than each label's weight; then 1, for labels unseen in training
    totals: Floats  # per nominal attribute, the sum of its labels' counts
    numeric: Ints  # the columns of the numeric attributes
    nominal: Ints  # the columns of the nominal ones
    slots: Ints  # where each nominal attribute's counts begin, and then where the last one's end
    log_root_two_pi: float  # Weka's EM and MakeDensityBasedClusterer round this constant differently

    @classmethod
    def of_clusters(
        cls, data: Dataset, totals: Tally, priors: Floats, means: Floats, deviations: Floats, log_root_two_pi: float
    ) -> "Densities":
        """From hard clusters of filled rows. `means` and `deviations` have a column for every attribute."""
        numeric = np.array(data.columns_of(*NUMBER_KINDS), dtype=np.int64)
        label_totals = np.zeros((len(priors), len(totals.nominal)))
        for place, counts in enumerate(totals.counts_by_column().values()):
            label_count = np.full((len(priors), 1), counts.shape[1] - 1.0)
            label_totals[:, place] = ordered_sums(np.hstack([label_count, counts]), axis=1)
        return cls(
            priors=priors,
            means=means.take(numeric, axis=1),
            deviations=deviations.take(numeric, axis=1),
            counts=1 + totals.counts,
            totals=label_totals,
            numeric=numeric,
            nominal=totals.nominal,
            slots=totals.slots,
            log_root_two_pi=log_root_two_pi,
        )

    @property
    def parameters(self) -> tuple[Floats, ...]:
        """The arrays that an M step changes."""
        return self.priors, self.means, self.deviations, self.counts, self.totals

    def score(self, rows: Dataset) -> Assignment:
        """The rows must have no missing values. One whose density is 0 or undefined is unclustered."""
        expectation = Expectation(self, rows)
        expectation.run()
        return expectation.assignment()


@dataclass(frozen=True, eq=False, repr=False)
class DensityModel(Model):
    densities: Densities
    fills: Fills

    def score_training(self, data: Dataset) -> Assignment:
        return self.score(data)

    def _score(self, data: Dataset) -> Assignment:
        return self.densities.score(self.fills.apply(data))

    def parameters(self) -> dict[str, Any]:
        components = [
            {"prior": prior, "attributes": self._attribute_parameters(cluster)}
            for cluster, prior in enumerate(self.densities.priors)
        ]
        return {"components": components}

    def _attribute_parameters(self, cluster: int) -> dict[str, Any]:
        densities = self.densities
        of_column: dict[int, Any] = {}
        for place, column in enumerate(densities.numeric.tolist()):
            of_column[column] = {
                "mean": densities.means[cluster, place],
                "deviation": densities.deviations[cluster, place],
            }
        for place, column in enumerate(densities.nominal.tolist()):
            counts = densities.counts[cluster, densities.slots[place] :]
            of_column[column] = {"counts": dict(zip(self.attributes[column].labels, counts, strict=False))}
        return {self.attributes[column].name: of_column[column] for column in sorted(of_column)}


class _Scratch(NamedTuple):
    """One thread's working arrays, for a block of rows at a time."""

    columns: Floats  # attributes x rows: the block transposed, so that vector loops run along the rows
    joint: Floats  # clusters x rows: the log of prior times density, and later its exponential relative to the peak
    peak: Floats  # each row's greatest log joint density
    total: Floats  # each row's sum of the exponentials
    log_deviations: Floats
    log_probabilities: Floats  # of labels, laid out as the counts are


class Expectation:
    """The E step. Each `run` reads what the densities' arrays hold by then, and overwrites the last results."""

    def __init__(self, densities: Densities, rows: Dataset) -> None:
        count, width = rows.values.shape
        clusters = len(densities.priors)
        purpose = f"the probabilities of {count:,} rows in {clusters:,} clusters"
        require_memory(8 * count * clusters, purpose, "Ask for fewer clusters, or use --spark.")
        self.responsibilities = np.zeros((clusters, count))
        self.log_densities = np.zeros(count)
        # For each column, its place among the numeric ones, or the bitwise complement of its place among the nominal.
        places = np.zeros(width, dtype=np.int64)
        places[densities.numeric] = np.arange(len(densities.numeric))
        places[densities.nominal] = ~np.arange(len(densities.nominal))
        # The tasks are bound once, because a fit runs them many times.
        spans = core_spans(count, clusters * (width + 20))
        self._tasks = [self._task(densities, places, rows.values, span.start, span.stop) for span in spans]

    def _task(self, densities: Densities, places: Ints, values: Floats, start: int, stop: int) -> Task:
        width = len(places)
        clusters = len(densities.priors)
        block_rows = max(1, min(_BLOCK_ROWS, stop - start))
        scratch = _Scratch(
            columns=np.zeros((width, block_rows)),
            joint=np.zeros((clusters, block_rows)),
            peak=np.zeros(block_rows),
            total=np.zeros(block_rows),
            log_deviations=np.zeros(densities.deviations.shape),
            log_probabilities=np.zeros(densities.counts.shape),
        )
        block_count = 1 + (stop - start) // block_rows
        steps = block_count * clusters * (8 * width + block_rows // 4 + 30)
        return _expect.bind(
            steps, densities, places, values, scratch, self.responsibilities, self.log_densities, start, stop
        )

    def run(self) -> None:
        run_all(self._tasks)

    def assignment(self) -> Assignment:
        labels = np.where(np.isnan(self.log_densities), UNCLUSTERED, self.responsibilities.argmax(axis=0))
        return Assignment(labels, self.responsibilities.T, self.log_densities)


@kernel
def _expect(
    densities: Densities,
    places: Ints,
    values: Floats,
    scratch: _Scratch,
    responsibilities: Floats,
    log_densities: Floats,
    start: int,
    stop: int,
) -> None:
    """Densities are taken relative to each row's greatest, so that they cannot all underflow."""
    _take_logarithms(densities, scratch)
    peak = scratch.peak
    total = scratch.total
    for first in range(start, stop, len(peak)):
        count = min(len(peak), stop - first)
        block = values[first:]
        for column in range(len(places)):
            for r in lanes(count):
                scratch.columns[column, r] = block[r, column]
        for r in lanes(count):
            peak[r] = -np.inf
            total[r] = 0.0
        for cluster in range(len(densities.priors)):
            joint = scratch.joint[cluster]
            _write_log_joint(densities, places, scratch, cluster, count)
            for r in lanes(count):
                peak[r] = where(joint[r] > peak[r], joint[r], peak[r])
        for cluster in range(len(densities.priors)):
            joint = scratch.joint[cluster]
            for r in lanes(count):
                joint[r] = exp(joint[r] - peak[r])
                total[r] += joint[r]
        for cluster in range(len(densities.priors)):
            joint = scratch.joint[cluster]
            of_cluster = responsibilities[cluster, first:]
            for r in lanes(count):
                of_cluster[r] = joint[r] / total[r]
        of_block = log_densities[first:]
        for r in lanes(count):
            of_block[r] = peak[r] + log(total[r])


@inline
def _take_logarithms(densities: Densities, scratch: _Scratch) -> None:
    for cluster in range(len(densities.priors)):
        for j in lanes(len(densities.numeric)):
            scratch.log_deviations[cluster, j] = log(densities.deviations[cluster, j])
        for place in range(len(densities.nominal)):
            first = densities.slots[place]
            counts = densities.counts[cluster, first:]
            log_probabilities = scratch.log_probabilities[cluster, first:]
            for slot in lanes(densities.slots[place + 1] - first):
                log_probabilities[slot] = log(counts[slot] / densities.totals[cluster, place])


@inline
def _write_log_joint(densities: Densities, places: Ints, scratch: _Scratch, cluster: int, count: int) -> None:
    joint = scratch.joint[cluster]
    for r in lanes(count):
        joint[r] = 0.0
    for column in range(len(places)):
        values = scratch.columns[column]
        place = places[column]
        if place >= 0:
            mean = densities.means[cluster, place]
            deviation = densities.deviations[cluster, place]
            twice_variance = 2 * deviation * deviation
            log_deviation = scratch.log_deviations[cluster, place]
            for r in lanes(count):
                distance = values[r] - mean
                joint[r] += (-(distance * distance / twice_variance) - densities.log_root_two_pi) - log_deviation
        else:
            first_slot = densities.slots[~place]
            stop_slot = densities.slots[~place + 1]
            log_probabilities = scratch.log_probabilities[cluster, first_slot:stop_slot]
            unseen = len(log_probabilities) - 1.0  # the slot for labels that training never saw
            for r in lanes(count):
                label = where(values[r] < unseen, values[r], unseen)
                joint[r] += log_probabilities[as_index(label)]
    log_prior = log(densities.priors[cluster])
    for r in lanes(count):
        joint[r] += log_prior
