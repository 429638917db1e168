"""The single link's equal merges with the lowest rows first, in memory that grows only with the number of rows."""

import heapq
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.progress import track
from wekaclust.work import buffer_rows, spans


class _Union(NamedTuple):
    """Clusters that become one by merges of one height. Unions are made in the order of their first two fields."""

    height: float
    lowest_row: int
    nodes: list[int]  # in the order of their lowest rows


def merges_by_row(space: Space, data: Dataset, edges: Ints, lengths: Floats) -> list[tuple[int, int]]:
    """As many merges as there are edges, which are all those of a spanning tree up to some length, shortest first."""
    tree = Dendrogram.from_pairs(len(data), edges.tolist(), lengths)
    members = _members(tree)
    pairs = []
    for union in track(sorted(_unions(tree)), "Ordering ties"):
        parts = [members[node] for node in union.nodes]
        for part in _joining_order(space, data, parts, union.height):
            pairs.append((union.lowest_row, parts[part].item(0)))
    return pairs


def _members(tree: Dendrogram) -> list[Ints]:
    """Each node's rows, as views of one array that lists the leaves from left to right."""
    sizes = tree.sizes()
    starts = [0] * len(sizes)
    next_start = 0
    for root in tree.roots().tolist():
        starts[root] = next_start
        next_start += sizes[root]
    children = tree.children()
    for merge in reversed(range(len(children))):
        left, right = children[merge]
        starts[left] = starts[tree.leaf_count + merge]
        starts[right] = starts[left] + sizes[left]
    rows = np.argsort(starts[: tree.leaf_count])
    return [rows[start : start + size] for start, size in zip(starts, sizes, strict=True)]


def _unions(tree: Dendrogram) -> list[_Union]:
    """Merges of one height that build on each other make one union."""
    heights = [-1.0] * tree.leaf_count + tree.heights.tolist()
    parts_under: dict[int, list[int]] = {}

    def take_parts(child: int, height: float) -> list[int]:
        return parts_under.pop(child) if heights[child] == height else [child]

    for node, (left, right) in enumerate(tree.children(), tree.leaf_count):
        longer = take_parts(left, heights[node])
        shorter = take_parts(right, heights[node])
        if len(longer) < len(shorter):  # copying the longer list each time would take quadratic time
            longer, shorter = shorter, longer
        longer.extend(shorter)
        parts_under[node] = longer

    lowest = tree.lowest_rows().tolist()
    unions = []
    for node, parts in parts_under.items():
        parts.sort(key=lowest.__getitem__)
        unions.append(_Union(heights[node], lowest[node], parts))
    return unions


def _joining_order(space: Space, data: Dataset, parts: list[Ints], height: float) -> list[int]:
    """The order in which part 0 takes in the others: always the lowest of those that have come within the height."""
    if len(parts) == 2:
        return [1]
    far_rows = np.concatenate(parts[1:])  # of the parts that are not yet within reach
    far_parts = np.repeat(np.arange(1, len(parts)), [len(part) for part in parts[1:]])
    is_far = np.ones(len(parts), dtype=bool)
    within_reach: list[int] = []  # a heap
    order = []
    newest = 0
    for _ in range(len(parts) - 1):
        if len(far_rows):
            is_near = _is_near(space, data, parts[newest], far_rows, height)
            for part in set(far_parts[is_near].tolist()):
                heapq.heappush(within_reach, part)
                is_far[part] = False
            stays_far = is_far[far_parts]
            far_rows = far_rows[stays_far]
            far_parts = far_parts[stays_far]
        newest = heapq.heappop(within_reach)
        order.append(newest)
    return order


def _is_near(space: Space, data: Dataset, sources: Ints, rows: Ints, height: float) -> Bools:
    """For each of the rows, whether it is within the height of any source."""
    is_near = np.zeros(len(rows), dtype=bool)
    for span in spans(len(sources), buffer_rows(len(rows))):
        reduced = space.reduced_distances(data.values[sources[span]], data, rows)
        is_near |= space.to_distances(reduced.min(axis=0)) <= height
    return is_near
