"""A hierarchy as parallel arrays: cutting it, and writing it in Newick's notation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.numbers import decimal_pattern

_DECIMALS = 5


class Dendrogram(NamedTuple):
    """Merges in the order that they were made. With fewer than `leaf_count - 1` of them it is a forest.

    As in scipy, the first nodes are the rows and merge `m` is node `leaf_count + m`.
    """

    leaf_count: int
    left: Ints  # the child that holds the lowest row
    right: Ints
    heights: Floats
    right_heights: Floats  # as the right child sees them; they differ only in neighbour joining

    @classmethod
    def from_pairs(
        cls, leaf_count: int, pairs: Sequence[Sequence[int]], heights: Floats, right_heights: Floats | None = None
    ) -> "Dendrogram":
        """Each pair names any one row of each of the two clusters that merge."""
        leader, node = list(range(leaf_count)), list(range(leaf_count))

        def lowest_row(row: int) -> int:
            while leader[row] != row:
                leader[row] = leader[leader[row]]
                row = leader[row]
            return row

        children = []
        for merge, pair in enumerate(pairs):
            low, high = sorted(map(lowest_row, pair))
            children.append((node[low], node[high]))
            leader[high], node[low] = low, leaf_count + merge
        left, right = np.array(children, dtype=np.int64).reshape(-1, 2).T.copy()
        return cls(leaf_count, left, right, heights, heights if right_heights is None else right_heights)

    def cut(self, clusters: int) -> "Dendrogram":
        """The merges that leave so many clusters. By order, not by height: a later merge may be lower."""
        kept = slice(max(0, self.leaf_count - clusters))
        return Dendrogram(
            self.leaf_count, self.left[kept], self.right[kept], self.heights[kept], self.right_heights[kept]
        )

    def sizes(self) -> list[int]:
        """For each node, in rows."""
        sizes = [1] * self.leaf_count
        for left, right in zip(self.left.tolist(), self.right.tolist(), strict=True):
            sizes.append(sizes[left] + sizes[right])
        return sizes

    def lowest_rows(self) -> Ints:
        """For each node."""
        lowest = list(range(self.leaf_count))
        for child in self.left.tolist():
            lowest.append(lowest[child])
        return np.array(lowest, dtype=np.int64)

    def roots(self) -> Ints:
        """Each cluster's top node. Clusters are numbered in the order of their lowest rows."""
        is_root = np.ones(self.leaf_count + len(self.left), dtype=bool)
        is_root[self.left] = is_root[self.right] = False
        roots = np.flatnonzero(is_root)
        return roots[self.lowest_rows()[roots].argsort()]

    def labels(self) -> Ints:
        """Each row's cluster."""
        labels, left, right = [0] * (self.leaf_count + len(self.left)), self.left.tolist(), self.right.tolist()
        for number, root in enumerate(self.roots().tolist()):
            labels[root] = number
        for merge in reversed(range(len(left))):
            labels[left[merge]] = labels[right[merge]] = labels[self.leaf_count + merge]
        return np.array(labels[: self.leaf_count], dtype=np.int64)

    def merge_list(self) -> list[dict[str, float]]:
        """For JSON."""
        merges = zip(self.left.tolist(), self.right.tolist(), self.heights.tolist(), strict=True)
        return [{"left": left, "right": right, "height": height} for left, right, height in merges]

    def newick(self, roots: Sequence[int], names: Sequence[str], heights_as_lengths: bool = False) -> list[str]:
        """The text of the tree under each of these nodes, as Weka writes it: unquoted, and with no semicolon."""
        below = np.concatenate([np.zeros(self.leaf_count), self.heights * (not heights_as_lengths)])
        left, right = self.left.tolist(), self.right.tolist()
        left_lengths, right_lengths = (
            [decimal_pattern(length, _DECIMALS) for length in (heights - below[children]).tolist()]
            for heights, children in ((self.heights, self.left), (self.right_heights, self.right))
        )
        texts = []
        for root in roots:
            pieces: list[str] = []
            pending: list[int | str] = [root]
            while pending:
                item = pending.pop()
                if isinstance(item, str):
                    pieces.append(item)
                elif (merge := item - self.leaf_count) < 0:
                    pieces.append(names[item])
                else:
                    pending += (f":{right_lengths[merge]})", right[merge], f":{left_lengths[merge]},", left[merge], "(")
            texts.append("".join(pieces))
        return texts
