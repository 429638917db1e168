"""The order in which OPTICS lists the rows.

A listed row *offers* each neighbour a reachability, and the best offer so far is that neighbour's key in a queue. Equal
keys are common, so the order depends on every move in the queue. It is therefore the same binary heap as Weka's, and
takes its offers in the same order. Offers that would change nothing are never made: a row's radius shrinks to its key,
so a search passes over every node whose rows all have better keys.
"""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.fitting.core_rows import visiting_order
from wekaclust.geometry.blocks import to_distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.walk import CLOSED, Found, Radii, Walk, gather, pass_up
from wekaclust.jit import inline, kernel, lanes, unsigned
from wekaclust.progress import track
from wekaclust.work import call_size

_UNSEEN = -1
_LISTED = -2
_DIGIT_BITS = 8
_FEW_OFFERS = 48  # up to so many, insertion sorts faster than radix


class _Queue(NamedTuple):
    """A binary heap of places, with the least key on top."""

    keys: Floats  # by slot
    places: Ints  # by slot
    slots: Ints  # by place; or _UNSEEN or _LISTED


class _Offers(NamedTuple):
    """Scratch space to put one row's neighbours into visiting order."""

    found: Found
    ranks: Ints  # each place's turn in the visiting order
    turns: Ints  # two lines to sort between
    tally: Ints  # how often each value of a digit occurs


class _Listing(NamedTuple):
    visits: Ints  # the places, in visiting order
    order: Ints  # the places listed so far
    reachabilities: Floats  # by place
    counters: Ints  # rows listed, rows queued, visits passed


def order_rows(tree: KDTree, radius: float, reduced_core: Floats) -> tuple[Ints, Floats]:
    """The rows in order, and each row's reachability, with infinity for undefined.

    The radius and the core distances are reduced, and the core distances are by place.
    """
    count = len(tree.rows)
    visits = visiting_order(tree)
    ranks = np.empty_like(visits)
    ranks[visits] = np.arange(count)
    queue = _Queue(keys=np.empty(count), places=np.empty_like(visits), slots=np.full(count, _UNSEEN))
    offers = _Offers(
        found=Found.with_room(count),
        ranks=ranks,
        turns=np.empty((2, count), dtype=np.int64),
        tally=np.empty(1 << _DIGIT_BITS, dtype=np.int64),
    )
    listing = _Listing(
        visits=visits,
        order=np.empty_like(visits),
        reachabilities=np.full(count, np.inf),
        counters=np.zeros(3, dtype=np.int64),
    )
    radii = Radii.of(tree, radius)
    size = min(count, call_size(tree.operations(count)))
    steps = tree.steps(size) + 35 * size
    task = _list_rows.bind(steps, tree, Walk.through(tree), radii, reduced_core, queue, offers, listing, size)
    for _ in track(range(0, count, size), "OPTICS"):
        task()
    return tree.rows[listing.order], tree.by_row(listing.reachabilities)


@kernel
def _list_rows(
    tree: KDTree,
    walk: Walk,
    radii: Radii,
    reduced_core: Floats,
    queue: _Queue,
    offers: _Offers,
    listing: _Listing,
    size: int,
) -> None:
    """List the next `size` rows: the top of the queue or, when that is empty, the next row not yet listed."""
    first = listing.counters[0]
    queued = listing.counters[1]
    passed = listing.counters[2]
    last = min(first + size, len(listing.order))
    found = offers.found
    for listed in range(first, last):
        if queued:
            place = queue.places[0]
            queued -= 1
            listing.reachabilities[place] = queue.keys[0]
            _sink_last(queue, queued)
        else:
            while queue.slots[listing.visits[passed]] == _LISTED:
                passed += 1
            place = listing.visits[passed]
        listing.order[listed] = place
        queue.slots[place] = _LISTED
        radii.places[place] = CLOSED

        count = gather(tree, walk, tree.points[place], reduced_core[place], radii, found, 0)
        for index in range(count):
            neighbour = unsigned(found.places[index])
            radii.places[neighbour] = found.reduced[index]
            offers.turns[0, index] = offers.ranks[neighbour]
        found.places[count] = place
        pass_up(tree, radii, found.places[: count + 1])
        turns = offers.turns[_sort_turns(offers, count)]
        for index in range(count):
            neighbour = listing.visits[unsigned(turns[index])]
            reachability = to_distance(tree.axes, radii.places[unsigned(neighbour)])
            queued = _offer(queue, queued, neighbour, reachability)
    listing.counters[0] = last
    listing.counters[1] = queued
    listing.counters[2] = passed


@inline
def _offer(queue: _Queue, queued: int, place: int, key: float) -> int:
    """Queue a place or lower its key, and return the queue's new length."""
    slot = queue.slots[unsigned(place)]
    if slot == _UNSEEN:
        slot = queued
        queued += 1
    elif key >= queue.keys[unsigned(slot)]:  # a lower reduced distance can have the same root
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
    place = queue.places[queued]
    key = queue.keys[queued]
    slot = 0
    child = 1
    while child < queued:
        if child + 1 < queued and queue.keys[child + 1] < queue.keys[child]:
            child += 1
        if queue.keys[child] >= key:
            break
        _put(queue, slot, queue.places[child], queue.keys[child])
        slot = child
        child = 2 * child + 1
    _put(queue, slot, place, key)


@inline
def _put(queue: _Queue, slot: int, place: int, key: float) -> None:
    queue.places[unsigned(slot)] = place
    queue.keys[unsigned(slot)] = key
    queue.slots[unsigned(place)] = slot


@inline
def _sort_turns(offers: _Offers, count: int) -> int:
    """Sort the start of the first line, by insertion or by radix, and return the line that has the result."""
    line = 0
    shift = 0
    if count <= _FEW_OFFERS:
        _sort_by_insertion(offers.turns[line, :count])
        return line
    while len(offers.ranks) >> shift:
        _sort_by_digit(offers.turns[line, :count], offers.turns[1 - line], offers.tally, shift)
        line = 1 - line
        shift += _DIGIT_BITS
    return line


@inline
def _sort_by_insertion(values: Ints) -> None:
    for index in range(1, len(values)):
        value = values[index]
        slot = index
        while slot > 0 and values[unsigned(slot - 1)] > value:
            values[unsigned(slot)] = values[unsigned(slot - 1)]
            slot -= 1
        values[unsigned(slot)] = value


@inline
def _sort_by_digit(values: Ints, result: Ints, tally: Ints, shift: int) -> None:
    """One stable pass of a radix sort, on the digit that starts at bit `shift`."""
    mask = len(tally) - 1
    start = 0
    for digit in lanes(len(tally)):
        tally[digit] = 0
    for index in range(len(values)):
        tally[unsigned(values[index] >> shift & mask)] += 1
    for digit in range(len(tally)):
        occurrences = tally[digit]
        tally[digit] = start
        start += occurrences
    for index in range(len(values)):
        bucket = unsigned(values[index] >> shift & mask)
        result[unsigned(tally[bucket])] = values[index]
        tally[bucket] += 1
