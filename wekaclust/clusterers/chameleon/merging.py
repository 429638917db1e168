"""CHAMELEON's second phase: merging the parts along the graph's edges and, where there are none, by distance."""

from functools import partial
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.clusterers.chameleon.graph import Graph
from wekaclust.clusterers.chameleon.min_cut import bisect, cut_of
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.geometry.spanning import spanning_tree
from wekaclust.geometry.union_find import find
from wekaclust.parallel import map_in_order
from wekaclust.progress import track

_SAMPLE_SIZE = 10_000  # rows that stand for the clusters in a spanning tree, whose time is quadratic
_SINGLE_ROWS_FIRST = 1e100

_Pair = tuple[int, int]  # of clusters, the lower number first


class _Border(NamedTuple):
    """The edges between two clusters."""

    weight: float
    edge_count: int


class _Cluster(NamedTuple):
    nodes: Ints
    interconnectivity: float  # the weight of the cut that bisects it
    closeness: float  # the mean weight of that cut's edges
    borders: dict[int, _Border]  # with each cluster that it touches

    @classmethod
    def of(cls, graph: Graph, nodes: Ints) -> "_Cluster":
        """With no borders yet."""
        if len(nodes) == 1:
            return cls(nodes, 0.0, 0.0, {})
        subgraph = graph.among(nodes)
        weight, edge_count = cut_of(subgraph, bisect(subgraph))
        return cls(nodes, weight, weight / max(edge_count, 1), {})

    def score_with(self, other: "_Cluster", border: _Border, power: float) -> float:
        """Relative interconnectivity x relative closeness ^ power."""
        border_closeness = border.weight / border.edge_count
        interconnectivity_sum = self.interconnectivity + other.interconnectivity
        if interconnectivity_sum == 0:  # two single rows have nothing within them to compare with
            return border_closeness * _SINGLE_ROWS_FIRST
        relative_interconnectivity = 2 * border.weight / interconnectivity_sum
        closeness_by_size = len(self.nodes) * self.closeness + len(other.nodes) * other.closeness
        relative_closeness = border_closeness * (len(self.nodes) + len(other.nodes)) / closeness_by_size
        return relative_interconnectivity * relative_closeness**power


def merge_connected(graph: Graph, parts: Ints, wanted: int, power: float, small_share: float) -> Ints:
    """Each node's cluster, after merging until so many are left or no edge joins any two."""
    merging = _Merging(graph, parts, power)
    for _ in track(range(len(merging.clusters) - wanted), "Merging"):
        if not merging.scores:
            break
        first, second = merging.best_pair(wanted, small_share)
        merging.merge(first, second)
    labels = np.empty_like(parts)
    for number, cluster in enumerate(merging.clusters.values()):
        labels[cluster.nodes] = number
    return labels


class _Merging:
    """The clusters, and the score of each pair that touches. Among equal scores, the one entered first wins."""

    def __init__(self, graph: Graph, parts: Ints, power: float) -> None:
        self._graph = graph
        self._power = power
        self.clusters = _clusters_of(graph, parts)
        self.scores: dict[_Pair, float] = {}
        for number in self.clusters:
            self._enter_scores(number)

    def best_pair(self, wanted: int, small_share: float) -> _Pair:
        """While there are no more large clusters than are wanted, two large ones merge only if nothing else can."""
        least_rows = small_share * len(self._graph.sizes)
        large = {number for number, cluster in self.clusters.items() if len(cluster.nodes) * wanted >= least_rows}
        if len(large) <= wanted:
            with_a_small_one = [pair for pair in self.scores if not large.issuperset(pair)]
            if with_a_small_one:
                return max(with_a_small_one, key=self.scores.__getitem__)
        return max(self.scores, key=self.scores.__getitem__)

    def merge(self, first: int, second: int) -> None:
        """The union takes the first one's number."""
        nodes = np.concatenate([self.clusters[first].nodes, self.clusters[second].nodes])
        union = _Cluster.of(self._graph, np.sort(nodes))
        for part in (first, second):
            for other, border in self.clusters[part].borders.items():
                self.scores.pop(_pair(part, other), None)
                if other in (first, second):
                    continue
                del self.clusters[other].borders[part]
                if other in union.borders:
                    known = union.borders[other]
                    union.borders[other] = _Border(known.weight + border.weight, known.edge_count + border.edge_count)
                else:
                    union.borders[other] = border
        for other, border in union.borders.items():
            self.clusters[other].borders[first] = border
        self.clusters[first] = union
        del self.clusters[second]
        self._enter_scores(first)

    def _enter_scores(self, number: int) -> None:
        cluster = self.clusters[number]
        for other, border in cluster.borders.items():
            self.scores[_pair(number, other)] = cluster.score_with(self.clusters[other], border, self._power)


def _pair(one: int, other: int) -> _Pair:
    return (one, other) if one < other else (other, one)


def _clusters_of(graph: Graph, parts: Ints) -> dict[int, _Cluster]:
    """A cluster for each part, with its borders."""
    part_ends = np.bincount(parts).cumsum()
    members = np.split(parts.argsort(kind="stable"), part_ends[:-1])
    clusters = dict(enumerate(map_in_order(partial(_Cluster.of, graph), members)))

    source_parts = parts[graph.sources()]
    target_parts = parts[graph.targets]
    is_across = source_parts != target_parts
    edge_keys = source_parts[is_across] * len(members) + target_parts[is_across]
    keys, places = np.unique(edge_keys, return_inverse=True)
    weights = np.bincount(places, graph.weights[is_across])
    edge_counts = np.bincount(places)
    for key, weight, edge_count in zip(keys.tolist(), weights.tolist(), edge_counts.tolist(), strict=True):
        source, target = divmod(key, len(members))
        clusters[source].borders[target] = _Border(weight, edge_count)
    return clusters


def merge_nearest(space: Space, rows: Dataset, labels: Ints, wanted: int) -> Ints:
    """Merge clusters that no edge connects, by their closest rows or, among many, those of an even sample."""
    count = int(labels.max()) + 1
    if count <= wanted:
        return labels
    _, one_row_of_each = np.unique(labels, return_index=True)
    evenly_spaced = np.arange(0, len(rows), 1 + len(rows) // _SAMPLE_SIZE)
    sample = np.union1d(one_row_of_each, evenly_spaced)
    edges, _ = spanning_tree(space, rows.take(sample))

    parents = np.arange(count)  # for union-find
    remaining = count
    for one, other in labels[sample[edges]].tolist():
        low, high = sorted((find(parents, one), find(parents, other)))
        if low != high:
            parents[high] = low
            remaining -= 1
        if remaining == wanted:
            break
    roots = np.array([find(parents, cluster) for cluster in range(count)])
    return roots[labels]
