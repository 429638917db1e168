"""A distance that the product lacks needs only a class and a line in the registry: no scheme has to know of it."""

import sys
from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import DBSCAN, OPTICS
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import wekaclust
from wekaclust.analysis.silhouette import silhouettes
from wekaclust.data.dataset import Dataset
from wekaclust.errors import OptionError
from wekaclust.geometry import norms
from wekaclust.geometry.distances import Distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.space import Space
from wekaclust.model_file import tags
from wekaclust.scheme import registry
from wekaclust.scheme.base import parse_scheme


def unit_rows(values):
    """Of length 1 / sqrt(2), so that the squared distance between two is 1 minus their cosine."""
    return values / np.sqrt(2 * (values * values).sum(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class CosineSpace(Space):
    source: Space  # picks and scales the attributes

    def embedded(self, values):
        return unit_rows(self.source.coordinates(values))


class CosineDistance(Distance):
    """One minus the cosine of the angle between two rows."""

    norm = norms.SQUARED_EUCLIDEAN

    def space(self, data, lowest, highest, skipped=()):
        source = super().space(data, lowest, highest, skipped)
        axes = Space.plain(len(source.axes.columns), self.norm).axes
        return CosineSpace(axes._replace(bottom=-axes.top), source)


class GivenSpace(Space):
    def embedded(self, values):
        """A row at distance 0 from a training row stands for that row."""
        is_zero = values == 0
        numbers = np.where(is_zero.any(axis=-1), is_zero.argmax(axis=-1), -1)
        return np.concatenate([numbers[..., None], values], axis=-1)


class GivenDistance(Distance):
    """Each attribute is the distance to one training row."""

    norm = norms.GIVEN

    def space(self, data, lowest, highest, skipped=()):
        axes = Space.plain(1 + len(data.attributes), self.norm).axes
        return GivenSpace(axes._replace(top=np.append(len(data), highest)))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    module = SimpleNamespace(CosineDistance=CosineDistance, GivenDistance=GivenDistance)
    monkeypatch.setitem(sys.modules, "wekaclust.new_distances", module)
    for short_name in vars(module):
        name = f"wekaclust.core.{short_name}"
        monkeypatch.setitem(registry.SCHEMES[registry.DISTANCE], name, "new_distances")
        monkeypatch.setitem(registry.KINDS, name, registry.DISTANCE)
        monkeypatch.setitem(registry.FULL_NAMES, short_name, name)


class Rows(NamedTuple):
    distance: str
    training: Dataset
    new: Dataset

    def fit(self, scheme):
        return wekaclust.parse([*scheme.split(), "-A", self.distance]).fit(self.training)

    def space(self):
        return parse_scheme(self.distance, registry.DISTANCE).fit(self.training)


class Case(NamedTuple):
    rows: Rows
    equivalent: Rows  # points between which a built-in distance is the same
    matrix: np.ndarray  # scipy's distances between the training rows
    to_training: np.ndarray  # and from each new row to them
    radius: float  # at which there are clusters, border rows and noise


def rows_of(distance, training, new):
    return Rows(distance, Dataset.from_array(training), Dataset.from_array(new))


def case_of(name, count=45):
    draw = np.random.default_rng(3)
    points = 3 * np.eye(3)[draw.integers(3, size=count + 15)] + 0.7 * draw.normal(size=(count + 15, 3))
    points *= draw.uniform(1, 3, size=(len(points), 1))  # so that angles and lengths disagree
    training = points[:count]
    new = points[count:]
    matrix = cdist(training, training, name)
    np.fill_diagonal(matrix, 0)
    to_training = cdist(new, training, name)
    radius = round(float(np.quantile(matrix, 0.12)), 4)
    if name == "cosine":
        rows = rows_of("CosineDistance -D", training, new)
        equivalent = rows_of("SquaredEuclideanDistance -D", unit_rows(training), unit_rows(new))
    else:
        rows = rows_of("GivenDistance", matrix, to_training)
        equivalent = rows_of("EuclideanDistance -D", training, new)
    return Case(rows, equivalent, matrix, to_training, radius)


@pytest.fixture(params=["cosine", "euclidean"], ids=["cosine", "given"])
def case(request):
    return case_of(request.param)


def test_the_distances_are_scipys(case, both_forms):
    space = case.rows.space()
    training = case.rows.training
    new = case.rows.new
    assert np.allclose(space.distances(training.values, training), case.matrix)
    assert np.allclose(space.distances(new.values, training), case.to_training)
    assert np.allclose(space.distances(training.values, new), case.to_training.T)
    assert np.allclose(space.paired_distances(training.values, new, np.arange(len(new))), case.to_training.diagonal())


@pytest.mark.parametrize("link", ["SINGLE", "COMPLETE", "AVERAGE"])
@pytest.mark.parametrize("scheme", ["AGNES", "HierarchicalClusterer"])
def test_merges_are_scipys(scheme, link, case, both_forms):
    model = case.rows.fit(f"{scheme} -N 4 -L {link}")
    merges = linkage(squareform(case.matrix, checks=False), link.lower())
    assert adjusted_rand_score(model.labels, fcluster(merges, 4, "maxclust")) == 1
    assert np.allclose(np.sort(model.tree.heights), merges[: len(model.tree.heights), 2])
    assert np.array_equal(model.assign(case.rows.new), model.labels[case.to_training.argmin(axis=1)])


@pytest.mark.parametrize(
    "scheme",
    [
        "AGNES -N 3 -L MEDIAN",
        "HierarchicalClusterer -N 3 -L MEAN",
        "HierarchicalClusterer -N 3 -L ADJCOMPLETE",
        "DIANA -N 4",
        "KMedoids -N 4",
        "CLARANS -N 4",
        "DBSCAN -M 4 -E {radius}",
        "OPTICS -M 4 -E 100 -cut {radius}",
    ],
)
def test_a_run_equals_that_on_equivalent_points(scheme, case, both_forms):
    check_against_equivalent(scheme.format(radius=case.radius), case)


def check_against_equivalent(scheme, case):
    model = case.rows.fit(scheme)
    expected = case.equivalent.fit(scheme)
    assert model.cluster_count > 1
    assert np.array_equal(model.labels, expected.labels)
    assert np.array_equal(model.assign(case.rows.new), expected.assign(case.equivalent.new))


@pytest.mark.parametrize("name", ["cosine", "euclidean"], ids=["cosine", "given"])
def test_density_is_scikit_learns_on_more_rows_than_a_leaf_holds(name, compiled, threads, small_pieces):
    threads(3)
    case = case_of(name, 300)
    model = case.rows.fit(f"DBSCAN -M 30 -E {case.radius}")
    expected = DBSCAN(eps=case.radius, min_samples=30, metric="precomputed").fit(case.matrix)
    cores = expected.core_sample_indices_
    assert np.array_equal(np.flatnonzero(model.is_core), cores)
    assert np.array_equal(model.labels < 0, expected.labels_ < 0)
    assert adjusted_rand_score(model.labels[cores], expected.labels_[cores]) == 1

    core_distances = OPTICS(min_samples=5, metric="precomputed").fit(case.matrix).core_distances_
    assert np.allclose(case.rows.fit("OPTICS -M 5 -E 100").core_distances, core_distances)


def test_the_silhouette_is_scikit_learns(case, both_forms):
    labels = case.rows.fit("AGNES -N 3").labels
    found = silhouettes(case.rows.space(), case.rows.training, labels)
    assert np.allclose(found.values, silhouette_samples(case.matrix, labels, metric="precomputed"))


def test_given_distances_make_a_tree_without_boxes():
    rows = case_of("euclidean").rows
    space = rows.space()
    tree = KDTree.build(space.axes, space.coordinates(rows.training.values), leaf_size=4)
    assert len(tree.blocks) == 1


def test_two_new_rows_have_no_given_distance(both_forms):
    rows = case_of("euclidean").rows
    assert np.isnan(rows.space().distances(rows.new.values, rows.new)).all()


@pytest.mark.parametrize("scheme", ["AGNES -L WARD", "SimpleKMeans", "DENCLUE"])
def test_a_method_that_needs_means_refuses_given_distances(scheme):
    with pytest.raises(OptionError):
        case_of("euclidean").rows.fit(scheme)


def test_rows_are_embedded_once_however_many_cores_share_them(compiled, threads, monkeypatch):
    threads(3)
    rows = case_of("cosine").rows
    space = rows.space()
    lengths = []

    def embedded(_, values):
        lengths.append(len(values))
        return unit_rows(values)

    monkeypatch.setattr(CosineSpace, "embedded", embedded)
    centres = rows.training.values[:2]
    space.nearest(centres, rows.training)
    space.reduced_distances(centres, rows.training)
    space.in_single_precision(rows.training)
    assert sorted(lengths) == [2, 2, 45, 45, 45]


@pytest.mark.parametrize("scheme", ["AGNES -N 3", "KMedoids -N 3", "DBSCAN -M 4 -E {radius}"])
def test_a_model_is_saved_once_its_space_has_a_tag(scheme, case, monkeypatch, tmp_path):
    for space in (CosineSpace, GivenSpace):
        home = f"new_distances:{space.__name__}"
        monkeypatch.setattr(space, "__module__", "wekaclust.new_distances")
        monkeypatch.setattr(sys.modules["wekaclust.new_distances"], space.__name__, space, raising=False)
        monkeypatch.setitem(tags.RECORDS, space.__name__, tags.Stored(home))
        monkeypatch.setitem(tags._TAGS, home, space.__name__)
    model = case.rows.fit(scheme.format(radius=case.radius))
    wekaclust.save_model(model, tmp_path / "saved.model")
    loaded = wekaclust.load_model(tmp_path / "saved.model")
    assert np.array_equal(loaded.assign(case.rows.new), model.assign(case.rows.new))
