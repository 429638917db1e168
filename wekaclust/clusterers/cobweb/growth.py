"""Growing a Cobweb tree row by row.

Weka builds every merged node that it considers from all its rows, which makes it quadratic. Here two tallies are
pooled into an upper bound on the merge's utility, and the rows are read only when that bound would win.
"""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.cobweb.nodes import (
    ROOT,
    Nodes,
    discard,
    has_room,
    list_row,
    list_rows,
    new_node,
    prune,
    read_children,
    set_children,
)
from wekaclust.clusterers.cobweb.utility import (
    NONE,
    Layout,
    Rows,
    Trial,
    copy_tally,
    count_row,
    flatter,
    pool_tallies,
    set_new_leaf,
    set_parent,
    term,
    try_hosts,
)
from wekaclust.jit import Task, inline, kernel, prefetch
from wekaclust.progress import track

_NEW_LEAF, _HOST, _MERGE, _SPLIT = range(4)
_ROWS_DONE, _STOP, _NODE, _MERGES, _SPLITS = range(5)
_CELLS_PER_CALL = 1 << 14
_ROWS_AHEAD = 8


class Grown(NamedTuple):
    nodes: Nodes
    merges: int
    splits: int


class _Growth(NamedTuple):
    layout: Layout
    rows: Rows
    cutoff: float
    may_pool: bool  # sums of other weights than 1 depend on their order
    trial: Trial
    merged: Floats  # scratch: a merged node's tally with the row, without it, and without it in a split
    lines: Ints  # scratch: a node's children, and what they would be after a split
    counters: Ints


def grow(layout: Layout, rows: Rows, order: Ints, cutoff: float) -> Grown:
    nodes, counters = Nodes.empty_root(layout.width).with_room(), np.zeros(5, dtype=np.int64)
    may_pool = bool((rows.weights == 1).all())

    def bound() -> Task:
        trial, lines = Trial.of(layout, len(nodes.sizes)), np.zeros((2, len(nodes.sizes)), dtype=np.int64)
        growth = _Growth(layout, rows, float(cutoff), may_pool, trial, np.zeros((3, layout.width)), lines, counters)
        return _insert_rows.bind(80 * layout.width * int(len(order) - counters[_ROWS_DONE]), growth, nodes, order)

    insert, step = bound(), max(1, _CELLS_PER_CALL // layout.width)
    for start in track(range(0, len(order), step), "Cobweb"):
        counters[_STOP] = min(start + step, len(order))
        while insert():
            nodes = nodes.with_room()
            insert = bound()
    return Grown(nodes, int(counters[_MERGES]), int(counters[_SPLITS]))


@kernel
def _insert_rows(growth: _Growth, nodes: Nodes, order: Ints) -> int:
    """Returns 1 if it ran out of room, and can then be called again to carry on."""
    layout, trial, counters = growth.layout, growth.trial, growth.counters
    while counters[_ROWS_DONE] < counters[_STOP]:
        if not has_room(nodes):
            return 1
        row, node = order[counters[_ROWS_DONE]], counters[_NODE]
        values, weight = growth.rows.values[row], growth.rows.weights[row]
        set_new_leaf(layout, trial, values, weight)
        count_row(layout, nodes.tallies[node], values, weight)
        set_parent(layout, trial, nodes.tallies[node])
        leaf_term = term(layout, trial, trial.new_leaf)
        if nodes.first_children[node] == NONE:
            following = _step_at_leaf(growth, nodes, node, row, leaf_term)
        else:
            following = _step_at_inner_node(growth, nodes, node, row, leaf_term)
        if following == node:
            count_row(layout, nodes.tallies[node], values, -weight)
        else:
            count_row(layout, nodes.built[node], values, weight)
            list_row(nodes, node, row)
        counters[_NODE] = ROOT if following == NONE else following
        counters[_ROWS_DONE] += following == NONE
    return 0


@inline
def _step_at_leaf(growth: _Growth, nodes: Nodes, node: int, row: int, leaf_term: float) -> int:
    utility = (term(growth.layout, growth.trial, nodes.built[node]) + leaf_term) / 2
    if nodes.sizes[node] and not utility < growth.cutoff:
        older = new_node(nodes, nodes.built[node], nodes.sizes[node])
        list_rows(nodes, older, nodes.starts[node], nodes.sizes[node])
        nodes.first_children[node], nodes.next_siblings[older] = older, _new_leaf(growth, nodes, row)
    return NONE


@inline
def _step_at_inner_node(growth: _Growth, nodes: Nodes, node: int, row: int, leaf_term: float) -> int:
    """Returns the node that the row enters next, which after a split is the same one."""
    line, split_line = growth.lines[0], growth.lines[1]
    count = read_children(nodes, node, line, 0)
    choice, utility, best = _best_option(growth, nodes, line[:count], row, leaf_term, False, -math.inf)
    if nodes.first_children[best] != NONE:
        split_count = 0
        for child in line[:count]:
            split_line[split_count] = child
            split_count += child != best
        split_count = read_children(nodes, best, split_line, split_count)
        split_utility = _best_option(growth, nodes, split_line[:split_count], row, leaf_term, True, utility)[1]
        if split_utility > utility:
            choice, utility = _SPLIT, split_utility
    growth.counters[_MERGES] += choice == _MERGE
    growth.counters[_SPLITS] += choice == _SPLIT
    if utility < growth.cutoff:
        prune(nodes, node, line)
        return NONE
    following = best
    if choice == _NEW_LEAF:
        line[count] = _new_leaf(growth, nodes, row)
        count, following = count + 1, NONE
    elif choice == _MERGE:
        following = _merge(growth, nodes, line[count - 2 : count], row)
        count -= 1
        line[count - 1] = following
    elif choice == _SPLIT:
        discard(nodes, best)
        line, count, following = split_line, split_count, node
    set_children(nodes, node, line[:count])
    return following


@inline
def _best_option(
    growth: _Growth, nodes: Nodes, children: Ints, row: int, leaf_term: float, is_split: bool, to_beat: float
) -> tuple[int, float, int]:
    """A new leaf, a host or a merge; its utility; and the best host. Trying a merge moves its pair to the end.

    A merge that cannot exceed `to_beat` may be passed over.
    """
    values, weight = growth.rows.values[row], growth.rows.weights[row]
    first, second, hosted, before, after = try_hosts(
        growth.layout, growth.trial, nodes.tallies, children, values, weight
    )
    best, runner_up = children[first], children[second]
    choice, utility = _NEW_LEAF, ((before if is_split else after) + leaf_term) / (len(children) + 1)
    if hosted > utility:
        choice, utility = _HOST, hosted
    if first == second:
        return choice, utility, best
    others, total = 0, 0.0
    for place in range(len(children)):
        if place != first and place != second:
            children[others] = children[place]
            others, total = others + 1, total + growth.trial.terms[place]
    children[others], children[others + 1] = best, runner_up
    layout, tried, built = growth.layout, growth.merged[0], growth.merged[2 if is_split else 1]
    if growth.may_pool:
        copy_tally(nodes.built[best], tried)
        pool_tallies(layout, tried, nodes.built[runner_up])
        count_row(layout, tried, values, weight)
        flatter(layout, tried)
        if (total + term(layout, growth.trial, tried)) / (others + 1) <= max(utility, to_beat):
            return choice, utility, best
    copy_tally(nodes.built[best], built)
    members = nodes.members[nodes.starts[runner_up] :][: nodes.sizes[runner_up]]
    for place in range(len(members)):
        prefetch(growth.rows.values, members[min(place + _ROWS_AHEAD, len(members) - 1)])
        count_row(layout, built, growth.rows.values[members[place]], growth.rows.weights[members[place]])
    copy_tally(built, tried)
    count_row(layout, tried, values, weight)
    merged = (total + term(layout, growth.trial, tried)) / (others + 1)
    return (_MERGE, merged, best) if merged > utility else (choice, utility, best)


@inline
def _merge(growth: _Growth, nodes: Nodes, pair: Ints, row: int) -> int:
    node = new_node(nodes, growth.merged[1], nodes.sizes[pair[0]] + nodes.sizes[pair[1]])
    for sign in (1.0, -1.0):  # for the rounding error that its trial left
        count_row(growth.layout, nodes.tallies[node], growth.rows.values[row], sign * growth.rows.weights[row])
    for child in pair:
        list_rows(nodes, node, nodes.starts[child], nodes.sizes[child])
    set_children(nodes, node, pair)
    return node


@inline
def _new_leaf(growth: _Growth, nodes: Nodes, row: int) -> int:
    node = new_node(nodes, growth.trial.new_leaf, 1)
    list_row(nodes, node, row)
    return node
