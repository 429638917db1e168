"""The fast searches against the definition: every value from the members, and every pair in a whole heap."""

from itertools import combinations, product

import numpy as np
import pytest

import wekaclust
from wekaclust import Dataset
from wekaclust.clusterers.diana.splits import divide
from wekaclust.clusterers.hierarchical import LINKS
from wekaclust.compat.sums import ordered_sum, ordered_sums
from wekaclust.errors import OptionError
from wekaclust.geometry import norms
from wekaclust.geometry.space import Space
from wekaclust.linkage import textbook_links, weka_ties
from wekaclust.linkage.dendrogram import Dendrogram

MERGING_LINKS = LINKS[:-1]


class JavaHeap(list):
    def push(self, entry):
        self.append(entry)
        slot = len(self) - 1
        while slot and entry[0] < self[(slot - 1) // 2][0]:
            self[slot] = self[(slot - 1) // 2]
            slot = (slot - 1) // 2
        self[slot] = entry

    def pop_least(self):
        least = self[0]
        entry = self.pop()
        slot = 0
        while (child := 2 * slot + 1) < len(self):
            if child + 1 < len(self) and self[child + 1][0] < self[child][0]:
                child += 1
            if not self[child][0] < entry[0]:
                break
            self[slot] = self[child]
            slot = child
        if self:
            self[slot] = entry
        return least


def naive_value(link, space, data):
    matrix = space.distances(data.values, data)

    def centre(rows):
        return ordered_sums(data.values[rows], axis=0)[None] / len(rows)

    def spread(rows):
        return ordered_sum(space.distances(centre(rows), data, np.array(rows))[0]) / len(rows) * len(rows)

    def within(rows):
        return np.array([matrix[pair] for pair in combinations(rows, 2)])

    def between(a, b):
        return matrix[a][:, b].ravel()

    return {
        "SINGLE": lambda a, b: between(a, b).min(),
        "COMPLETE": lambda a, b: between(a, b).max(),
        "AVERAGE": lambda a, b: ordered_sum(between(a, b)) / (len(a) * len(b)),
        "MEAN": lambda a, b: ordered_sum(within(a + b)) / len(within(a + b)),
        "ADJCOMPLETE": lambda a, b: between(a, b).max() - max([0, *within(a), *within(b)]),
        "CENTROID": lambda a, b: space.distances(centre(a), Dataset.from_array(centre(b))).item(),
        "WARD": lambda a, b: spread(a + b) - spread(a) - spread(b),
    }[link]


def naive_tree(scheme, data):
    value = naive_value(scheme.link, scheme.distance.fit(data), data)
    members = {row: [row] for row in range(len(data))}
    heap = JavaHeap()
    pairs = []
    heights = []

    def push(i, j):
        height = value(members[i], members[j])
        heap.push(((height, i, j) if scheme.debug else (height,), i, j, len(members[i]), len(members[j])))

    for pair in combinations(members, 2):
        push(*pair)
    while len(members) > scheme.clusters:
        (height, *_), i, j, *sizes = heap.pop_least()
        if sizes == [len(members.get(i, ())), len(members.get(j, ()))]:
            members[i] += members.pop(j)
            pairs.append((i, j))
            heights.append(height)
            for other in members:
                if other != i:
                    push(min(i, other), max(i, other))
    return Dendrogram.from_pairs(len(data), pairs, np.array(heights))


def merges(tree):
    """In no order, since unrelated merges of equal height may be made in any."""
    lowest = tree.lowest_rows()
    sizes = [1] * tree.leaf_count
    for left, right in zip(tree.left, tree.right, strict=True):
        sizes.append(sizes[left] + sizes[right])
    return set(zip(lowest[tree.left], lowest[tree.right], sizes[tree.leaf_count :], tree.heights, strict=True))


def drawn(kind, count, seed=0):
    draw = np.random.default_rng(seed)
    values = draw.normal(size=(count, 3))
    if kind == "lattice":
        values = draw.integers(4, size=(count, 3))
    elif kind == "duplicates":
        values[draw.integers(count, size=count // 4)] = values[:2].repeat(count, axis=0)[-(count // 4) :]
    elif kind == "missing":
        values = np.where(draw.random(values.shape) < 0.15, np.nan, values.round())
    return Dataset.from_array(values)


def check(words, data):
    scheme = wekaclust.parse(f"HierarchicalClusterer -P {words}")
    assert merges(scheme.fit(data).tree) == merges(naive_tree(scheme, data))


@pytest.mark.parametrize("kind", ["continuous", "lattice", "duplicates", "missing"])
@pytest.mark.parametrize("link", MERGING_LINKS)
def test_the_merges_and_their_bits_are_the_definitions(link, kind, both_forms):
    for seed, words in enumerate(["-N 1", "-N 5 -A ManhattanDistance", "-N 2 -output-debug-info"]):
        check(f"-L {link} {words}", drawn(kind, 22, seed))


@pytest.mark.parametrize("kind", ["continuous", "lattice", "duplicates"])
@pytest.mark.parametrize("link", ["SINGLE", "COMPLETE", "AVERAGE"])
def test_several_blocks_calls_and_threads(link, kind, compiled, threads, small_pieces, monkeypatch):
    threads(3)
    monkeypatch.setattr(weka_ties, "ROWS_WORTH_REORDERING", 0)
    check(f"-N 3 -L {link}", drawn(kind, 215))


def test_a_long_run_of_outdated_entries_is_popped_in_parts(small_pieces, monkeypatch):
    monkeypatch.setattr("wekaclust.jit.kernels.STEPS_BEFORE_LOADING", np.inf)
    check("-N 1 -L COMPLETE", drawn("lattice", 30))


def test_single_without_a_printed_tree_has_the_same_clusters_and_graph():
    for seed, clusters in product(range(3), (1, 2, 9, 30)):
        data = drawn("lattice", 40, seed)
        words = f"HierarchicalClusterer -N {clusters}"
        silent, printed = (wekaclust.parse(words + flag).fit(data) for flag in ("", " -P"))
        assert np.array_equal(silent.tree.labels(), printed.tree.labels())
        assert silent.graph() == printed.graph()


@pytest.mark.parametrize("link", ["SINGLE", "COMPLETE", "AVERAGE", "CENTROID"])
def test_large_trees_are_scipys(link, compiled):
    from scipy.cluster.hierarchy import linkage

    data = drawn("continuous", 1200)
    tree = wekaclust.parse(f'HierarchicalClusterer -N 1 -L {link} -A "EuclideanDistance -D"').fit(data).tree
    expected = linkage(data.values, link.lower())
    assert np.array_equal(np.sort([tree.left, tree.right], axis=0).T, expected[:, :2])
    assert np.allclose(tree.heights, expected[:, 2], rtol=1e-9, atol=0)


def test_neighbour_joining_finds_the_branches_of_an_additive_tree(both_forms):
    # Under the Manhattan distance each column is an edge, of the tree ((0:1,1:2):6,2:3,(3:4,4:5):7).
    rows = np.hstack([np.diag([1, 2, 3, 4, 5]), [[6, 0], [6, 0], [0, 0], [0, 7], [0, 7]]])
    scheme = wekaclust.parse('HierarchicalClusterer -N 1 -L NEIGHBOR_JOINING -A "ManhattanDistance -D"')
    tree = scheme.fit(Dataset.from_array(rows)).tree
    lengths = dict(zip([*tree.left, *tree.right], [*tree.heights, *tree.right_heights], strict=True))
    assert (tree.left[0], tree.right[0]) == (3, 4)
    assert [lengths[row] for row in (0, 1, 3, 4)] == pytest.approx([1, 2, 4, 5])


@pytest.mark.parametrize("distance", ["EuclideanDistance", "ChebyshevDistance", "MinkowskiDistance -P 3"])
def test_a_new_row_takes_the_cluster_of_the_first_nearest(distance, both_forms):
    training = drawn("lattice", 50)
    rows = Dataset.from_array(drawn("lattice", 450, 1).values + np.array([0.5, 0, 0]))
    model = wekaclust.parse(["HierarchicalClusterer", "-N", "20", "-A", distance]).fit(training)
    for data, labels in ((rows, model.assign(rows)), (training, model.labels)):
        nearest = model.space.distances(training.values, data).argmin(axis=0)
        assert np.array_equal(labels, model.tree.labels()[nearest])


class SquaringSpace(Space):
    def embedded(self, values):
        return values**2


ENGINES = [*(f"Weka {link}" for link in LINKS), *(f"textbook {link}" for link in textbook_links.LINKS), "DIANA"]
NEED_COORDINATES = ("CENTROID", "WARD")


def tree_by(engine, space, data):
    """As lists, which can be compared."""
    family, _, link = engine.partition(" ")
    if family == "Weka":
        tree = wekaclust.parse(f"HierarchicalClusterer -N 1 -L {link}").grow(space, data, any_shape=False)
    elif family == "textbook":
        tree = textbook_links.row_tree(link, space, data)
    else:
        tree = divide(space, data)
    return tree.children(), tree.heights.tolist(), tree.right_heights.tolist()


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_sees_the_rows_as_the_space_embeds_them(engine, both_forms):
    data = drawn("lattice", 30)
    plain = Space.plain(3)
    expected = tree_by(engine, plain, Dataset.from_array(data.values**2))
    assert tree_by(engine, SquaringSpace(plain.axes), data) == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_given_distances_serve_every_link_that_needs_no_centres(engine, both_forms):
    data = drawn("lattice", 30)
    plain = Space.plain(3)
    numbered_distances = np.column_stack([np.arange(len(data)), plain.distances(data.values, data)])
    given = Dataset.from_array(numbered_distances)
    space = Space.plain(1 + len(data), norms.GIVEN)
    if engine.endswith(NEED_COORDINATES):
        with pytest.raises(OptionError, match="needs the centres of clusters"):
            tree_by(engine, space, given)
    else:
        assert tree_by(engine, space, given) == tree_by(engine, plain, data)
