"""Bisecting a graph by a small cut: coarsen it, cut the coarsest, and improve the cut on the way back."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.jit import inline, kernel, unsigned

LEAST_SHARE = 0.25  # of the rows, on each side
_COARSEST, _STARTS = 48, 6
_MOST_PASSES, _MOVES_WITHOUT_GAIN = 4, 60
_ABSENT = -1


class Graph(NamedTuple):
    """Node i has the edges from `starts[i]` to `starts[i + 1]`. Each is there from both its ends."""

    starts: Ints
    targets: Ints
    weights: Floats
    sizes: Ints  # of the nodes, in rows

    def sources(self) -> Ints:
        return np.arange(len(self.sizes)).repeat(np.diff(self.starts))

    def among(self, nodes: Ints) -> "Graph":
        groups = np.full(len(self.sizes), _ABSENT)
        groups[nodes] = np.arange(len(nodes))
        return self.contracted(nodes, groups)

    def contracted(self, nodes: Ints, groups: Ints) -> "Graph":
        """A node for each group. `nodes` lists those that have one, group after group."""
        count, room = int(groups[nodes[-1]]) + 1, int((self.starts[nodes + 1] - self.starts[nodes]).sum())
        new = Graph(np.zeros(count + 1, np.int64), np.empty(room, np.int64), np.empty(room), np.zeros(count, np.int64))
        end = _contract.run(2 * room, self, nodes, groups, new, np.full(count, _ABSENT))
        return new._replace(targets=new.targets[:end], weights=new.weights[:end])


class _Moves(NamedTuple):
    """Scratch space: for each side a heap of its nodes by gain, and each node's place there."""

    heaps: Ints
    heap_sizes: Ints
    places: Ints
    gains: Floats
    is_moved: Ints
    order: Ints


def bisect(graph: Graph) -> Ints:
    """Each node's side, 0 or 1. There must be two nodes."""
    total, levels = int(graph.sizes.sum()), []
    least, largest_group = int(np.ceil(total * LEAST_SHARE)), max(2, total // 16)
    while (count := len(graph.sizes)) > _COARSEST:
        groups, nodes = np.full(count, _ABSENT), np.empty(count, dtype=np.int64)
        if _match.run(len(graph.targets), graph, largest_group, groups, nodes) > 0.95 * count:
            break
        levels.append((graph, groups))
        graph = graph.contracted(nodes, groups)
    seeds = np.unique(np.arange(_STARTS) * count // _STARTS)
    tries = [_improved(graph, (np.arange(count) == seed).astype(np.int64), least) for seed in seeds]
    sides = min(tries, key=lambda each: cut_of(graph, each)[0])
    for finer, groups in reversed(levels):
        sides = _improved(finer, sides[groups], least)
    return sides


def cut_of(graph: Graph, sides: Ints) -> tuple[float, int]:
    """The weight and the number of the edges between the sides."""
    is_cut = sides.repeat(np.diff(graph.starts)) < sides[graph.targets]
    return float(graph.weights[is_cut].sum()), int(np.count_nonzero(is_cut))


def _improved(graph: Graph, sides: Ints, least: int) -> Ints:
    count = len(sides)
    places, is_moved, order = np.empty((3, count), dtype=np.int64)
    moves = _Moves(np.empty((2, count), np.int64), np.zeros(2, np.int64), places, np.empty(count), is_moved, order)
    _improve.run(20 * len(graph.targets) + 20 * count, graph, sides, least, moves)
    return sides


@kernel
def _match(graph: Graph, largest: int, groups: Ints, nodes: Ints) -> int:
    """Pair each node with the free neighbour that is most tightly bound to it. Return the number of groups."""
    count = listed = 0
    for node in range(len(groups)):
        if groups[node] != _ABSENT:
            continue
        mate, tightest = node, 0.0
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.targets[unsigned(edge)]
            size = graph.sizes[unsigned(other)]
            is_free = groups[unsigned(other)] == _ABSENT and size + graph.sizes[node] <= largest
            if is_free and graph.weights[unsigned(edge)] > tightest * size:
                mate, tightest = other, graph.weights[unsigned(edge)] / size
        groups[node] = groups[mate] = count
        nodes[listed], nodes[listed + int(mate != node)] = node, mate
        count, listed = count + 1, listed + 1 + int(mate != node)
    return count


@kernel
def _contract(graph: Graph, nodes: Ints, groups: Ints, new: Graph, last_edge_to: Ints) -> int:
    end = 0
    for node in nodes:
        group = groups[node]
        new.sizes[group] += graph.sizes[node]
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            other = groups[unsigned(graph.targets[unsigned(edge)])]
            if other != _ABSENT and other != group:
                if last_edge_to[unsigned(other)] < new.starts[group]:
                    last_edge_to[unsigned(other)], new.targets[unsigned(end)], new.weights[unsigned(end)] = (
                        end,
                        other,
                        0.0,
                    )
                    end += 1
                new.weights[unsigned(last_edge_to[unsigned(other)])] += graph.weights[unsigned(edge)]
        new.starts[group + 1] = end
    return end


@kernel
def _improve(graph: Graph, sides: Ints, least: int, moves: _Moves) -> None:
    """Each pass moves nodes at most once, best gain first, and keeps the best state on the way."""
    total = 0
    for size in graph.sizes:
        total += size
    for _ in range(_MOST_PASSES):
        second = _begin_pass(graph, sides, moves)
        gained, kept, done, spare = 0.0, 0, 0, 0
        best = 0.0 if min(second, total - second) >= least else -np.inf
        while best == -np.inf or done - kept < _MOVES_WITHOUT_GAIN:
            node = _best_move(graph, moves, total - second - least, second - least)
            while node == _ABSENT and best == -np.inf and spare < len(sides):  # the graph is not connected
                if sides[spare] == int(2 * second > total) and not moves.is_moved[spare]:
                    node = spare
                spare += 1
            if node == _ABSENT:
                break
            gained, second = gained + moves.gains[node], second + graph.sizes[node] * (1 - 2 * sides[node])
            _move(graph, sides, moves, node)
            moves.order[done], done = node, done + 1
            if min(second, total - second) >= least and gained > best + 1e-9:
                best, kept = gained, done
        for node in moves.order[kept:done]:
            sides[node] = 1 - sides[node]
        if not kept:
            break


@inline
def _begin_pass(graph: Graph, sides: Ints, moves: _Moves) -> int:
    """Queue the nodes at the cut, and return the size of side 1."""
    moves.heap_sizes[0] = moves.heap_sizes[1] = second = 0
    for node in range(len(sides)):
        across = within = 0.0
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            is_across = sides[unsigned(graph.targets[unsigned(edge)])] != sides[node]
            across += graph.weights[unsigned(edge)] * is_across
            within += graph.weights[unsigned(edge)] * (not is_across)
        moves.gains[node], moves.places[node], moves.is_moved[node] = across - within, _ABSENT, 0
        second += graph.sizes[node] * sides[node]
        if across:
            _queue(moves, sides[node], node)
    return second


@inline
def _best_move(graph: Graph, moves: _Moves, first_can_spare: int, second_can_spare: int) -> int:
    best = _ABSENT
    for side in range(2):
        if moves.heap_sizes[side]:
            node = moves.heaps[side, 0]
            fits = graph.sizes[node] <= (second_can_spare if side else first_can_spare)
            if fits and (best == _ABSENT or moves.gains[node] > moves.gains[best]):
                best = node
    return best


@inline
def _move(graph: Graph, sides: Ints, moves: _Moves, node: int) -> None:
    side = sides[node]
    if moves.places[node] != _ABSENT:
        moves.heap_sizes[side] -= 1
        last = moves.heaps[side, moves.heap_sizes[side]]
        if last != node:
            moves.places[last] = moves.places[node]
            _queue(moves, side, last)
    sides[node], moves.is_moved[node] = 1 - side, 1
    for edge in range(graph.starts[node], graph.starts[node + 1]):
        other = graph.targets[edge]
        if not moves.is_moved[other]:
            moves.gains[other] += graph.weights[edge] * (2 if sides[other] == side else -2)
            _queue(moves, sides[other], other)


@inline
def _queue(moves: _Moves, side: int, node: int) -> None:
    """Put the node where its gain now belongs in the heap."""
    heap, gains, place = moves.heaps[side], moves.gains, moves.places[node]
    if place == _ABSENT:
        place = moves.heap_sizes[side]
        moves.heap_sizes[side] += 1
    while True:
        other = 2 * place + 1
        if other + 1 < moves.heap_sizes[side] and gains[heap[other + 1]] > gains[heap[other]]:
            other += 1
        if place and gains[heap[(place - 1) // 2]] < gains[node]:
            other = (place - 1) // 2
        elif other >= moves.heap_sizes[side] or gains[heap[other]] <= gains[node]:
            break
        heap[place], moves.places[heap[other]] = heap[other], place
        place = other
    heap[place], moves.places[node] = node, place
