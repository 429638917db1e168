"""CHAMELEON."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.chameleon.min_cut import Graph, bisect, cut_of
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.data.equal_rows import first_equal_rows
from wekaclust.errors import OptionError
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.centre_model import note_shortfall
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.fitting.points import PointModel, by_size, point_model_fields, setting
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.blocks import to_distance
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.nearest import nearest_labels
from wekaclust.geometry.search import nearest
from wekaclust.geometry.space import Space
from wekaclust.geometry.spanning import spanning_tree
from wekaclust.geometry.union_find import find, lowest_linked
from wekaclust.jit import expect_steps
from wekaclust.memory import require_memory
from wekaclust.parallel import map_in_order
from wekaclust.progress import stage, track
from wekaclust.scheme.options import option

_MOST_PARTS = 5000
_ROWS_FOR_GAPS = 10_000


@dataclass(frozen=True, kw_only=True)
class CHAMELEON(Clusterer):
    """Cut a nearest-neighbour graph into parts, and merge those that are bound as within (Karypis et al., 1999).

    The pair with the highest relative interconnectivity x relative closeness ^ alpha goes first. But while at most -N
    clusters are not small, those wait, or scraps of noise would be all that is left apart. Equal rows count once. A
    new row takes the cluster of the nearest training row.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    neighbours: int = option("-K", 10, "Nearest neighbours that a row is joined to.", minimum=1)
    part_size: int = option("-min-size", 0, "Parts are cut until smaller than this; 0 is from the data.", minimum=0)
    power: float = option("-alpha", 2.0, "The weight of closeness against interconnectivity.", minimum=0, maximum=20)
    small_share: float = option(
        "-small",
        0.25,
        "A cluster below this share of the mean size is small; 0 is the paper's rule.",
        minimum=0,
        maximum=1,
    )
    distance: Distance = distance_option()

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), REFUSES_WEIGHTS)

    def fit(self, data: Dataset) -> "CHAMELEONModel":
        training = prepare(self, data)
        points = training.points
        rows, places = np.unique(first_equal_rows(points), return_inverse=True)
        size = self.part_size or max(2, min(max(20, len(rows) // 100), len(rows) // (2 * self.clusters)))
        if len(rows) > _MOST_PARTS * size // 2:
            fix = "Raise -min-size" if self.part_size else "Lower -N"
            raise OptionError(f"CHAMELEON would have over {_MOST_PARTS:,} parts to merge. {fix}.")
        expect_steps(1000 * len(rows))
        tree = KDTree.build(training.space.axes, points[rows])
        graph = neighbour_graph(tree, self.neighbours)
        parts = parts_of(graph, size)
        merged = merge_connected(graph, parts, self.clusters, self.power, self.small_share)
        found = tree.by_row(
            _merge_nearest(training.space, training.filled.take(rows[tree.rows]), merged, self.clusters)
        )
        labels = by_size(found[places], len(rows))[found]
        note_shortfall(self.name, labels.max() + 1, self.clusters)
        shared, count = point_model_fields(training, labels[places]), int(parts.max()) + 1
        return CHAMELEONModel(self, **shared, part_size=size, parts=count, marks=points[rows], mark_labels=labels)


@dataclass(frozen=True, eq=False, repr=False)
class CHAMELEONModel(PointModel):
    scheme: CHAMELEON
    part_size: int
    parts: int
    marks: Floats  # the distinct training rows
    mark_labels: Ints

    def _label(self, points: Floats) -> Ints:
        return nearest_labels(self.space.axes, self.marks, self.mark_labels, points)

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"min_size": self.part_size, "parts": self.parts}

    def describe(self) -> str:
        size = setting("Parts are smaller than", "-min-size", self.part_size, self.scheme.part_size > 0)
        return self.text([size, f"Parts before merging: {self.parts}"])


def neighbour_graph(tree: KDTree, neighbours: int) -> Graph:
    """Its nodes are the tree's places, so that neighbours are near in memory too."""
    count = len(tree.rows)
    wanted = min(neighbours + 1, count)
    require_memory(100 * count * wanted, f"a graph of {count:,} rows with {neighbours:,} neighbours", "Lower -K.")
    _, rows, totals = zip(*nearest(tree, tree.points, wanted), strict=True)
    sources, targets = np.arange(count).repeat(wanted), tree.by_row(np.arange(count))[np.concatenate(rows).ravel()]
    distances = to_distance(tree.axes, np.concatenate(totals).ravel())[sources != targets]
    weights = np.tile(similarity(distances), 2)
    edges = np.concatenate([sources * count + targets, targets * count + sources])[np.tile(sources != targets, 2)]
    edges, firsts = np.unique(edges, return_index=True)
    starts = np.searchsorted(edges, np.arange(count + 1) * count)
    return Graph(starts, edges % count, weights[firsts], np.ones(count, dtype=np.int64))


def similarity(distances: Floats) -> Floats:
    """Falls as 1 / distance, but stays finite for rows that all but coincide."""
    usual = np.median(distances) if len(distances) else 0
    return 1 / (0.1 + distances / (usual or 1))


def parts_of(graph: Graph, size: int) -> Ints:
    """Each node's part. A piece that is not connected is first taken apart, which costs no cut."""
    parts, count, pending = np.zeros(len(graph.sizes), dtype=np.int64), 0, [np.arange(len(graph.sizes))]

    def divide(nodes: Ints) -> list[Ints]:
        inner = graph.among(nodes)
        sides = lowest_linked(len(nodes), inner.sources(), inner.targets)
        if not sides.any() and len(nodes) >= max(size, 2):
            sides = bisect(inner)
        order = sides.argsort(kind="stable")
        return np.split(nodes[order], 1 + np.flatnonzero(np.diff(sides[order])))

    with stage("Cutting the graph"):
        while pending:
            outcomes, pending = list(map_in_order(divide, pending)), []
            for pieces in outcomes:
                if len(pieces) > 1:
                    pending += pieces
                else:
                    parts[pieces[0]], count = count, count + 1
    return parts


class _Cluster(NamedTuple):
    nodes: Ints
    cut: float  # the weight of its own bisection
    closeness: float  # the mean weight of that cut's edges
    links: dict[int, tuple[float, int]]  # the weight and number of its edges to each other cluster

    @classmethod
    def of(cls, graph: Graph, nodes: Ints, links: dict[int, tuple[float, int]]) -> "_Cluster":
        weight, count = cut_of(inner := graph.among(nodes), bisect(inner)) if len(nodes) > 1 else (0.0, 0)
        return cls(nodes, weight, weight / max(count, 1), links)

    def affinity(self, other: "_Cluster", weight: float, count: int, power: float) -> float:
        if not self.cut + other.cut:
            return weight / count * 1e100  # single rows, which have nothing within to compare with
        own = len(self.nodes) * self.closeness + len(other.nodes) * other.closeness
        closeness = weight / count * (len(self.nodes) + len(other.nodes)) / own
        return 2 * weight / (self.cut + other.cut) * closeness**power


def merge_connected(graph: Graph, parts: Ints, wanted: int, power: float, small_share: float) -> Ints:
    count, order, ends = (
        int(parts.max()) + 1,
        parts.argsort(kind="stable"),
        (parts[graph.sources()], parts[graph.targets]),
    )
    keys, places = np.unique((ends[0] * count + ends[1])[is_across := ends[0] != ends[1]], return_inverse=True)
    members = np.split(order, np.bincount(parts).cumsum()[:-1])
    clusters = dict(enumerate(map_in_order(lambda nodes: _Cluster.of(graph, nodes, {}), members)))
    sums = zip(np.bincount(places, graph.weights[is_across]).tolist(), np.bincount(places).tolist(), strict=True)
    for key, link in zip(keys.tolist(), sums, strict=True):
        clusters[key // count].links[key % count] = link

    def scores_of(one: int) -> dict[tuple[int, int], float]:
        own = clusters[one]
        return {(min(one, j), max(one, j)): own.affinity(clusters[j], *link, power) for j, link in own.links.items()}

    scores = {pair: score for one in clusters for pair, score in scores_of(one).items()}
    for _ in track(range(count - wanted), "Merging"):
        if not scores:
            break
        large = {one for one, cluster in clusters.items() if len(cluster.nodes) * wanted >= small_share * len(parts)}
        allowed = [pair for pair in scores if len(large) > wanted or not large.issuperset(pair)]
        first, second = max(allowed or scores, key=scores.__getitem__)
        links: dict[int, tuple[float, int]] = {}
        for one in (first, second):
            for other, (weight, edges) in clusters[one].links.items():
                scores.pop((min(one, other), max(one, other)), None)
                if other not in (first, second):
                    del clusters[other].links[one]
                    before = links.get(other, (0.0, 0))
                    links[other] = before[0] + weight, before[1] + edges
        for other, link in links.items():
            clusters[other].links[first] = link
        nodes = np.sort(np.concatenate([clusters[first].nodes, clusters.pop(second).nodes]))
        clusters[first] = _Cluster.of(graph, nodes, links)
        scores |= scores_of(first)
    labels = np.empty_like(parts)
    for number, cluster in enumerate(clusters.values()):
        labels[cluster.nodes] = number
    return labels


def _merge_nearest(space: Space, rows: Dataset, labels: Ints, wanted: int) -> Ints:
    """Merge clusters that no edge connects, by their closest rows or, among many, those of an even sample."""
    if (count := int(labels.max()) + 1) <= wanted:
        return labels
    sample = np.union1d(
        np.unique(labels, return_index=True)[1], np.arange(0, len(rows), 1 + len(rows) // _ROWS_FOR_GAPS)
    )
    leaders = np.arange(count)
    for pair in labels[sample[spanning_tree(space, rows.take(sample))[0]]].tolist():
        low, high = sorted(find(leaders, each) for each in pair)
        if low != high and count > wanted:
            leaders[high], count = low, count - 1
    return np.array([find(leaders, each) for each in range(len(leaders))])[labels]
