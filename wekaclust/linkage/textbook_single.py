"""The single link from a spanning tree, with ties going to the lowest rows, in memory that grows with the rows."""

import heapq
from collections.abc import Iterator

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.geometry.spanning import spanning_tree
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.progress import track

_CELLS_PER_CALL = 1 << 20


def single_by_spanning(space: Space, data: Dataset) -> Dendrogram:
    """The spanning tree says which clusters become one at each height. Only their order is left to find."""
    edges, lengths = spanning_tree(space, data)
    tree = Dendrogram.from_pairs(len(data), edges.tolist(), lengths)
    if np.diff(lengths).all():
        return tree
    lowest, members, pairs = tree.lowest_rows().tolist(), _members(tree), []
    for height, first, nodes in track(sorted(_unions(tree, lowest)), "Ordering ties"):
        parts = [members[node] for node in nodes]
        order = _joining_order(space, data, parts, height) if len(parts) > 2 else [1]
        pairs += [(first, parts[place].item(0)) for place in order]
    return Dendrogram.from_pairs(len(data), pairs, lengths)


def _members(tree: Dendrogram) -> list[Ints]:
    """Each node's rows, the lowest first, as views of one array."""
    members = [np.empty(tree.leaf_count, dtype=np.int64)] * (2 * tree.leaf_count - 1)
    sizes = tree.sizes()
    for merge in reversed(range(len(tree.left))):
        left, right, rows = tree.left.item(merge), tree.right.item(merge), members[tree.leaf_count + merge]
        members[left], members[right] = rows[: sizes[left]], rows[sizes[left] :]
    for row in range(tree.leaf_count):
        members[row][0] = row
    return members


def _unions(tree: Dendrogram, lowest: list[int]) -> Iterator[tuple[float, int, list[int]]]:
    """Merges of one height that build on each other, as one: the height, the lowest row, and the nodes in order."""
    heights, parts = [-1.0] * tree.leaf_count + tree.heights.tolist(), dict[int, list[int]]()
    for node, children in enumerate(zip(tree.left.tolist(), tree.right.tolist(), strict=True), tree.leaf_count):
        sides = (parts.pop(child) if heights[child] == heights[node] else [child] for child in children)
        few, parts[node] = sorted(sides, key=len)
        parts[node] += few
    return ((heights[node], lowest[node], sorted(nodes, key=lowest.__getitem__)) for node, nodes in parts.items())


def _joining_order(space: Space, data: Dataset, parts: list[Ints], height: float) -> Iterator[int]:
    """The first part takes in the others, always the lowest of those that it has come to touch."""
    rows, owners = np.concatenate(parts[1:]), np.repeat(np.arange(1, len(parts)), list(map(len, parts[1:])))
    touched, is_apart, newest = list[int](), np.ones(len(parts), dtype=bool), 0
    for _ in parts[1:]:
        if len(rows):
            is_near, batch = np.zeros(len(rows), dtype=bool), 1 + _CELLS_PER_CALL // len(rows)
            for start in range(0, len(parts[newest]), batch):
                totals = space.reduced_distances(data.values[parts[newest][start : start + batch]], data, rows)
                is_near |= space.to_distances(totals.min(axis=0)) <= height
            for place in set(owners[is_near].tolist()):
                heapq.heappush(touched, place)
                is_apart[place] = False
            rows, owners = rows[is_apart[owners]], owners[is_apart[owners]]
        yield (newest := heapq.heappop(touched))
