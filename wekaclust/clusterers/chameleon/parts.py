"""CHAMELEON's first phase: cutting the graph into small, connected parts."""

from functools import partial

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.clusterers.chameleon.graph import Graph
from wekaclust.clusterers.chameleon.min_cut import bisect
from wekaclust.geometry.union_find import lowest_linked
from wekaclust.parallel import map_in_order
from wekaclust.progress import stage


def parts_of(graph: Graph, size: int) -> Ints:
    """Each node's part. A part has fewer than `size` nodes, or only one."""
    parts = np.zeros(len(graph.sizes), dtype=np.int64)
    part_count = 0
    pending = [np.arange(len(graph.sizes))]
    with stage("Cutting the graph"):
        while pending:
            outcomes = list(map_in_order(partial(_pieces, graph, size), pending))
            pending = []
            for pieces in outcomes:
                if len(pieces) > 1:
                    pending += pieces
                else:
                    parts[pieces[0]] = part_count
                    part_count += 1
    return parts


def _pieces(graph: Graph, size: int, nodes: Ints) -> list[Ints]:
    """The nodes' connected components, which cost no cut. A single component is bisected if it is too large."""
    subgraph = graph.among(nodes)
    labels = lowest_linked(len(nodes), subgraph.sources(), subgraph.targets)
    is_connected = not labels.any()
    if is_connected and len(nodes) >= max(size, 2):
        labels = bisect(subgraph)
    order = labels.argsort(kind="stable")
    boundaries = 1 + np.flatnonzero(np.diff(labels[order]))
    return np.split(nodes[order], boundaries)
