"""The clusters that exist part way through an agglomeration, and the merges that made them."""

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.linkage.dendrogram import Dendrogram

END = -1  # follows a cluster's last member

# The columns of an array of *unions*, in which each line names two clusters. A list of members only grows at its end,
# so an id and a size identify the same rows even after later merges.
FIRST_ID, SECOND_ID, FIRST_SIZE, SECOND_SIZE = range(4)


class Forest:
    """A cluster's id is its lowest row. Its members form a linked list from that row, in the order that they joined.

    Wherever two clusters are named `first` and `second`, the first has the lower id.
    """

    def __init__(self, count: int) -> None:
        self.live = np.arange(count)  # the ids of the clusters not yet absorbed, ascending
        self.sizes = np.ones(count, dtype=np.int64)  # 0 once absorbed
        self.largest_size = 1
        self.next_member = np.full(count, END)
        self.merged: list[tuple[int, int, int, int]] = []  # a line of unions for each merge
        self.heights: list[float] = []
        self._last_member = list(range(count))

    def others(self, first: int, second: int) -> Ints:
        """The live clusters but these two."""
        live = self.live
        low = live.searchsorted(first)
        high = live.searchsorted(second)
        return np.concatenate([live[:low], live[low + 1 : high], live[high + 1 :]])

    def merge(self, first: int, second: int, height: float) -> None:
        self.merged.append((first, second, self.sizes.item(first), self.sizes.item(second)))
        self.heights.append(height)

        place = self.live.searchsorted(second)
        self.live[place:-1] = self.live[place + 1 :]
        self.live = self.live[:-1]

        self.sizes[first] += self.sizes[second]
        self.sizes[second] = 0
        self.largest_size = max(self.largest_size, self.sizes.item(first))

        self.next_member[self._last_member[first]] = second
        self._last_member[first] = self._last_member[second]

    def unions(self, cluster: int, others: Ints) -> Ints:
        """A line of unions for the cluster with each of the others."""
        unions = np.empty((len(others), 4), dtype=np.int64)
        unions[:, FIRST_ID] = np.minimum(cluster, others)
        unions[:, SECOND_ID] = np.maximum(cluster, others)
        unions[:, FIRST_SIZE:] = self.sizes.take(unions[:, :FIRST_SIZE])
        return unions

    def members(self, cluster: int) -> list[int]:
        rows = [cluster]
        while (row := self.next_member.item(rows[-1])) != END:
            rows.append(row)
        return rows

    def merged_pairs(self) -> list[tuple[int, int]]:
        return [(first, second) for first, second, _, _ in self.merged]

    def tree(self) -> Dendrogram:
        heights = np.array(self.heights, dtype=np.float64)
        return Dendrogram.from_pairs(len(self.sizes), self.merged_pairs(), heights)
