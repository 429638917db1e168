"""What a link is, and the links as textbooks define them (Lance and Williams, 1967).

A link gives each pair of clusters a *value*, and the pair of least value merges next. It is not always a distance.
The links here need only the distances between leaves. `weka_links` has those that Weka defines or rounds otherwise.
"""

from typing import ClassVar, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.errors import OptionError
from wekaclust.geometry.space import Space
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.leaves import Leaves
from wekaclust.linkage.pair_table import PairTable


class Merge(NamedTuple):
    """Two clusters that are becoming one, as they were before."""

    first: int
    second: int
    first_size: int
    second_size: int
    value: float
    others: Ints  # the other live clusters
    to_first: Floats  # the values of their pairs with the first
    to_second: Floats


class Link:
    """A link's state during one agglomeration. A new link needs only `values_after`."""

    tables: ClassVar[int] = 1  # its memory, in tables of all pairs
    is_reducible: ClassVar[bool] = False  # a union is never nearer than both its parts, so unrelated merges commute
    is_exact: ClassVar[bool] = True  # if not, `tolerance` and `exact` make up for the rounding of `values_after`

    def __init__(self, leaves: Leaves) -> None:
        self.leaves = leaves
        self.forest = Forest(len(leaves.weights))

    def first_table(self) -> PairTable:
        """The values of the pairs of single leaves."""
        return self.leaves.table()

    def values_after(self, merge: Merge) -> Floats:
        """The values of the union's pairs with the other clusters. The forest already holds the union."""
        raise NotImplementedError

    def tolerance(self) -> float:
        """By what fraction two of those values may differ although the exact ones are equal, or in the other order."""
        return 0.0

    def exact(self, unions: Ints, values: Floats) -> Floats:
        """These values of these lines of `Forest.unions`, with the very bits that the link's definition gives."""
        return values


def require_coordinates(link_name: str, space: Space) -> None:
    """For a link that measures from the centres of clusters."""
    if not space.offers.coordinates:
        cause = f"the {link_name} link needs the centres of clusters, and this distance gives only pairs of rows"
        raise OptionError(f"{cause}. Use -L AVERAGE.")


class SingleLink(Link):
    """The distance between the nearest members. For rows, `single_link` finds the same tree without a table."""

    is_reducible = True

    def values_after(self, merge: Merge) -> Floats:
        return np.minimum(merge.to_first, merge.to_second)


class CompleteLink(Link):
    """The distance between the farthest members."""

    is_reducible = True

    def values_after(self, merge: Merge) -> Floats:
        return np.maximum(merge.to_first, merge.to_second)


class AverageLink(Link):
    """The mean distance from the members of one cluster to those of the other."""

    is_reducible = True

    def values_after(self, merge: Merge) -> Floats:
        return _mean_by_size(merge)


class CentroidLink(Link):
    """The squared distance between the clusters' means. The leaves' distances must be squared too."""

    def values_after(self, merge: Merge) -> Floats:
        size = merge.first_size + merge.second_size
        product_of_shares = merge.first_size * merge.second_size / size**2
        return _mean_by_size(merge) - merge.value * product_of_shares


def _mean_by_size(merge: Merge) -> Floats:
    """In this form the mean of equal values is exact, so ties stay ties."""
    second_share = merge.second_size / (merge.first_size + merge.second_size)
    return merge.to_first + (merge.to_second - merge.to_first) * second_share


class WardLink(Link):
    """Twice the growth in the sum of squares. The leaves' distances must be squared."""

    is_reducible = True

    def __init__(self, leaves: Leaves) -> None:
        super().__init__(leaves)
        self._weights = leaves.weights.copy()  # of the clusters

    def first_table(self) -> PairTable:
        table = self.leaves.table()
        weights = self.leaves.weights
        if (weights != 1).any():
            for leaf, weight in enumerate(weights):
                later = weights[leaf + 1 :]
                table.line(leaf)[:] *= 2 * weight * (later / (weight + later))
        return table

    def values_after(self, merge: Merge) -> Floats:
        """In this form no term is negative, so rounding cannot make a later merge lower."""
        first_weight = self._weights.item(merge.first)
        second_weight = self._weights.item(merge.second)
        other_weights = self._weights.take(merge.others)
        union_weight = first_weight + second_weight
        self._weights[merge.first] = union_weight
        first_excess = (other_weights + first_weight) * (merge.to_first - merge.value)
        second_excess = (other_weights + second_weight) * (merge.to_second - merge.value)
        return merge.value + (first_excess + second_excess) / (other_weights + union_weight)


class MedianLink(Link):
    """The median distance from the members of one cluster to those of the other."""

    tables = 2  # a merge may measure most pairs again

    def __init__(self, leaves: Leaves) -> None:
        super().__init__(leaves)
        self._labels = np.arange(len(leaves.weights))  # each leaf's cluster

    def values_after(self, merge: Merge) -> Floats:
        """A union's median lies between those of its parts, so it is measured only where they differ."""
        self._labels[self._labels == merge.second] = merge.first
        medians = merge.to_first.copy()
        unknown = np.flatnonzero(merge.to_first != merge.to_second)
        if len(unknown):
            # Clusters of one size are put side by side, so that one selection serves them all.
            sizes = self.forest.sizes[merge.others[unknown]]
            unknown = unknown[sizes.argsort(kind="stable")]
            medians[unknown] = self._medians(merge.first, merge.others[unknown])
        return medians

    def _medians(self, cluster: int, others: Ints) -> Floats:
        """The others must be in the order of their sizes."""
        labels = self._labels
        sizes = self.forest.sizes[others]
        ranks = np.full(len(labels), len(others))
        ranks[others] = np.arange(len(others))
        members_of_others = ranks[labels].argsort()[: sizes.sum()]
        distances = self.leaves.between(np.flatnonzero(labels == cluster), members_of_others).T
        medians = []
        distinct_sizes, counts = np.unique(sizes, return_counts=True)
        for size, count in zip(distinct_sizes, counts, strict=True):
            line_for_each_cluster = distances[: size * count].reshape(count, -1)
            medians.append(_line_medians(line_for_each_cluster))
            distances = distances[size * count :]
        return np.concatenate(medians)


def _line_medians(lines: Floats) -> Floats:
    """Reorders the lines. `np.median` selects twice, which rules out numpy's vectorised selection."""
    middle = lines.shape[1] // 2
    lines.partition(middle, axis=1)
    if lines.shape[1] % 2:
        return lines[:, middle].copy()  # a view would keep all the lines in memory
    below_middle = lines[:, :middle].max(axis=1)
    return (below_middle + lines[:, middle]) / 2
