"""The links of Weka's HierarchicalClusterer that are not the textbook's, in their definition or in their rounding."""

from typing import ClassVar

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.sums import ordered_sums
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import pair_count
from wekaclust.geometry.space import Space
from wekaclust.linkage.forest import FIRST_ID, FIRST_SIZE, SECOND_ID, SECOND_SIZE
from wekaclust.linkage.leaves import Leaves, RowLeaves
from wekaclust.linkage.links import Link, Merge, require_coordinates
from wekaclust.linkage.member_sums import BETWEEN, FROM_CENTRE, WITHIN, MemberSums
from wekaclust.linkage.pair_table import PairTable
from wekaclust.progress import track


class AdjustedCompleteLink(Link):
    """The complete link less the larger of the two diameters."""

    tables = 2

    def __init__(self, leaves: Leaves) -> None:
        super().__init__(leaves)
        self._farthest = leaves.table()  # the values of the complete link
        self._diameters = np.zeros(self._farthest.count)

    def first_table(self) -> PairTable:
        table = PairTable(self._farthest.count)
        table.cells[:] = self._farthest.cells
        return table

    def values_after(self, merge: Merge) -> Floats:
        table = self._farthest
        diameters = self._diameters
        diameter = max(diameters[merge.first], diameters[merge.second], table.value(merge.first, merge.second))
        diameters[merge.first] = diameter
        farthest = np.maximum(table.read(merge.first, merge.others), table.read(merge.second, merge.others))
        table.write(merge.first, merge.others, farthest)
        return farthest - np.maximum(diameters[merge.others], diameter)


class WekaCentroidLink(Link):
    """The distance, of any kind, between the clusters' means. The mean of labels is that of their indices, floored."""

    def __init__(self, leaves: RowLeaves) -> None:
        require_coordinates("CENTROID", leaves.space)
        super().__init__(leaves)
        axes = leaves.space.axes
        self._values = leaves.space.kernel_rows(leaves.data).values
        self._space = Space(axes)  # those values are embedded already
        self._nominal_columns = axes.columns[axes.is_nominal]
        self._sums = self._values.copy()
        # The dataset remembers which attributes miss values. That stays true while its rows change, because a centre
        # misses a value only where a member does.
        self._centres = Dataset.from_array(self._values.copy())
        self._space.kernel_rows(self._centres)

    def values_after(self, merge: Merge) -> Floats:
        first = merge.first
        joining = self._values[self.forest.members(merge.second)]
        terms = np.concatenate([self._sums[first : first + 1], joining])
        self._sums[first] = ordered_sums(terms, axis=0)
        centre = self._centres.values[first]
        centre[:] = self._sums[first] / self.forest.sizes[first]
        centre[self._nominal_columns] = np.floor(centre[self._nominal_columns])
        if not len(merge.others):
            return np.empty(0)
        return self._space.distances(centre[None], self._centres, merge.others)[0]


class WekaWardLink(Link):
    """The growth in a cluster's *spread*: the sum of its rows' plain, not squared, distances from its centre.

    No formula leads from the old values to the new, so each is measured from the members.
    """

    def __init__(self, leaves: RowLeaves) -> None:
        require_coordinates("WARD", leaves.space)
        super().__init__(leaves)
        self._sums = MemberSums(leaves.space, leaves.data, self.forest, FROM_CENTRE)
        self._spreads = self._own_spreads(np.arange(len(leaves.data)))

    def first_table(self) -> PairTable:
        rows = np.arange(len(self._spreads))
        lines = (self._values(row, rows[row + 1 :]) for row in track(range(len(rows)), "Distances"))
        return PairTable.of_lines(len(rows), lines)

    def values_after(self, merge: Merge) -> Floats:
        self._spreads[merge.first] = self._own_spreads(np.array([merge.first]))[0]
        return self._values(merge.first, merge.others)

    def _values(self, cluster: int, others: Ints) -> Floats:
        unions = self.forest.unions(cluster, others)
        first_spreads = self._spreads[unions[:, FIRST_ID]]
        second_spreads = self._spreads[unions[:, SECOND_ID]]
        return self._joint_spreads(unions) - first_spreads - second_spreads

    def _own_spreads(self, clusters: Ints) -> Floats:
        unions = np.zeros((len(clusters), 4), dtype=np.int64)  # each with an empty second cluster
        unions[:, FIRST_ID] = clusters
        unions[:, FIRST_SIZE] = self.forest.sizes[clusters]
        return self._joint_spreads(unions)

    def _joint_spreads(self, unions: Ints) -> Floats:
        sizes = unions[:, FIRST_SIZE] + unions[:, SECOND_SIZE]
        return self._sums.of(unions) / sizes * sizes  # not the identity: it rounds, as in Weka


class _MeanOfDistances(Link):
    """Weka adds up the distances afresh for each value. Updating a mean is far faster, but rounds otherwise.

    So the fresh sum is taken only for the heights, and for values too close to be told apart.
    """

    is_exact = False
    summed: ClassVar[int]  # which distances, as `MemberSums` names them

    def __init__(self, leaves: RowLeaves) -> None:
        super().__init__(leaves)
        self._sums = MemberSums(leaves.space, leaves.data, self.forest, self.summed)

    def term_counts(self, size: int | Ints, other_sizes: Ints) -> Ints:
        """How many distances go into the mean for clusters of these sizes."""
        raise NotImplementedError

    def tolerance(self) -> float:
        """The rounding error of a sum grows with the number of its terms."""
        return 1e-11 + 2.0**-50 * self.forest.largest_size**2

    def exact(self, unions: Ints, values: Floats) -> Floats:
        counts = self.term_counts(unions[:, FIRST_SIZE], unions[:, SECOND_SIZE])
        rounded = np.flatnonzero((counts > 1) & (values != 0))
        if len(rounded):
            values = values.copy()
            values[rounded] = self._sums.of(unions[rounded]) / counts[rounded]
        return values


class WekaAverageLink(_MeanOfDistances):
    """`AverageLink` with the bits of Weka's sums, under which other pairs tie."""

    is_reducible = True
    summed = BETWEEN

    def term_counts(self, size: int | Ints, other_sizes: Ints) -> Ints:
        return size * other_sizes

    def values_after(self, merge: Merge) -> Floats:
        size = merge.first_size + merge.second_size
        return merge.to_first * (merge.first_size / size) + merge.to_second * (merge.second_size / size)


class MeanLink(_MeanOfDistances):
    """The mean distance between all the members of the union."""

    summed = WITHIN

    def __init__(self, leaves: RowLeaves) -> None:
        super().__init__(leaves)
        self._within = np.zeros(len(leaves.data))  # for each cluster, the sum of the distances between its members

    def term_counts(self, size: int | Ints, other_sizes: Ints) -> Ints:
        return pair_count(size + other_sizes)

    def values_after(self, merge: Merge) -> Floats:
        other_sizes = self.forest.sizes[merge.others]
        within_others = self._within[merge.others]

        def sums_across(cluster: int, size: int, means: Floats) -> Floats:
            """Of the distances from the cluster's members to those of each other cluster."""
            return means * self.term_counts(size, other_sizes) - within_others - self._within[cluster]

        from_first = sums_across(merge.first, merge.first_size, merge.to_first)
        from_second = sums_across(merge.second, merge.second_size, merge.to_second)
        union_size = merge.first_size + merge.second_size
        within_union = merge.value * pair_count(union_size)
        self._within[merge.first] = within_union
        return (from_first + from_second + within_others + within_union) / self.term_counts(union_size, other_sizes)
