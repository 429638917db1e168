"""sIB, the sequential information bottleneck."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.sib.costs import Clusters, Distributions, cheapest_clusters
from wekaclust.clusterers.sib.sweeps import Sweeps
from wekaclust.compat.numbers import fixed
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NUMERIC, Dataset
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import DataError, shown
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.jit import expect_steps
from wekaclust.memory import require_memory
from wekaclust.progress import note, note_difference, trace, track
from wekaclust.scheme.options import debug_option, option, seed_option, unchecked_option

_WIDEST_SCALE = 1e100  # of masses, either way from 1, so that no product of them underflows or overflows
_USUAL_SWEEPS = 5
_BYTES_PER_PROBABILITY = 250  # six tables, and two lines of the report


class CountRows(NamedTuple):
    """The rows that have a value above 0."""

    kept: Ints
    cells: SparseRows
    totals: Floats

    @classmethod
    def of(cls, data: Dataset) -> "CountRows":
        cells = data.sparse_cells()
        refused = np.flatnonzero(~(cells.entries >= 0))
        if len(refused):
            place = refused[0]
            name = shown(data.attributes[cells.columns[place]].name)
            value = cells.entries[place]
            found = f"{value:g}" if value < 0 else "missing"
            fix = "Normalize" if value < 0 else "ReplaceMissingValues"
            raise DataError(
                f"sIB needs counts or other values from 0 up, but {name} is {found} in row "
                f"{cells.row_of_entries()[place] + 1}. Use FilteredClusterer with {fix}, or ignore the attribute."
            )
        totals = _row_sums(cells, cells.entries)
        if np.isinf(totals).any():
            row = np.isinf(totals).argmax()
            raise DataError(f"the values of row {row + 1} are too large for sIB to add up. Rescale them.")
        kept = np.flatnonzero(totals)
        return cls(kept, cells if len(kept) == len(data) else cells.take(kept), totals[kept])

    def shares(self) -> Floats:
        return self.cells.entries / np.repeat(self.totals, np.diff(self.cells.starts))

    def labels(self, row_count: int, clusters: Clusters, mass: float) -> Ints:
        """For all the rows. Those that were not kept go to cluster 0."""
        cells = self.cells
        masses = np.full(len(self.kept), mass)
        rows = Distributions(cells.starts, cells.columns, cells.entries, self.totals, self.shares() * mass, masses)
        labels = np.zeros(row_count, dtype=np.int64)
        labels[self.kept] = cheapest_clusters(rows, clusters)
        if len(self.kept) < row_count:
            note("rows of nothing but zeros play no part in sIB's model and count as cluster 0, as in Weka.")
        return labels


class _Restart(NamedTuple):
    partition: Ints
    clusters: Clusters
    score: float


@dataclass(frozen=True, kw_only=True)
class sIB(Clusterer):
    """Move rows of counts, one at a time, to the cluster that loses least information (Slonim et al., 2002).

    Each row is read as a distribution over the attributes, such as a document's over words. Sparse data stays sparse.
    """

    max_iterations: int = option("-I", 100, "Most sweeps over the rows, after the first.", minimum=0)
    min_changes: int = option("-M", 0, "Stop after a sweep that moves no more rows than this.")
    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    restarts: int = option("-R", 5, "Runs from random partitions, of which the best is kept.", minimum=1)
    weigh_by_totals: bool = option("-U", False, "Weigh each row by the sum of its values, not all alike.")
    verbose: bool = option("-V", False, "Accepted as in Weka, where it has no effect either.")
    seed: int = seed_option(1)
    debug: bool = debug_option("Trace each restart on standard error.")
    unchecked: bool = unchecked_option()

    def as_echoed(self) -> "sIB":
        return replace(self, verbose=self.debug)

    def needs(self) -> Needs:
        return Needs((NUMERIC,), REFUSES_WEIGHTS, self.unchecked, filling=False)

    def fit(self, data: Dataset) -> "SIBModel":
        prepare(self, data)
        counts = CountRows.of(data)
        width = len(data.attributes)
        if len(counts.kept) < self.clusters:
            raise DataError(
                f"{self.name} -N {self.clusters} needs as many rows with a value above 0, "
                f"but the data has {len(counts.kept)}."
            )
        purpose = f"a model of {self.clusters:,} clusters by {width:,} attributes"
        require_memory(_BYTES_PER_PROBABILITY * self.clusters * width, purpose, "Lower -N, or use fewer attributes.")
        if (np.diff(counts.kept, prepend=-1, append=len(data)) > 2).any():
            note_difference("every row of zeros is left out, where Weka misses the second of two and prints only 0.")
        rows, unit = self._training_rows(counts, data.names)
        expect_steps(self.restarts * _USUAL_SWEEPS * rows.steps())
        partition, clusters, score = self._best_restart(rows, width)
        masses = np.bincount(partition, rows.masses)
        return SIBModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=self.clusters,
            labels=counts.labels(len(data), clusters, unit),
            sizes=np.bincount(partition),
            printed_priors=clusters.priors,
            priors=masses / ordered_sum(rows.masses),
            profiles=clusters.profiles,
            row_mass=unit,
            restart_score=score,
        )

    def _training_rows(self, counts: CountRows, names: list[str]) -> tuple[Distributions, float]:
        """The rows, and the mass of one count."""
        cells = counts.cells
        shares = counts.shares()
        with np.errstate(all="ignore"):
            unit = 1 / ordered_sum(cells.entries)
            joint = (cells.entries if self.weigh_by_totals else shares) * unit
        masses = _row_sums(cells, joint)
        if not 1 / _WIDEST_SCALE < unit < _WIDEST_SCALE:
            place = cells.entries.argmax()
            raise DataError(
                f"{self.name} needs values whose sum lies between 1e-100 and 1e100, but the largest is "
                f"{cells.entries[place]:.3g}, in {shown(names[cells.columns[place]])}. Rescale them."
            )
        too_small = counts.kept[masses < 1 / _WIDEST_SCALE / 2]
        if len(too_small):
            row = too_small[0]
            raise DataError(f"row {row + 1} is too small beside the others for {self.name} -U. Remove it, or drop -U.")
        return Distributions(cells.starts, cells.columns, shares, np.ones(len(masses)), joint, masses), unit

    def _best_restart(self, rows: Distributions, width: int) -> _Restart:
        sweeps = Sweeps(rows, width, self.clusters)
        random = JavaRandom(self.seed)
        clusters_of_draws = self._clusters_of_draws(len(rows.masses))
        best: _Restart | None = None
        for restart in track(range(self.restarts), self.name):
            sweeps.start(clusters_of_draws, random)
            for _ in track(range(self.max_iterations + 1), "Sweeps"):
                changes = sweeps.sweep()
                if changes <= self.min_changes:
                    break
            score = sweeps.score()
            if self.debug:
                trace(f"restart {restart + 1}: score {score:.6g}, {changes} changes in the last sweep\n")
            if best is None or score > best.score:
                priors, profiles = sweeps.state.exact
                best = _Restart(sweeps.state.labels.copy(), Clusters(priors.copy(), profiles.copy()), score)
        assert best
        return best

    def _clusters_of_draws(self, count: int) -> Ints:
        """The first partition: the cluster of the first row drawn, of the second, and so on."""
        size = (count + self.clusters - 1) // self.clusters
        if size * (self.clusters - 1) < count:
            return np.arange(count) // size
        note_difference("the first partition is even, where Weka's leaves a cluster empty and the model is all 0.")
        return np.arange(count) * self.clusters // count


@dataclass(frozen=True, eq=False, repr=False)
class SIBModel(Model):
    sizes: Ints  # as the last sweep left them; assigning the same rows afresh can give others
    printed_priors: Floats  # Weka's, which do not add up to 1 and may each lack a row
    priors: Floats  # each cluster's share of the training rows or, with -U, of their values
    profiles: Floats  # clusters x attributes
    row_mass: float  # of any row that is assigned
    restart_score: float

    def _score(self, data: Dataset) -> Assignment:
        clusters = Clusters(self.printed_priors, self.profiles)
        return Assignment(CountRows.of(data).labels(len(data), clusters, self.row_mass))

    def parameters(self) -> dict[str, Any]:
        return {
            "sizes": self.sizes,
            "priors": self.priors,
            "printed_priors": self.printed_priors,
            "profiles": self.by_attribute(self.profiles),
            "score": self.restart_score,
        }

    def describe(self) -> str:
        parts = [f"\nsIB\n===\n\nNumber of clusters: {self.cluster_count}\n"]
        for number, (size, prior) in enumerate(zip(self.sizes.tolist(), self.printed_priors.tolist(), strict=True)):
            parts.append(f"\nCluster: {number} Size : {size} Prior probability: {fixed(prior, 4)}\n\n")
            for attribute, probability in zip(self.attributes, self.profiles[number].tolist(), strict=True):
                parts.append(f"Attribute: {attribute.name}\nProbability given the cluster = {fixed(probability, 4)}\n")
        return "".join(parts)


def _row_sums(cells: SparseRows, entries: Floats) -> Floats:
    return np.bincount(cells.row_of_entries(), entries, cells.height).astype(np.float64)
