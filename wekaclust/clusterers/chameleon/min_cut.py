"""Bisecting a graph by a small cut: coarsen it, cut the coarsest, and improve the cut on the way back."""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.chameleon.graph import ABSENT, Graph
from wekaclust.jit import inline, kernel, unsigned

LEAST_SHARE = 0.25  # of the rows, on each side
_COARSEST = 48  # a graph of no more nodes is cut as it is
_FEWEST_GROUPS = 16  # no coarse node may hold more than one such part of the rows, or the sides could not be balanced
_STALLED = 0.95  # coarsening ends when it would keep a greater share of the nodes
_SEED_COUNT = 6  # the coarsest graph is cut so many times, each from another node
_MOST_PASSES = 4
_MOVES_WITHOUT_GAIN = 60  # end a pass
_LEAST_GAIN = 1e-9  # anything less may be rounding


class _Moves(NamedTuple):
    """Scratch space for `_improve`. A node's *gain* is the weight that the cut loses if the node changes sides."""

    heaps: Ints  # for each side, its nodes at the cut, with the greatest gain first
    heap_sizes: Ints
    places: Ints  # each node's in its heap
    gains: Floats
    is_moved: Ints
    order: Ints  # the nodes moved in this pass


def bisect(graph: Graph) -> Ints:
    """Each node's side, 0 or 1. There must be at least two nodes."""
    row_count = int(graph.sizes.sum())
    least_size = math.ceil(row_count * LEAST_SHARE)
    largest_group = max(2, row_count // _FEWEST_GROUPS)
    finer_levels = []
    while len(graph.sizes) > _COARSEST:
        count = len(graph.sizes)
        groups = np.full(count, ABSENT)
        nodes = np.empty(count, dtype=np.int64)
        group_count = _match.run(len(graph.targets), graph, largest_group, groups, nodes)
        if group_count > _STALLED * count:
            break
        finer_levels.append((graph, groups))
        graph = graph.contracted(nodes, groups)
    sides = _best_of_seeds(graph, least_size)
    for finer, groups in reversed(finer_levels):
        sides = _improved(finer, sides[groups], least_size)
    return sides


def cut_of(graph: Graph, sides: Ints) -> tuple[float, int]:
    """The weight and the number of the edges between the sides."""
    source_sides = sides.repeat(np.diff(graph.starts))
    is_cut = source_sides < sides[graph.targets]  # each edge counts at one end only
    return float(graph.weights[is_cut].sum()), int(np.count_nonzero(is_cut))


def _best_of_seeds(graph: Graph, least_size: int) -> Ints:
    """Grow side 1 from each of a few single nodes, and keep the lightest cut."""
    count = len(graph.sizes)
    candidates = []
    for seed in np.unique(np.arange(_SEED_COUNT) * count // _SEED_COUNT):
        sides = np.zeros(count, dtype=np.int64)
        sides[seed] = 1
        candidates.append(_improved(graph, sides, least_size))
    return min(candidates, key=lambda candidate: cut_of(graph, candidate)[0])


def _improved(graph: Graph, sides: Ints, least_size: int) -> Ints:
    """The sides are changed in place."""
    count = len(sides)
    moves = _Moves(
        heaps=np.empty((2, count), dtype=np.int64),
        heap_sizes=np.zeros(2, dtype=np.int64),
        places=np.empty(count, dtype=np.int64),
        gains=np.empty(count),
        is_moved=np.empty(count, dtype=np.int64),
        order=np.empty(count, dtype=np.int64),
    )
    _improve.run(20 * len(graph.targets) + 20 * count, graph, sides, least_size, moves)
    return sides


@kernel
def _match(graph: Graph, largest_group: int, groups: Ints, nodes: Ints) -> int:
    """Pair each node with the free neighbour that has the heaviest edge for its size. Returns the number of groups.

    It fills `groups` and `nodes` as `Graph.contracted` takes them.
    """
    group_count = 0
    listed = 0
    for node in range(len(groups)):
        if groups[node] != ABSENT:
            continue
        mate = node
        best_weight_per_row = 0.0
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.targets[unsigned(edge)]
            size = graph.sizes[unsigned(other)]
            is_free = groups[unsigned(other)] == ABSENT and size + graph.sizes[node] <= largest_group
            if is_free and graph.weights[unsigned(edge)] > best_weight_per_row * size:
                mate = other
                best_weight_per_row = graph.weights[unsigned(edge)] / size
        groups[node] = group_count
        nodes[listed] = node
        listed += 1
        if mate != node:
            groups[mate] = group_count
            nodes[listed] = mate
            listed += 1
        group_count += 1
    return group_count


@kernel
def _improve(graph: Graph, sides: Ints, least_size: int, moves: _Moves) -> None:
    """Each pass moves nodes at most once, best gain first, and keeps the best balanced state on the way.

    A state is *balanced* if each side has at least `least_size` rows. A pass goes on at least until it has seen one.
    """
    row_count = 0
    for size in graph.sizes:
        row_count += size
    for _ in range(_MOST_PASSES):
        second_size = _begin_pass(graph, sides, moves)
        is_balanced = min(second_size, row_count - second_size) >= least_size
        best_gain = 0.0 if is_balanced else -np.inf
        gain = 0.0
        move_count = 0
        kept_count = 0
        next_spare = 0
        while best_gain == -np.inf or move_count - kept_count < _MOVES_WITHOUT_GAIN:
            node = _best_move(graph, moves, row_count - second_size - least_size, second_size - least_size)
            # If the graph is not connected, no node at the cut may lead to balance. Then any of the larger side goes.
            while node == ABSENT and best_gain == -np.inf and next_spare < len(sides):
                larger_side = int(2 * second_size > row_count)
                if sides[next_spare] == larger_side and not moves.is_moved[next_spare]:
                    node = next_spare
                next_spare += 1
            if node == ABSENT:
                break
            gain += moves.gains[node]
            if sides[node] == 0:
                second_size += graph.sizes[node]
            else:
                second_size -= graph.sizes[node]
            _move(graph, sides, moves, node)
            moves.order[move_count] = node
            move_count += 1
            is_balanced = min(second_size, row_count - second_size) >= least_size
            if is_balanced and gain > best_gain + _LEAST_GAIN:
                best_gain = gain
                kept_count = move_count
        for node in moves.order[kept_count:move_count]:
            sides[node] = 1 - sides[node]
        if kept_count == 0:
            break


@inline
def _begin_pass(graph: Graph, sides: Ints, moves: _Moves) -> int:
    """Work out the gains and queue the nodes at the cut. Returns the size of side 1."""
    moves.heap_sizes[0] = 0
    moves.heap_sizes[1] = 0
    second_size = 0
    for node in range(len(sides)):
        across = 0.0
        within = 0.0
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.targets[unsigned(edge)]
            weight = graph.weights[unsigned(edge)]
            if sides[unsigned(other)] != sides[node]:
                across += weight
            else:
                within += weight
        moves.gains[node] = across - within
        moves.places[node] = ABSENT
        moves.is_moved[node] = 0
        if sides[node] == 1:
            second_size += graph.sizes[node]
        if across:
            _queue(moves, sides[node], node)
    return second_size


@inline
def _best_move(graph: Graph, moves: _Moves, first_can_spare: int, second_can_spare: int) -> int:
    """The better of the two heaps' tops, among those whose side can spare their rows. `ABSENT` if neither can."""
    best = ABSENT
    for side in range(2):
        if moves.heap_sizes[side]:
            node = moves.heaps[side, 0]
            can_spare = second_can_spare if side else first_can_spare
            if graph.sizes[node] <= can_spare and (best == ABSENT or moves.gains[node] > moves.gains[best]):
                best = node
    return best


@inline
def _move(graph: Graph, sides: Ints, moves: _Moves, node: int) -> None:
    """Take the node out of its heap and to the other side, and correct its neighbours' gains."""
    side = sides[node]
    if moves.places[node] != ABSENT:
        moves.heap_sizes[side] -= 1
        last = moves.heaps[side, moves.heap_sizes[side]]
        if last != node:
            moves.places[last] = moves.places[node]
            _queue(moves, side, last)
    sides[node] = 1 - side
    moves.is_moved[node] = 1
    for edge in range(graph.starts[node], graph.starts[node + 1]):
        other = graph.targets[edge]
        if not moves.is_moved[other]:
            change = 2 if sides[other] == side else -2
            moves.gains[other] += graph.weights[edge] * change
            _queue(moves, sides[other], other)


@inline
def _queue(moves: _Moves, side: int, node: int) -> None:
    """Put the node where its gain now belongs in the side's heap, whether or not it is there already."""
    heap = moves.heaps[side]
    gains = moves.gains
    place = moves.places[node]
    if place == ABSENT:
        place = moves.heap_sizes[side]
        moves.heap_sizes[side] += 1
    heap_size = moves.heap_sizes[side]
    while True:
        parent = (place - 1) // 2
        child = 2 * place + 1
        if child + 1 < heap_size and gains[heap[child + 1]] > gains[heap[child]]:
            child += 1
        if place > 0 and gains[heap[parent]] < gains[node]:
            next_place = parent
        elif child < heap_size and gains[heap[child]] > gains[node]:
            next_place = child
        else:
            break
        displaced = heap[next_place]
        heap[place] = displaced
        moves.places[displaced] = place
        place = next_place
    heap[place] = node
    moves.places[node] = place
