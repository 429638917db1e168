"""Growing a Cobweb tree row by row.

At each node on its way down, a row takes the option of the highest category utility: a new leaf, the best child as its
host, a merge of the two best children, or a split of the best child into its own children.

Weka builds every merged node that it considers from all its rows, which makes it quadratic. Here two tallies are
pooled into an upper bound on the merge's utility, and the rows are read only when that bound would win.
"""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.cobweb.nodes import (
    NO_NODE,
    ROOT,
    GrowingTree,
    append_row,
    append_rows,
    discard,
    has_room,
    new_node,
    prune,
    read_children,
    set_children,
)
from wekaclust.clusterers.cobweb.utility import (
    TallyLayout,
    UtilityScratch,
    WeightedRows,
    copy_tally,
    count_row,
    pool_tallies,
    set_new_leaf,
    set_parent,
    try_hosts,
    understate_variances,
    utility_term,
)
from wekaclust.jit import Task, inline, kernel, prefetch
from wekaclust.work import calls

# A row's options at a node.
_NEW_LEAF, _HOST, _MERGE, _SPLIT = range(4)
# The places in `_Growth.counters`. _NODE is the node that the current row has reached.
_ROWS_DONE, _STOP, _NODE, _MERGES, _SPLITS = range(5)

# The cost of inserting a row, for each cell of a tally. It allows for a large tree, whose merges read many rows.
_OPERATIONS_PER_CELL = 1 << 16
_PREFETCH_DISTANCE = 8  # in rows


class Grown(NamedTuple):
    tree: GrowingTree
    merges: int
    splits: int


class _Growth(NamedTuple):
    """All that the kernel needs beside the tree."""

    layout: TallyLayout
    rows: WeightedRows
    cutoff: float
    may_pool: bool  # only if every weight is 1, since sums of other weights depend on their order
    counters: Ints
    # The rest is scratch space.
    scratch: UtilityScratch
    children: Ints  # of the current node
    split_children: Ints  # what they would be after a split
    merged: Floats  # the tally of the two best children together
    split_merged: Floats  # the same among the children after a split
    merged_with_row: Floats


def grow(layout: TallyLayout, rows: WeightedRows, order: Ints, cutoff: float) -> Grown:
    """Insert the rows in this order into an empty tree."""
    counters = np.zeros(5, dtype=np.int64)
    may_pool = bool((rows.weights == 1).all())

    def insertion_into(tree: GrowingTree) -> Task:
        node_count = len(tree.sizes)
        growth = _Growth(
            layout=layout,
            rows=rows,
            cutoff=float(cutoff),
            may_pool=may_pool,
            counters=counters,
            scratch=UtilityScratch.of(layout, node_count),
            children=np.zeros(node_count, dtype=np.int64),
            split_children=np.zeros(node_count, dtype=np.int64),
            merged=np.zeros(layout.width),
            split_merged=np.zeros(layout.width),
            merged_with_row=np.zeros(layout.width),
        )
        rows_left = len(order) - int(counters[_ROWS_DONE])
        return _insert_rows.bind(80 * layout.width * rows_left, growth, tree, order)

    tree = GrowingTree.empty_root(layout.width).with_room()
    insert = insertion_into(tree)
    for span in calls(len(order), _OPERATIONS_PER_CELL * layout.width, "Cobweb"):
        counters[_STOP] = span.stop
        while insert():  # it ran out of room
            tree = tree.with_room()
            insert = insertion_into(tree)
    return Grown(tree, int(counters[_MERGES]), int(counters[_SPLITS]))


@kernel
def _insert_rows(growth: _Growth, tree: GrowingTree, order: Ints) -> int:
    """Each turn of the loop takes one row through one node.

    Returns 1 if the tree ran out of room. Called again with a larger one, it carries on from the same node.
    """
    layout = growth.layout
    scratch = growth.scratch
    counters = growth.counters
    while counters[_ROWS_DONE] < counters[_STOP]:
        if not has_room(tree):
            return 1
        row = order[counters[_ROWS_DONE]]
        node = counters[_NODE]
        values = growth.rows.values[row]
        weight = growth.rows.weights[row]
        set_new_leaf(layout, scratch, values, weight)
        count_row(layout, tree.tallies[node], values, weight)
        set_parent(layout, scratch, tree.tallies[node])
        leaf_term = utility_term(layout, scratch, scratch.new_leaf)
        if tree.first_children[node] == NO_NODE:
            _step_at_leaf(growth, tree, node, row, leaf_term)
            next_node = NO_NODE
        else:
            next_node = _step_at_inner_node(growth, tree, node, row, leaf_term)
        if next_node == node:  # after a split the row enters this node again, and is counted then
            count_row(layout, tree.tallies[node], values, -weight)
        else:
            count_row(layout, tree.clean_tallies[node], values, weight)
            append_row(tree, node, row)
        if next_node == NO_NODE:
            counters[_ROWS_DONE] += 1
            counters[_NODE] = ROOT
        else:
            counters[_NODE] = next_node
    return 0


@inline
def _step_at_leaf(growth: _Growth, tree: GrowingTree, node: int, row: int, leaf_term: float) -> None:
    """If the utility reaches the cutoff, the leaf gets two children: one for its rows so far, and one for the new."""
    older_term = utility_term(growth.layout, growth.scratch, tree.clean_tallies[node])
    utility = (older_term + leaf_term) / 2
    if tree.sizes[node] == 0 or utility < growth.cutoff:
        return
    older = new_node(tree, tree.clean_tallies[node], tree.sizes[node])
    append_rows(tree, older, tree.starts[node], tree.sizes[node])
    newer = _new_leaf(growth, tree, row)
    tree.first_children[node] = older
    tree.next_siblings[older] = newer


@inline
def _step_at_inner_node(growth: _Growth, tree: GrowingTree, node: int, row: int, leaf_term: float) -> int:
    """Returns the node that the row enters next, which after a split is the same one, or NO_NODE if it stops."""
    children = growth.children
    count = read_children(tree, node, children, 0)
    choice, utility, best = _best_option(growth, tree, children[:count], row, leaf_term, False, -math.inf)
    split_count = 0
    if tree.first_children[best] != NO_NODE:
        split_count = _list_split_children(tree, children[:count], best, growth.split_children)
        split_children = growth.split_children[:split_count]
        _, split_utility, _ = _best_option(growth, tree, split_children, row, leaf_term, True, utility)
        if split_utility > utility:
            choice = _SPLIT
            utility = split_utility
    # As in Weka, a merge or a split is counted even if the cutoff then prunes the node.
    if choice == _MERGE:
        growth.counters[_MERGES] += 1
    elif choice == _SPLIT:
        growth.counters[_SPLITS] += 1
    if utility < growth.cutoff:
        prune(tree, node, children)
        return NO_NODE
    if choice == _NEW_LEAF:
        children[count] = _new_leaf(growth, tree, row)
        set_children(tree, node, children[: count + 1])
        return NO_NODE
    if choice == _MERGE:
        merged = _merge(growth, tree, children[count - 2 : count], row)
        children[count - 2] = merged
        set_children(tree, node, children[: count - 1])
        return merged
    if choice == _SPLIT:
        discard(tree, best)
        set_children(tree, node, growth.split_children[:split_count])
        return node
    set_children(tree, node, children[:count])  # trying a merge may have reordered them
    return best


@inline
def _list_split_children(tree: GrowingTree, children: Ints, split: int, target: Ints) -> int:
    """Write the children but for `split`, and then its own. Returns how many that makes."""
    count = 0
    for child in children:
        if child != split:
            target[count] = child
            count += 1
    return read_children(tree, split, target, count)


@inline
def _best_option(
    growth: _Growth, tree: GrowingTree, children: Ints, row: int, leaf_term: float, is_split: bool, to_beat: float
) -> tuple[int, float, int]:
    """The best of a new leaf, a host and a merge; its utility; and the best host.

    As in Weka, trying a merge moves its pair to the end of `children`. A merge that cannot exceed `to_beat` may be
    passed over.
    """
    layout = growth.layout
    scratch = growth.scratch
    values = growth.rows.values[row]
    weight = growth.rows.weights[row]
    first, second, host_utility, sum_before, sum_after = try_hosts(
        layout, scratch, tree.tallies, children, values, weight
    )
    best = children[first]
    runner_up = children[second]

    # Weka tries the new leaf before the hosts in a split, and otherwise after them. The rounding differs.
    sum_of_terms = sum_before if is_split else sum_after
    choice = _NEW_LEAF
    utility = (sum_of_terms + leaf_term) / (len(children) + 1)
    if host_utility > utility:
        choice = _HOST
        utility = host_utility
    if first == second:
        return choice, utility, best

    other_count = 0
    other_terms = 0.0
    for place in range(len(children)):
        if place != first and place != second:
            children[other_count] = children[place]
            other_count += 1
            other_terms += scratch.terms[place]
    children[other_count] = best
    children[other_count + 1] = runner_up

    if growth.may_pool:
        bound = (other_terms + _merged_term_bound(growth, tree, best, runner_up, row)) / (other_count + 1)
        if bound <= max(utility, to_beat):
            return choice, utility, best
    merged = growth.split_merged if is_split else growth.merged
    merge_utility = (other_terms + _merged_term(growth, tree, best, runner_up, row, merged)) / (other_count + 1)
    if merge_utility > utility:
        return _MERGE, merge_utility, best
    return choice, utility, best


@inline
def _merged_term_bound(growth: _Growth, tree: GrowingTree, best: int, runner_up: int, row: int) -> float:
    """At least what `_merged_term` would return, without reading the nodes' rows."""
    tally = growth.merged_with_row
    copy_tally(tree.clean_tallies[best], tally)
    pool_tallies(growth.layout, tally, tree.clean_tallies[runner_up])
    count_row(growth.layout, tally, growth.rows.values[row], growth.rows.weights[row])
    understate_variances(growth.layout, tally)
    return utility_term(growth.layout, growth.scratch, tally)


@inline
def _merged_term(growth: _Growth, tree: GrowingTree, best: int, runner_up: int, row: int, merged: Floats) -> float:
    """The utility term of the two nodes and the row together. The tally without the row is left in `merged`."""
    layout = growth.layout
    values, weights = growth.rows
    copy_tally(tree.clean_tallies[best], merged)
    start = tree.starts[runner_up]
    members = tree.members[start : start + tree.sizes[runner_up]]
    for place in range(len(members)):
        ahead = min(place + _PREFETCH_DISTANCE, len(members) - 1)
        prefetch(values, members[ahead])
        member = members[place]
        count_row(layout, merged, values[member], weights[member])
    copy_tally(merged, growth.merged_with_row)
    count_row(layout, growth.merged_with_row, values[row], weights[row])
    return utility_term(layout, growth.scratch, growth.merged_with_row)


@inline
def _merge(growth: _Growth, tree: GrowingTree, pair: Ints, row: int) -> int:
    """A new node over the pair, whose tally `_merged_term` has just made."""
    node = new_node(tree, growth.merged, tree.sizes[pair[0]] + tree.sizes[pair[1]])
    # Weka has tried the row in this very node, so its tally must have the rounding error of that.
    for sign in (1.0, -1.0):
        count_row(growth.layout, tree.tallies[node], growth.rows.values[row], sign * growth.rows.weights[row])
    for child in pair:
        append_rows(tree, node, tree.starts[child], tree.sizes[child])
    set_children(tree, node, pair)
    return node


@inline
def _new_leaf(growth: _Growth, tree: GrowingTree, row: int) -> int:
    node = new_node(tree, growth.scratch.new_leaf, 1)
    append_row(tree, node, row)
    return node
