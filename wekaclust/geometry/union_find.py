"""Disjoint sets, as an array in which each element names another of its set, and a set's root names itself."""

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.jit import inline, kernel


def lowest_linked(count: int, first: Ints, second: Ints) -> Ints:
    """For each of `count` elements, the lowest in its set once every `first[i]` is linked to `second[i]`."""
    parents = np.arange(count)
    _link.run(3 * len(first) + 2 * count, np.ascontiguousarray(first), np.ascontiguousarray(second), parents)
    return parents


@kernel
def _link(first: Ints, second: Ints, parents: Ints) -> None:
    for link in range(len(first)):
        one = find(parents, first[link])
        other = find(parents, second[link])
        parents[max(one, other)] = min(one, other)
    for each in range(len(parents)):
        parents[each] = parents[parents[each]]


@inline
def find(parents: Ints, each: int) -> int:
    """The root of an element's set. Halving the path on the way keeps later searches short."""
    while parents[each] != each:
        parents[each] = parents[parents[each]]
        each = parents[each]
    return each
