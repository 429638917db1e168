"""A hierarchy as parallel arrays: cutting it, and writing it in Newick's notation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.numbers import decimal_pattern
from wekaclust.geometry.union_find import find

_NEWICK_DECIMALS = 5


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
        parents: Any = list(range(leaf_count))  # for union-find; Python indexes a list faster than an array
        top_nodes = list(range(leaf_count))  # of each cluster, under its lowest row
        left = []
        right = []
        for merge, (one, other) in enumerate(pairs):
            low = find(parents, one)
            high = find(parents, other)
            if high < low:
                low, high = high, low
            left.append(top_nodes[low])
            right.append(top_nodes[high])
            parents[high] = low
            top_nodes[low] = leaf_count + merge
        if right_heights is None:
            right_heights = heights
        return cls(leaf_count, np.array(left, dtype=np.int64), np.array(right, dtype=np.int64), heights, right_heights)

    def with_heights(self, heights: Floats) -> "Dendrogram":
        return self._replace(heights=heights, right_heights=heights)

    def cut(self, clusters: int) -> "Dendrogram":
        """The merges that leave so many clusters. By order, not by height: a later merge may be lower."""
        kept = slice(max(0, self.leaf_count - clusters))
        return Dendrogram(
            self.leaf_count, self.left[kept], self.right[kept], self.heights[kept], self.right_heights[kept]
        )

    def children(self) -> list[tuple[int, int]]:
        """The left and the right node of each merge."""
        return list(zip(self.left.tolist(), self.right.tolist(), strict=True))

    def sizes(self) -> list[int]:
        """The number of rows under each node."""
        sizes = [1] * self.leaf_count
        for left, right in self.children():
            sizes.append(sizes[left] + sizes[right])
        return sizes

    def lowest_rows(self) -> Ints:
        """The lowest row under each node."""
        lowest = list(range(self.leaf_count))
        for child in self.left.tolist():
            lowest.append(lowest[child])
        return np.array(lowest, dtype=np.int64)

    def roots(self) -> Ints:
        """Each cluster's top node. Clusters are numbered in the order of their lowest rows."""
        is_root = np.ones(self.leaf_count + len(self.left), dtype=bool)
        is_root[self.left] = False
        is_root[self.right] = False
        roots = np.flatnonzero(is_root)
        return roots[self.lowest_rows()[roots].argsort()]

    def labels(self) -> Ints:
        """Each row's cluster."""
        left = self.left.tolist()
        right = self.right.tolist()
        labels = [0] * (self.leaf_count + len(left))
        for number, root in enumerate(self.roots().tolist()):
            labels[root] = number
        for merge in reversed(range(len(left))):
            label = labels[self.leaf_count + merge]
            labels[left[merge]] = label
            labels[right[merge]] = label
        return np.array(labels[: self.leaf_count], dtype=np.int64)

    def merge_list(self) -> list[dict[str, float]]:
        """The merges as JSON shows them."""
        merges = zip(self.left.tolist(), self.right.tolist(), self.heights.tolist(), strict=True)
        return [{"left": left, "right": right, "height": height} for left, right, height in merges]

    def newick(self, roots: Sequence[int], names: Sequence[str], heights_as_lengths: bool = False) -> list[str]:
        """The text of the tree under each of these nodes, as Weka writes it: unquoted, and with no semicolon.

        A branch's length is the difference between the heights at its ends or, with `heights_as_lengths`, the
        height at its top.
        """
        bases = np.zeros(self.leaf_count + len(self.left))
        if not heights_as_lengths:
            bases[self.leaf_count :] = self.heights
        left_lengths = _length_texts(self.heights - bases[self.left])
        right_lengths = _length_texts(self.right_heights - bases[self.right])
        children = self.children()

        def text_under(root: int) -> str:
            pieces = []
            pending: list[int | str] = [root]  # a stack, since a tree may be too deep for recursion
            while pending:
                item = pending.pop()
                if isinstance(item, str):
                    pieces.append(item)
                elif item < self.leaf_count:
                    pieces.append(names[item])
                else:
                    merge = item - self.leaf_count
                    left, right = children[merge]
                    pieces.append("(")
                    pending += [f":{right_lengths[merge]})", right, f":{left_lengths[merge]},", left]
            return "".join(pieces)

        return [text_under(root) for root in roots]


def _length_texts(lengths: Floats) -> list[str]:
    return [decimal_pattern(length, _NEWICK_DECIMALS) for length in lengths.tolist()]
