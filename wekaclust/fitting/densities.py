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
from wekaclust.jit import as_index, exp, inline, kernel, lanes, log, where
from wekaclust.memory import require_memory
from wekaclust.parallel import run_all, shares

_BLOCK_ROWS = 256


class Densities(NamedTuple):
    """A row of each array to a cluster."""

    priors: Floats
    means: Floats  # per numeric attribute
    deviations: Floats
    counts: Floats  # per nominal attribute, 1 more than each label's weight; then 1, for any label that is new
    totals: Floats  # per nominal attribute
    numeric: Ints  # the columns of each kind
    nominal: Ints
    slots: Ints  # where each nominal attribute's counts begin
    log_root_two_pi: float  # Weka's two mixtures round this differently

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
        means, deviations = means.take(numeric, axis=1), deviations.take(numeric, axis=1)
        layout = (numeric, totals.nominal, totals.slots)
        return cls(priors, means, deviations, 1 + totals.counts, label_totals, *layout, log_root_two_pi)

    @property
    def parameters(self) -> tuple[Floats, ...]:
        return self.priors, self.means, self.deviations, self.counts, self.totals

    def score(self, rows: Dataset) -> Assignment:
        """For filled rows. One whose density is 0 or undefined is unclustered."""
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
        densities, components = self.densities, []
        for cluster, prior in enumerate(densities.priors):
            of_column: dict[int, Any] = {}
            for place, column in enumerate(densities.numeric.tolist()):
                of_column[column] = {
                    "mean": densities.means[cluster, place],
                    "deviation": densities.deviations[cluster, place],
                }
            for place, column in enumerate(densities.nominal.tolist()):
                counts = densities.counts[cluster, densities.slots[place] :]
                of_column[column] = {"counts": dict(zip(self.attributes[column].labels, counts, strict=False))}
            attributes = {self.attributes[column].name: of_column[column] for column in sorted(of_column)}
            components.append({"prior": prior, "attributes": attributes})
        return {"components": components}


class _Scratch(NamedTuple):
    lines: Floats  # a block of rows side by side, an attribute to a line
    joint: Floats  # a cluster to a line
    peak: Floats
    total: Floats
    log_deviations: Floats
    log_shares: Floats


class Expectation:
    """The E step. Each `run` reads what the densities' arrays hold by then."""

    def __init__(self, densities: Densities, rows: Dataset) -> None:
        (count, width), clusters = rows.values.shape, len(densities.priors)
        purpose = f"the probabilities of {count:,} rows in {clusters:,} clusters"
        require_memory(8 * count * clusters, purpose, "Ask for fewer clusters, or use --spark.")
        self.responsibilities = np.zeros((clusters, count))
        self.log_densities = np.zeros(count)
        # For each column, its place among the numeric ones or the complement of its place among the nominal.
        places = np.zeros(width, dtype=np.int64)
        places[densities.numeric] = np.arange(len(densities.numeric))
        places[densities.nominal] = ~np.arange(len(densities.nominal))
        self._tasks = []
        for start, stop in shares(count, count * clusters * (width + 20)):
            block = max(1, min(_BLOCK_ROWS, stop - start))
            scratch = _Scratch(
                *(np.zeros(shape) for shape in ((width, block), (clusters, block), block, block)),
                *(np.zeros(each.shape) for each in (densities.deviations, densities.counts)),
            )
            steps = (1 + (stop - start) // block) * clusters * (8 * width + block // 4 + 30)
            outputs = (self.responsibilities, self.log_densities)
            self._tasks.append(_expect.bind(steps, densities, places, rows.values, scratch, *outputs, start, stop))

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
    _take_logarithms(densities, scratch)
    peak, total = scratch.peak, scratch.total
    for first in range(start, stop, len(peak)):
        count = min(len(peak), stop - first)
        block = values[first:]
        for column in range(len(places)):
            for r in lanes(count):
                scratch.lines[column, r] = block[r, column]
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
            joint, shares = scratch.joint[cluster], responsibilities[cluster, first:]
            for r in lanes(count):
                shares[r] = joint[r] / total[r]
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
            counts, log_shares = densities.counts[cluster, first:], scratch.log_shares[cluster, first:]
            for slot in lanes(densities.slots[place + 1] - first):
                log_shares[slot] = log(counts[slot] / densities.totals[cluster, place])


@inline
def _write_log_joint(densities: Densities, places: Ints, scratch: _Scratch, cluster: int, count: int) -> None:
    joint = scratch.joint[cluster]
    for r in lanes(count):
        joint[r] = 0.0
    for column in range(len(places)):
        line, place = scratch.lines[column], places[column]
        if place >= 0:
            mean, deviation = densities.means[cluster, place], densities.deviations[cluster, place]
            spread, log_deviation = 2 * deviation * deviation, scratch.log_deviations[cluster, place]
            for r in lanes(count):
                distance = line[r] - mean
                joint[r] += (-(distance * distance / spread) - densities.log_root_two_pi) - log_deviation
        else:
            log_shares = scratch.log_shares[cluster, densities.slots[~place] : densities.slots[~place + 1]]
            spare = len(log_shares) - 1.0
            for r in lanes(count):
                joint[r] += log_shares[as_index(where(line[r] < spare, line[r], spare))]
    log_prior = log(densities.priors[cluster])
    for r in lanes(count):
        joint[r] += log_prior
