"""The clusters while they merge."""

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.linkage.dendrogram import Dendrogram

END = -1


class Forest:
    """A cluster's id is its lowest row. Its members form a list from that row, in the order that they joined."""

    def __init__(self, count: int) -> None:
        self.live = np.arange(count)  # ascending
        self.sizes = np.ones(count, dtype=np.int64)  # 0 once absorbed
        self.largest = 1
        self.following = np.full(count, END)
        self.merged: list[tuple[int, int, int, int]] = []  # as in `unions`
        self.heights: list[float] = []
        self._last = list(range(count))

    def others(self, first: int, second: int) -> Ints:
        """The living clusters but these two. `first` is the lower id, here and wherever two are named."""
        live = self.live
        low, high = live.searchsorted(first), live.searchsorted(second)
        return np.concatenate([live[:low], live[low + 1 : high], live[high + 1 :]])

    def merge(self, first: int, second: int, height: float) -> None:
        self.merged.append((first, second, self.sizes.item(first), self.sizes.item(second)))
        place = self.live.searchsorted(second)
        self.live[place:-1] = self.live[place + 1 :]
        self.live = self.live[:-1]
        self.sizes[first] += self.sizes[second]
        self.sizes[second] = 0
        self.largest = max(self.largest, self.sizes.item(first))
        self.following[self._last[first]], self._last[first] = second, self._last[second]
        self.heights.append(height)

    def unions(self, cluster: int, others: Ints) -> Ints:
        """A line for each pair: the lower id, the higher, and their sizes. Lists only grow, so it stays valid."""
        unions = np.empty((len(others), 4), dtype=np.int64)
        unions[:, 0], unions[:, 1] = np.minimum(cluster, others), np.maximum(cluster, others)
        unions[:, 2:] = self.sizes.take(unions[:, :2])
        return unions

    def members(self, cluster: int) -> list[int]:
        rows = [cluster]
        while (row := self.following.item(rows[-1])) != END:
            rows.append(row)
        return rows

    def tree(self) -> Dendrogram:
        return Dendrogram.from_pairs(
            len(self.sizes), [merge[:2] for merge in self.merged], np.array(self.heights, dtype=np.float64)
        )
