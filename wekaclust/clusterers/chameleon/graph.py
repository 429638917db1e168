"""A graph with weighted edges, and the one that joins each row to its nearest neighbours."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.geometry.blocks import to_distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import nearest
from wekaclust.jit import kernel, unsigned
from wekaclust.memory import require_memory

ABSENT = -1  # in the place of a node, a group or an edge
_BYTES_PER_NEIGHBOUR = 100  # at the peak, while the edges are sorted


class Graph(NamedTuple):
    """Node i has the edges from `starts[i]` to `starts[i + 1]`. Each edge is listed at both its ends."""

    starts: Ints
    targets: Ints
    weights: Floats
    sizes: Ints  # of the nodes, in rows

    def sources(self) -> Ints:
        """For each edge, the node that it is listed at."""
        return np.arange(len(self.sizes)).repeat(np.diff(self.starts))

    def among(self, nodes: Ints) -> "Graph":
        """The subgraph of these nodes, which are numbered anew in this order."""
        groups = np.full(len(self.sizes), ABSENT)
        groups[nodes] = np.arange(len(nodes))
        return self.contracted(nodes, groups)

    def contracted(self, nodes: Ints, groups: Ints) -> "Graph":
        """The graph with a node for each group. `nodes` lists those that are in a group, group after group."""
        group_count = int(groups[nodes[-1]]) + 1
        degrees = self.starts[nodes + 1] - self.starts[nodes]
        most_edges = int(degrees.sum())
        new = Graph(
            starts=np.zeros(group_count + 1, dtype=np.int64),
            targets=np.empty(most_edges, dtype=np.int64),
            weights=np.empty(most_edges),
            sizes=np.zeros(group_count, dtype=np.int64),
        )
        edge_count = _contract.run(2 * most_edges, self, nodes, groups, new, np.full(group_count, ABSENT))
        return new._replace(targets=new.targets[:edge_count], weights=new.weights[:edge_count])


def neighbour_graph(tree: KDTree, neighbours: int) -> Graph:
    """Two rows have an edge if either is among the other's nearest.

    The nodes are numbered by their places in the tree, so that neighbours are near in memory too.
    """
    count = len(tree.rows)
    wanted = min(neighbours + 1, count)  # each row also finds itself
    purpose = f"a graph of {count:,} rows with {neighbours:,} neighbours"
    require_memory(_BYTES_PER_NEIGHBOUR * count * wanted, purpose, "Lower -K.")
    _, found_rows, reduced = zip(*nearest(tree, tree.points, wanted), strict=True)
    node_of_row = tree.by_row(np.arange(count))
    sources = np.arange(count).repeat(wanted)
    targets = node_of_row[np.concatenate(found_rows).ravel()]
    distances = to_distance(tree.axes, np.concatenate(reduced).ravel())

    is_edge = sources != targets
    sources = sources[is_edge]
    targets = targets[is_edge]
    weights = np.tile(similarity(distances[is_edge]), 2)
    # With an edge written as one number, one sort both drops the repeats and orders the edges by their source.
    both_ways = np.concatenate([sources * count + targets, targets * count + sources])
    edges, first_mentions = np.unique(both_ways, return_index=True)
    starts = np.searchsorted(edges, np.arange(count + 1) * count)
    return Graph(starts, edges % count, weights[first_mentions], np.ones(count, dtype=np.int64))


def similarity(distances: Floats) -> Floats:
    """Falls as 1 / distance, but stays finite for rows that all but coincide."""
    median = np.median(distances) if len(distances) else 0
    return 1 / (0.1 + distances / (median or 1))


@kernel
def _contract(graph: Graph, nodes: Ints, groups: Ints, new: Graph, last_edge_to: Ints) -> int:
    """Fill the new graph, adding up the edges between the same two groups. Returns its number of edges."""
    edge_count = 0
    for node in nodes:
        group = groups[node]
        new.sizes[group] += graph.sizes[node]
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            target = graph.targets[unsigned(edge)]
            other = groups[unsigned(target)]
            if other != ABSENT and other != group:
                if last_edge_to[unsigned(other)] < new.starts[group]:  # this group has no edge to it yet
                    last_edge_to[unsigned(other)] = edge_count
                    new.targets[unsigned(edge_count)] = other
                    new.weights[unsigned(edge_count)] = 0.0
                    edge_count += 1
                new_edge = last_edge_to[unsigned(other)]
                new.weights[unsigned(new_edge)] += graph.weights[unsigned(edge)]
        new.starts[group + 1] = edge_count
    return edge_count
