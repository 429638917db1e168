"""DBSCAN against a naive version that grows one cluster after another, and its text and options."""

import re
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

import wekaclust
from tests.clusterers.neighbour_cases import DISTANCES, KINDS, distances_of, rows_of
from tests.support import DIFFERS, IRIS, WEATHER, arff_text, cli, dataset, refusal, report
from wekaclust.geometry import kdtree

OLD = "weka.clusterers.forOPTICSAndDBScan"
RAW = '-A "EuclideanDistance -D"'


def naive(distances, radius, min_rows):
    is_near = distances < radius
    is_core = is_near.sum(axis=1) >= min_rows
    labels = np.full(len(distances), -1)
    cluster = 0
    for founder in sorted(range(len(labels)), key=str):
        if is_core[founder] and labels[founder] < 0:
            labels[is_near[founder]] = cluster
            waiting = np.flatnonzero(is_near[founder] & is_core).tolist()
            while waiting:
                reached = is_near[waiting.pop()] & (labels < 0)
                labels[reached] = cluster
                waiting += np.flatnonzero(reached & is_core).tolist()
            cluster += 1
    return labels, is_core


def check_against_naive(data, distance):
    distances, radii = distances_of(distance, data)
    for radius, min_rows in zip(radii * 2, (1, 4, 5, 6, len(data) // 10, len(data) * 3 // 4), strict=True):
        model = wekaclust.parse(["DBSCAN", "-E", repr(radius), "-M", str(min_rows), "-A", distance]).fit(data)
        labels, is_core = naive(distances, radius, min_rows)
        assert np.array_equal(model.labels, labels)
        assert np.array_equal(model.is_core, is_core)
        assert model.cluster_count == labels.max() + 1
        assert np.array_equal(model.assign(data)[is_core], labels[is_core])
        assert np.array_equal(model.assign(data) < 0, labels < 0)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("kind", KINDS)
class TestAgainstNaive:
    def test_small(self, kind, distance, both_forms, monkeypatch):
        monkeypatch.setattr(kdtree, "_best_leaf_size", lambda *_: 8)
        check_against_naive(rows_of(kind, 24, 3), distance)

    def test_in_many_calls_and_threads(self, kind, distance, compiled, threads, small_pieces):
        threads(3)
        check_against_naive(rows_of(kind, 400, 4), distance)


@pytest.mark.parametrize(("options", "counts"), [("-E 0.2 -M 5", [49, 98]), ("-E 0.2 -M 2", [49, 98, 2])])
def test_the_textbook_runs(options, counts, both_forms):
    evaluation = wekaclust.run(f"DBSCAN {options}", wekaclust.read(IRIS), ignore="class").evaluation
    assert (evaluation.counts.tolist(), evaluation.unclustered) == (counts, 150 - sum(counts))


def test_iris_at_a_radius_where_the_order_of_growth_matters():
    data = wekaclust.read(IRIS).without([4])
    model = wekaclust.parse("DBSCAN -E 0.1 -M 4").fit(data)
    assert model.cluster_count == 8
    assert np.array_equal(model.labels, naive(distances_of("EuclideanDistance", data)[0], 0.1, 4)[0])


def test_a_later_founder_takes_a_border_row():
    model = wekaclust.parse(f"DBSCAN -E 4.5 -M 4 {RAW}").fit(dataset("0;1;2;3;7;11;12;13;14"))
    assert model.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1]
    assert np.flatnonzero(~model.is_core).tolist() == [4]


def test_rows_exactly_the_radius_apart_are_not_neighbours():
    assert wekaclust.parse("DBSCAN -E 1 -M 2").fit(dataset("1;3")).labels.tolist() == [-1, -1]


@pytest.mark.parametrize("options", ["-E 0.9", "-E 0.01", "-E 0.01 -M 20000"])
def test_wide_radii_and_duplicates_are_not_quadratic(options, compiled):
    values = np.random.default_rng(0).integers(2, size=(300_000, 2)) * [1.0, 0.0]
    scheme = wekaclust.parse(f"DBSCAN {options}")
    scheme.fit(wekaclust.Dataset.from_array(values[:50]))
    started = time.process_time()
    model = scheme.fit(wekaclust.Dataset.from_array(values))
    assert time.process_time() - started < 5  # every pair would take over a minute
    assert np.array_equal(model.labels, values[:, 0] != values[0, 0])


class TestNewRows:
    def test_take_the_nearest_core_rows_cluster(self, both_forms):
        model = wekaclust.parse(f"DBSCAN -E 4 -M 3 {RAW}").fit(dataset("11;12;13;3;4;5;-0.5;100"))
        assert model.labels.tolist() == [0, 0, 0, 1, 1, 1, 1, -1]
        # A tie goes to the earlier row; 17 is on the boundary; -2 is near a border row only; the mean is 18.4.
        assert model.assign(dataset("7.9;8;16.9;17;-2;100;?;1e308")).tolist() == [1, 0, 0, -1, -1, -1, -1, -1]

    def test_an_unseen_label_differs_from_all(self):
        model = wekaclust.parse("DBSCAN -M 2").fit(dataset("a;a;b;b", "c {a,b}"))
        assert model.assign(dataset("b;z;?", "c {z,b}")).tolist() == [1, -1, 0]

    def test_the_difference_is_noted_when_there_is_one(self, tmp_path):
        train = tmp_path / "a.arff"
        test = tmp_path / "b.arff"
        train.write_bytes(arff_text("0;1;2;50;51;100"))
        test.write_bytes(arff_text(";".join(["100"] * 8)))
        outcome = cli("DBSCAN -E 0.1 -M 2 -t", train, "-T", test)
        assert outcome.out.endswith("Clustered Instances\n\n\nUnclustered instances : 8\n")
        assert DIFFERS in outcome.err
        assert cli("DBSCAN -E 0.1 -M 2 -t", train, "-T", train).err == ""

    def test_a_split_scores_the_rows_that_were_held_out(self):
        run = wekaclust.run("DBSCAN -E 0.4", wekaclust.read(IRIS), split=66)
        pairs = set(zip(run.evaluation.rows.values[:, 4].tolist(), run.evaluation.labels.tolist(), strict=True))
        assert len({pair for pair in pairs if pair[1] >= 0}) == 3


class TestText:
    def test_the_model(self):
        text = report("DBSCAN -E 1.1 -M 3 -t", WEATHER)
        assert (
            f"DBSCAN clustering results\n{'=' * 88}\n\nClustered DataObjects: 14\nNumber of attributes: 5\n"
            "Epsilon: 1.1; minPoints: 3\nDistance-type: \nNumber of generated clusters: 2\nElapsed time: #\n\n"
            f"( 0.) {'sunny,85,85,FALSE,no':69}  -->  0\n"
        ) in text
        assert f"\n(13.) {'rainy,71,91,TRUE,no':69}  -->  0\n\n\n\nTime taken" in text
        assert f"\n( 6.) {'overcast,64,65,TRUE,yes':69}  -->  NOISE\n" in text

    @pytest.mark.parametrize(
        ("seconds", "text"), [(0.0, ".0"), (0.012, ".01"), (0.2, ".2"), (0.999, "1.0"), (10.0, "10.0"), (12.5, "12.5")]
    )
    def test_the_elapsed_time(self, seconds, text):
        model = replace(wekaclust.parse("DBSCAN").fit(dataset("1")), seconds=seconds)
        assert f"\nElapsed time: {text}\n" in model.describe()

    def test_rows_are_filled_and_cut_as_java_counts(self):
        labels = ["a" * 80, "é😀", "b" * 66 + "😀"]
        data = dataset(f"1,{labels[0]};?,{labels[1]};3,{labels[2]};{{0 2}}", "x numeric", f"c {{{','.join(labels)}}}")
        lines = wekaclust.parse("DBSCAN").fit(data).describe().splitlines()[-5:-1]
        texts = ["1," + "a" * 67, "2,é😀" + " " * 64, "3," + "b" * 66 + "?", "{0 2}" + " " * 64]
        assert lines == [f"({row}.) {text}  -->  NOISE" for row, text in enumerate(texts)]

    def test_a_listing_of_several_pieces(self, compiled):
        values = np.arange(1100.0)[:, None] // 100 * np.ones(1000)
        model = wekaclust.parse("DBSCAN").fit(wekaclust.Dataset.from_array(values))
        assert model.describe().splitlines()[10:-1] == [
            f"({row:4}.) {f'{row // 100},' * 35:.69}  -->  {label}" for row, label in enumerate(model.labels)
        ]


class TestOptions:
    @pytest.mark.parametrize("name", ["Euclidean", "Euclidian", "Manhattan"])
    def test_the_line_of_weka_3_6(self, name):
        old = f"weka.clusterers.DBScan -E 0.2 -M 5 -I {OLD}.Databases.SequentialDatabase"
        new = f"DBSCAN -E 0.2 -M 5 -A {name.replace('dian', 'dean')}Distance"
        assert report(old, f"-D {OLD}.DataObjects.{name}DataObject -t", IRIS) == report(new, "-t", IRIS)

    @pytest.mark.parametrize(
        ("options", "cause"),
        [
            ("-E -1", "-E must be a number of at least 0"),
            ("-E NaN", "-E must be a number of at least 0"),
            ("-M 0", "-M must be a whole number of at least 1"),
            ("-I my.Index", "-I must be one of SequentialDatabase"),
            ("-A ChebyshevDistance -D ManhattanDataObject", "both choose the distance"),
            ("--split 1", "no training rows"),
        ],
    )
    def test_refusals(self, options, cause):
        assert cause in refusal("DBSCAN", options, "-t", WEATHER)


class TestOddData:
    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            (arff_text(""), "no training rows"),
            (arff_text("1;2,{3}"), "takes no row weights"),
            (arff_text("1;Infinity"), "infinite value"),
            (arff_text("a", "s string"), "cannot use the string attribute"),
        ],
    )
    def test_refusals(self, text, cause):
        assert cause in refusal("DBSCAN -t -", stdin=text)

    @pytest.mark.parametrize("options", ["-E 0.3 -M 3", "-E 0 -M 1", "-M 2147483647"])
    def test_no_cluster_gives_a_note_and_no_class_table(self, options):
        outcome = cli("DBSCAN", options, "-c last -t -", stdin=arff_text("1,a", "x numeric", "c {a}"))
        assert (outcome.status, outcome.out.splitlines()[-1]) == (0, "Unclustered instances : 1")
        assert re.search(
            r"no row has -M \d+ rows within -E [\d.]+\. (Lower -M|The neighbour distances suggest -E)", outcome.err
        )

    def test_dates_alone_make_one_cluster(self, both_forms):
        days = ";".join(f"{year}" for year in range(1700, 2000))
        assert not wekaclust.parse("DBSCAN").fit(dataset(days, "d date yyyy")).labels.any()

    def test_a_density_wrapper_refuses_noise(self):
        assert "unclustered" in refusal("MakeDensityBasedClusterer -t", IRIS, "-W DBSCAN -- -E 0.1")


@pytest.mark.parametrize("scheme", ["DBSCAN", "OPTICS"])
def test_a_small_run_loads_no_machine_code(scheme):
    program = "import sys, wekaclust as w; w.render(w.run(sys.argv[1], w.read(sys.argv[2]))); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program, scheme, WEATHER], capture_output=True, check=True).stdout
    assert {b"scipy", b"numba", b"llvmlite"}.isdisjoint(modules.split())
