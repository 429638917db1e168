"""The order in which OPTICS lists the rows.

Equal keys are the rule, so the order depends on every move in the queue. The queue is therefore the same binary heap as
Weka's, and takes its offers in the same order. Offers that would change nothing are never made: a row's cap is its key,
so a search passes over every node whose rows all have better ones.
"""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.fitting.core_rows import visiting_order
from wekaclust.geometry.blocks import to_distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import OPERATIONS_PER_ROUND
from wekaclust.geometry.walk import CLOSED, Found, Radii, Walk, gather, pass_up
from wekaclust.jit import inline, kernel, lanes, unsigned
from wekaclust.progress import track

_UNSEEN, _LISTED = -1, -2
_DIGIT_BITS = 8
_FEW_OFFERS = 48


class _Queue(NamedTuple):
    keys: Floats  # by slot
    places: Ints  # by slot
    slots: Ints  # by place; or _UNSEEN or _LISTED


class _Offers(NamedTuple):
    found: Found
    ranks: Ints  # each place's turn in the visiting order
    turns: Ints  # two lines to sort between
    tally: Ints  # of a digit's values


class _Listing(NamedTuple):
    visits: Ints
    order: Ints
    reachabilities: Floats
    counters: Ints  # rows listed, rows queued, visits passed


def order_rows(tree: KDTree, cap: float, core_totals: Floats) -> tuple[Ints, Floats]:
    """The rows in order, and each row's reachability. `core_totals` is by place; infinity stands for undefined."""
    count, visits = len(tree.rows), visiting_order(tree)
    ranks = np.empty_like(visits)
    ranks[visits] = np.arange(count)
    queue = _Queue(np.empty(count), np.empty_like(visits), np.full(count, _UNSEEN))
    turns, tally = np.empty((2, count), dtype=np.int64), np.empty(1 << _DIGIT_BITS, dtype=np.int64)
    offers = _Offers(Found.with_room(count), ranks, turns, tally)
    listing = _Listing(visits, np.empty_like(visits), np.full(count, np.inf), np.zeros(3, dtype=np.int64))
    size = max(1, min(count, OPERATIONS_PER_ROUND // tree.operations(count)))
    steps = tree.steps(size) + 35 * size
    task = _list_rows.bind(
        steps, tree, Walk.through(tree), Radii.of(tree, cap), core_totals, queue, offers, listing, size
    )
    for _ in track(range(0, count, size), "OPTICS"):
        task()
    return tree.rows[listing.order], tree.by_row(listing.reachabilities)


@kernel
def _list_rows(
    tree: KDTree,
    walk: Walk,
    caps: Radii,
    core_totals: Floats,
    queue: _Queue,
    offers: _Offers,
    listing: _Listing,
    size: int,
) -> None:
    first, queued, passed = listing.counters[0], listing.counters[1], listing.counters[2]
    last, found = min(first + size, len(listing.order)), offers.found
    for listed in range(first, last):
        if queued:
            place, queued = queue.places[0], queued - 1
            listing.reachabilities[place] = queue.keys[0]
            _sink_last(queue, queued)
        else:
            while queue.slots[listing.visits[passed]] == _LISTED:
                passed += 1
            place = listing.visits[passed]
        listing.order[listed], queue.slots[place], caps.places[place] = place, _LISTED, CLOSED

        count = gather(tree, walk, tree.points[place], core_totals[place], caps, found, 0)
        for index in range(count):
            neighbour = unsigned(found.places[index])
            caps.places[neighbour], offers.turns[0, index] = found.reduced[index], offers.ranks[neighbour]
        found.places[count] = place
        pass_up(tree, caps, found.places[: count + 1])
        turns = offers.turns[_sort_turns(offers, count)]
        for index in range(count):
            neighbour = listing.visits[unsigned(turns[index])]
            queued = _offer(queue, queued, neighbour, to_distance(tree.axes, caps.places[unsigned(neighbour)]))
    listing.counters[0], listing.counters[1], listing.counters[2] = last, queued, passed


@inline
def _offer(queue: _Queue, queued: int, place: int, key: float) -> int:
    """Return the queue's new length."""
    slot = queue.slots[unsigned(place)]
    if slot == _UNSEEN:
        slot, queued = queued, queued + 1
    elif key >= queue.keys[unsigned(slot)]:  # a lower total can have the same root
        return queued
    while slot > 0 and key < queue.keys[unsigned((slot - 1) >> 1)]:
        parent = (slot - 1) >> 1
        _put(queue, slot, queue.places[unsigned(parent)], queue.keys[unsigned(parent)])
        slot = parent
    _put(queue, slot, place, key)
    return queued


@inline
def _sink_last(queue: _Queue, queued: int) -> None:
    """Fill the top slot with the entry that lies just past the end."""
    place, key, slot, child = queue.places[queued], queue.keys[queued], 0, 1
    while child < queued:
        if child + 1 < queued and queue.keys[child + 1] < queue.keys[child]:
            child += 1
        if queue.keys[child] >= key:
            break
        _put(queue, slot, queue.places[child], queue.keys[child])
        slot, child = child, 2 * child + 1
    _put(queue, slot, place, key)


@inline
def _put(queue: _Queue, slot: int, place: int, key: float) -> None:
    queue.places[unsigned(slot)], queue.keys[unsigned(slot)], queue.slots[unsigned(place)] = place, key, slot


@inline
def _sort_turns(offers: _Offers, count: int) -> int:
    """Sort the start of the first line, by insertion or by radix, and return the line that has the result."""
    line = shift = 0
    if count <= _FEW_OFFERS:
        _sort_by_insertion(offers.turns[line, :count])
        return line
    while len(offers.ranks) >> shift:
        _sort_by_digit(offers.turns[line, :count], offers.turns[1 - line], offers.tally, shift)
        line, shift = 1 - line, shift + _DIGIT_BITS
    return line


@inline
def _sort_by_insertion(values: Ints) -> None:
    for index in range(1, len(values)):
        value, slot = values[index], index
        while slot > 0 and values[unsigned(slot - 1)] > value:
            values[unsigned(slot)] = values[unsigned(slot - 1)]
            slot -= 1
        values[unsigned(slot)] = value


@inline
def _sort_by_digit(values: Ints, result: Ints, tally: Ints, shift: int) -> None:
    mask, start = len(tally) - 1, 0
    for digit in lanes(len(tally)):
        tally[digit] = 0
    for index in range(len(values)):
        tally[unsigned(values[index] >> shift & mask)] += 1
    for digit in range(len(tally)):
        tally[digit], start = start, start + tally[digit]
    for index in range(len(values)):
        bucket = unsigned(values[index] >> shift & mask)
        result[unsigned(tally[bucket])] = values[index]
        tally[bucket] += 1
