"""Weka's link types: what the value of a pair of clusters is, and how it follows from a merge."""

from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.sums import ordered_sums
from wekaclust.data.dataset import NOMINAL, Dataset
from wekaclust.geometry.pairs import pair_count
from wekaclust.geometry.space import Space
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.member_sums import BETWEEN, FROM_CENTRE, WITHIN, MemberSums
from wekaclust.linkage.pair_table import PairTable
from wekaclust.progress import track


class Merge(NamedTuple):
    """Two clusters that have just become one, as they were."""

    first: int
    second: int
    first_size: int
    second_size: int
    value: float
    others: Ints
    to_first: Floats  # the values of its pairs with the others
    to_second: Floats


class Link:
    """One run's state. A new link needs only `values_after`."""

    tables: ClassVar[int] = 1
    is_reducible: ClassVar[bool] = False  # a union is never nearer than both its parts, so unrelated merges commute
    is_exact: ClassVar[bool] = True

    def __init__(self, space: Space, data: Dataset) -> None:
        self.space, self.data, self.forest = space, data, Forest(len(data))

    def first_table(self) -> PairTable:
        """The values of the pairs of single rows."""
        return PairTable.of_distances(self.space, self.data)

    def values_after(self, merge: Merge) -> Floats:
        """Of the union's pairs with the others. The forest already holds the union."""
        raise NotImplementedError

    def tolerance(self) -> float:
        """By what fraction two of those values may differ and yet be equal, or in the other order, for Weka."""
        return 0.0

    def exact(self, unions: Ints, values: Floats) -> Floats:
        """The values of these lines of `Forest.unions` with Weka's bits."""
        return values


class CompleteLink(Link):
    is_reducible = True

    def values_after(self, merge: Merge) -> Floats:
        return np.maximum(merge.to_first, merge.to_second)


class AdjustedCompleteLink(Link):
    """The complete link less the larger of the two diameters."""

    tables = 2

    def __init__(self, space: Space, data: Dataset) -> None:
        super().__init__(space, data)
        self._farthest = PairTable.of_distances(space, data)
        self._diameters = np.zeros(len(data))

    def first_table(self) -> PairTable:
        return PairTable.of_lines(len(self.data), map(self._farthest.line, range(len(self.data))))

    def values_after(self, merge: Merge) -> Floats:
        table, diameters, first, second = self._farthest, self._diameters, merge.first, merge.second
        diameters[first] = max(diameters[first], diameters[second], table.value(first, second))
        farthest = np.maximum(table.read(first, merge.others), table.read(second, merge.others))
        table.write(first, merge.others, farthest)
        return farthest - np.maximum(diameters[merge.others], diameters[first])


class CentroidLink(Link):
    def __init__(self, space: Space, data: Dataset) -> None:
        super().__init__(space, data)
        self._sums = data.values.copy()
        self._centres = replace(data, cells=data.values.copy())
        self._nominal = data.columns_of(NOMINAL)
        # Asked for now, since it is kept. It stays true: a centre misses a value only where a member does.
        space.kernel_rows(self._centres)

    def values_after(self, merge: Merge) -> Floats:
        first, centre = merge.first, self._centres.values[merge.first]
        joined = self.data.values[self.forest.members(merge.second)]
        self._sums[first] = ordered_sums(np.concatenate([self._sums[first : first + 1], joined]), axis=0)
        centre[:] = self._sums[first] / self.forest.sizes[first]
        centre[self._nominal] = np.floor(centre[self._nominal])
        if not len(merge.others):
            return np.empty(0)
        return self.space.to_distances(self.space.reduced_distances(centre[None], self._centres, merge.others)[0])


class WardLink(Link):
    """Weka's: the growth in the sum of plain, not squared, distances from the centre. No shortcut leads to it."""

    def __init__(self, space: Space, data: Dataset) -> None:
        super().__init__(space, data)
        self._sums = MemberSums(space, data, self.forest, FROM_CENTRE)
        self._spreads = self._own_spreads(np.arange(len(data)))

    def first_table(self) -> PairTable:
        rows = np.arange(len(self.data))
        lines = (self._values(row, rows[row + 1 :]) for row in track(range(len(rows)), "Distances"))
        return PairTable.of_lines(len(rows), lines)

    def values_after(self, merge: Merge) -> Floats:
        self._spreads[merge.first] = self._own_spreads(np.array([merge.first]))[0]
        return self._values(merge.first, merge.others)

    def _values(self, cluster: int, others: Ints) -> Floats:
        unions = self.forest.unions(cluster, others)
        return self._joint_spreads(unions) - self._spreads[unions[:, 0]] - self._spreads[unions[:, 1]]

    def _own_spreads(self, clusters: Ints) -> Floats:
        return self._joint_spreads(np.stack([clusters, clusters, self.forest.sizes[clusters], 0 * clusters], axis=1))

    def _joint_spreads(self, unions: Ints) -> Floats:
        sizes = unions[:, 2] + unions[:, 3]
        return self._sums.of(unions) / sizes * sizes  # this rounds, as in Weka


class _MeanOfDistances(Link):
    """Updating a mean rounds otherwise than Weka's fresh sum, which is taken only for heights and close calls."""

    is_exact = False
    kind: ClassVar[int]

    def __init__(self, space: Space, data: Dataset) -> None:
        super().__init__(space, data)
        self._sums = MemberSums(space, data, self.forest, self.kind)

    def term_counts(self, size: int | Ints, other_sizes: Ints) -> Ints:
        raise NotImplementedError

    def tolerance(self) -> float:
        return 1e-11 + 2.0**-50 * self.forest.largest**2

    def exact(self, unions: Ints, values: Floats) -> Floats:
        counts = self.term_counts(unions[:, 2], unions[:, 3])
        if len(rounded := np.flatnonzero((counts > 1) & (values != 0))):
            values = values.copy()
            values[rounded] = self._sums.of(unions[rounded]) / counts[rounded]
        return values


class AverageLink(_MeanOfDistances):
    is_reducible = True
    kind = BETWEEN

    def term_counts(self, size: int | Ints, other_sizes: Ints) -> Ints:
        return size * other_sizes

    def values_after(self, merge: Merge) -> Floats:
        size = merge.first_size + merge.second_size
        return merge.to_first * (merge.first_size / size) + merge.to_second * (merge.second_size / size)


class MeanLink(_MeanOfDistances):
    """The mean distance between all the members of the union."""

    kind = WITHIN

    def __init__(self, space: Space, data: Dataset) -> None:
        super().__init__(space, data)
        self._within = np.zeros(len(data))

    def term_counts(self, size: int | Ints, other_sizes: Ints) -> Ints:
        return pair_count(size + other_sizes)

    def values_after(self, merge: Merge) -> Floats:
        sizes, size = self.forest.sizes[merge.others], merge.first_size + merge.second_size
        within, own = self._within, self._within[merge.others]
        with_first = merge.to_first * self.term_counts(merge.first_size, sizes) - own - within[merge.first]
        with_second = merge.to_second * self.term_counts(merge.second_size, sizes) - own - within[merge.second]
        within[merge.first] = merge.value * pair_count(size)
        return (with_first + with_second + own + within[merge.first]) / self.term_counts(size, sizes)
