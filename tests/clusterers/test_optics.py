"""OPTICS against a naive version that offers every key, and its cut, text and options."""

import re
import time

import numpy as np
import pytest

import wekaclust
from tests.clusterers.neighbour_cases import DISTANCES, KINDS, distances_of, rows_of
from tests.support import IRIS, WEATHER, cli, dataset, refusal, report
from wekaclust.geometry import kdtree


def naive(distances, radius, min_rows):
    visits = np.array(sorted(range(len(distances)), key=str))
    core = np.sort(distances)[:, min_rows - 1]
    core[core > radius] = np.inf
    keys = np.full(len(core), np.inf)
    is_listed = np.zeros(len(core), dtype=bool)
    heap = []
    order = []
    while len(order) < len(core):
        row = pop(heap, keys) if heap else visits[is_listed[visits].argmin()]
        order.append(row)
        is_listed[row] = True
        offers = np.maximum(distances[row], core[row])
        is_improved = ~is_listed & (distances[row] <= radius) & (offers < keys)
        for other in visits[is_improved[visits]].tolist():
            if other not in heap:
                heap.append(other)
            keys[other] = offers[other]
            lift(heap, keys, heap.index(other))
    return order, core, keys


def lift(heap, keys, slot):
    while slot:
        parent = (slot - 1) // 2
        if not keys[heap[slot]] < keys[heap[parent]]:
            break
        heap[slot], heap[parent] = heap[parent], heap[slot]
        slot = parent


def pop(heap, keys):
    top = heap[0]
    heap[0] = heap[-1]
    heap.pop()
    slot = 0
    while children := range(2 * slot + 1, min(2 * slot + 3, len(heap))):
        child = min(children, key=lambda each: keys[heap[each]])
        if not keys[heap[child]] < keys[heap[slot]]:
            break
        heap[slot], heap[child] = heap[child], heap[slot]
        slot = child
    return top


def check_against_naive(data, distance):
    distances, radii = distances_of(distance, data)
    for radius, min_rows in zip(radii, (1, 4, len(data) // 3), strict=True):
        model = wekaclust.parse(["OPTICS", "-E", repr(radius), "-M", str(min_rows), "-A", distance]).fit(data)
        order, core_distances, reachabilities = naive(distances, radius, min_rows)
        assert model.order.tolist() == order
        assert np.array_equal(model.core_distances, core_distances)
        assert np.array_equal(model.reachabilities, reachabilities)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("kind", KINDS)
class TestAgainstNaive:
    def test_small(self, kind, distance, both_forms, monkeypatch):
        monkeypatch.setattr(kdtree, "_best_leaf_size", lambda *_: 8)
        check_against_naive(rows_of(kind, 24, 5), distance)

    def test_in_many_calls_and_threads(self, kind, distance, compiled, threads, small_pieces):
        threads(3)
        check_against_naive(rows_of(kind, 300, 6), distance)


def test_iris_has_enough_offers_for_the_radix_sort(both_forms):
    check_against_naive(wekaclust.read(IRIS).without([4]), "EuclideanDistance")


def test_rows_exactly_the_radius_apart_are_neighbours():
    assert wekaclust.parse("OPTICS -E 1 -M 2").fit(dataset("1;3")).core_distances.tolist() == [1, 1]


def test_duplicates_are_not_quadratic(compiled):
    scheme = wekaclust.parse("OPTICS -E 2")
    values = np.arange(300_000.0)[:, None] % 2
    scheme.fit(wekaclust.Dataset.from_array(values[:50]))
    started = time.process_time()
    model = scheme.fit(wekaclust.Dataset.from_array(values))
    assert time.process_time() - started < 5  # every pair would take over a minute
    assert model.reachabilities[model.order].nonzero()[0].tolist() == [0, 150_000]


class TestCut:
    @pytest.mark.parametrize("cut", [0.08, 0.12, 0.2, 0.5])
    def test_is_scikit_learns(self, cut):
        extract = pytest.importorskip("sklearn.cluster").cluster_optics_dbscan
        model = wekaclust.parse(f"OPTICS -E 0.5 -M 4 -cut {cut}").fit(wekaclust.read(IRIS).without([4]))
        arrays = {"reachability": model.reachabilities, "core_distances": model.core_distances, "ordering": model.order}
        assert np.array_equal(model.labels, extract(**arrays, eps=cut))

    def test_groups_the_core_rows_as_dbscan_does(self):
        data = rows_of("smooth", 400, 7)
        cut, dbscan = (wekaclust.parse(f"{each} 0.15 -M 4").fit(data) for each in ("OPTICS -cut", "DBSCAN -E"))
        assert np.array_equal(cut.is_core, dbscan.is_core)
        pairs = set(zip(cut.labels[cut.is_core].tolist(), dbscan.labels[cut.is_core].tolist(), strict=True))
        assert len(pairs) == cut.cluster_count == dbscan.cluster_count > 1

    def test_new_rows_take_the_nearest_row_that_is_core_at_the_cut(self):
        model = wekaclust.parse('OPTICS -E 50 -M 2 -cut 2 -A "EuclideanDistance -D"').fit(dataset("0;1;10;11;30"))
        assert model.labels.tolist() == [0, 0, 1, 1, -1]
        assert model.assign(dataset("3;3.1;9;30")).tolist() == [0, -1, 1, -1]

    @pytest.mark.parametrize(("min_rows", "labels"), [(2, [0, 0]), (3, [-1, -1])])
    def test_at_infinity(self, min_rows, labels):
        model = wekaclust.parse(f"OPTICS -E Infinity -cut Infinity -M {min_rows}").fit(dataset("1;3"))
        assert model.labels.tolist() == labels

    def test_shows_in_the_report(self):
        text = report("OPTICS -M 5 -cut 0.2 -c last -t", IRIS)
        assert " -db-output . -cut 0.2\n" in text
        assert "Number of generated clusters: 2\n" in text
        assert "Cluster 0 <-- Iris-setosa\n" in text

    def test_no_cluster_is_noted(self):
        assert "Raise -cut or lower -M" in cli("OPTICS -cut 0 -t", IRIS).err

    @pytest.mark.parametrize(("cut", "cause"), [("1", "-cut 1 is above -E 0.9"), ("-1", "of at least 0")])
    def test_must_lie_within_the_radius(self, cut, cause):
        assert cause in refusal("OPTICS -cut", cut, "-t", IRIS)


@pytest.mark.parametrize(
    ("mode", "count"), [([], 150), (["-c", "last"], 150), (["--split", 66], 51), (["-T", IRIS], 150)]
)
def test_without_a_cut_every_row_is_unclustered(mode, count):
    outcome = cli("OPTICS -t", IRIS, mode)
    assert outcome.out.endswith(f"Clustered Instances\n\n\nUnclustered instances : {count}\n")
    assert "-cut extracts" in outcome.err


def test_the_text(both_forms):
    text = report("OPTICS -E 1.1 -M 3 -t", WEATHER)
    assert (
        f"OPTICS clustering results\n{'=' * 92}\n\nClustered DataObjects: 14\nNumber of attributes: 5\n"
        "Epsilon: 1.1; minPoints: 3\nWrite results to file: no\nDistance-type: \nNumber of generated clusters: 0\n"
        "Elapsed time: #\n\n"
        "( 0.) sunny,85,85,FALSE,no                      -->  c_dist: 1.041        r_dist: UNDEFINED   \n"
        "( 1.) sunny,80,90,TRUE,no                       -->  c_dist: 1.082        r_dist: 1.041\n"
    ) in text
    assert list(map(int, re.findall(r"\((..)\.\)", text))) == [0, 1, 7, 13, 5, 10, 11, 12, 2, 9, 3, 4, 8, 6]


class TestOptions:
    def test_no_gui_changes_only_the_scheme_line(self):
        plain = report("OPTICS -t", WEATHER)
        assert 'OPTICS -E 0.9 -M 6 -A "weka.core.EuclideanDistance -R first-last" -db-output .\n' in plain
        assert report("OPTICS -no-gui -t", WEATHER) == plain.replace("-db-output", "-no-gui -db-output")

    def test_the_listing_can_go_to_a_file(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        outcome = cli("OPTICS -no-gui -F -t", WEATHER)
        (file,) = tmp_path.iterdir()
        assert re.fullmatch(r"OPTICS_[1-9]\d?-[1-9]\d?-\d{4}-(-[1-5]?\d){3}\.TXT", file.name)
        assert file.name in outcome.err
        assert file.read_text().splitlines() == [line for line in outcome.out.splitlines() if "c_dist" in line]
        assert " -F -no-gui " in outcome.out
        assert "Write results to file: yes\n" in outcome.out

    def test_no_java_object_is_written(self, tmp_path):
        outcome = cli("OPTICS -t", WEATHER, "-db-output", tmp_path / "db.ser")
        assert (outcome.status, list(tmp_path.iterdir())) == (0, [])
        assert "is not written" in outcome.err
        assert "is not written" not in cli("OPTICS -t", WEATHER, "-db-output", tmp_path).err

    def test_the_line_of_weka_3_6(self):
        package = "weka.clusterers.forOPTICSAndDBScan"
        old = f"-I {package}.Databases.SequentialDatabase -D {package}.DataObjects.ManhattanDataObject -db-output ."
        assert report("OPTICS", old, "-t", WEATHER) == report("OPTICS -A ManhattanDistance -t", WEATHER)

    def test_a_minimum_of_no_rows_is_refused(self):
        assert "-M must be a whole number of at least 1" in refusal("OPTICS -M 0 -t", WEATHER)
