"""Disjoint sets, as an array in which each element names another of its set, and a set's root names itself."""

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.jit import inline, kernel


def lowest_linked(count: int, first: Ints, second: Ints) -> Ints:
    """For each of so many things, the lowest that a chain of these links leads to."""
    leaders = np.arange(count)
    _link.run(3 * len(first) + 2 * count, np.ascontiguousarray(first), np.ascontiguousarray(second), leaders)
    return leaders


@kernel
def _link(first: Ints, second: Ints, leaders: Ints) -> None:
    for link in range(len(first)):
        one, other = find(leaders, first[link]), find(leaders, second[link])
        leaders[max(one, other)] = min(one, other)
    for each in range(len(leaders)):
        leaders[each] = leaders[leaders[each]]


@inline
def find(leaders: Ints, each: int) -> int:
    while leaders[each] != each:
        leaders[each] = leaders[leaders[each]]
        each = leaders[each]
    return each
