"""HierarchicalClusterer: its texts, its edge cases, and where it differs from Weka."""

import tracemalloc

import numpy as np
import pytest

import wekaclust
from tests.support import DIFFERS, IRIS, arff_text, cli, dataset, refusal, report
from wekaclust import Dataset, memory
from wekaclust.clusterers.hierarchical import LINKS
from wekaclust.errors import DataError

XY = ("x numeric", "y numeric")


def fit(words, data):
    return wekaclust.parse(f"HierarchicalClusterer {words}").fit(data)


def run(words, rows, *attributes):
    return cli(f"HierarchicalClusterer {words} -t -", stdin=arff_text(rows, *attributes))


def test_ties_follow_the_heap_or_with_the_debug_flag_the_lowest_rows():
    by_heap = "(((0.0:0.25,1.0:0.25):0,(2.0:0.25,3.0:0.25):0):0,4.0:0.25)"
    assert fit("-N 1 -P", dataset("0;1;2;3;4")).describe() == f"Cluster 0\n{by_heap}\n\n"
    traced = run("-N 1 -P -output-debug-info", "0;1;2;3;4")
    assert "((((0.0:0.25,1.0:0.25):0,2.0:0.25):0,3.0:0.25):0,4.0:0.25)" in traced.out
    assert traced.err == "".join(f"Merging 0 {row} 0.25 0.25\n" for row in range(1, 5))


def test_the_graph_is_cluster_0_even_if_that_is_one_row():
    assert fit("", dataset("1;2;4;101")).graph() == "Newick:((1.0:0.01,2.0:0.01):0.01,4.0:0.02)"
    assert fit("-B", dataset("1;2;4;101")).graph() == "Newick:((1.0:0.01,2.0:0.01):0.02,4.0:0.02)"
    model = fit("-P", dataset("101;1;2;4"))
    assert model.graph() == "Newick:101.0"
    assert model.describe().startswith("Cluster 1\n")


def test_the_model_holds_the_merges_and_the_leaf_names():
    model = fit("-N 1 -L COMPLETE", dataset("a,0;?,8;'c d',1;b,6", "name string", "x numeric"))
    assert model.leaf_names == ["a", "?", "c d", "b"]
    assert [part.tolist() for part in model.tree[1:4]] == [[0, 1, 4], [2, 3, 5], [0.125, 0.25, 1]]
    assert [model.tree.cut(count).labels().tolist() for count in (2, 3, 9)] == [
        [0, 1, 0, 1],
        [0, 1, 0, 2],
        [0, 1, 2, 3],
    ]


def test_a_tree_may_be_as_deep_as_it_has_rows():
    ever_farther_apart = Dataset.from_array(np.arange(3000.0)[:, None] ** 2)
    assert fit("-N 1 -P", ever_farther_apart).graph().startswith("Newick:" + "(" * 2999)


@pytest.mark.parametrize("link", LINKS)
def test_degenerate_data(link, both_forms):
    one = fit(f"-P -L {link}", dataset("7"))
    assert (one.cluster_count, one.labels.tolist(), one.describe()) == (1, [0], "")
    assert fit(f"-N 100 -L {link}", dataset("1;2;3")).cluster_count == 3
    assert fit(f"-N 3 -L {link}", dataset("5;5;5;5;5")).labels.tolist() == [0] * 5
    assert fit(f"-N 1 -L {link}", dataset("a;b", "name string")).graph() == "Newick:(a:0,b:0)"


def test_a_row_with_missing_values_keeps_its_cluster_in_the_tree():
    rows = "0,0;?,?;1,1;2,2;3,3"
    model = fit("", dataset(rows, *XY))
    assert model.labels.tolist() == [0, 1, 0, 0, 0]
    assert model.assign(dataset("?,?;?,1;0,0", *XY)).tolist() == [1, 0, 0]
    assert DIFFERS in run("", rows, *XY).err
    assert run("-N 1", rows, *XY).err == ""


def test_rows_whose_distance_underflows_are_each_others_nearest():
    assert fit('-N 3 -A "EuclideanDistance -D"', dataset("0;1e-200;1")).labels.tolist() == [0, 0, 2]


def test_a_row_too_far_to_measure_is_unclustered():
    assert fit("", dataset("0;1;5")).assign(dataset("1e300;4")).tolist() == [-1, 1]


def test_the_debug_flag_does_not_spoil_neighbour_joining():
    notes = 0
    for seed in range(12):
        rows = ";".join(f"{x},{y}" for x, y in np.random.default_rng(seed).random((40, 2)))
        traced = run("-N 1 -L NEIGHBOR_JOINING -output-debug-info", rows, *XY)
        notes += DIFFERS in traced.err
        # Only the last four clusters tie, and either pair of them gives the same branches.
        plain, debug = (fit(f"-L NEIGHBOR_JOINING {flag}", dataset(rows, *XY)) for flag in ("", "-output-debug-info"))
        assert np.array_equal(plain.tree.heights[:-3], debug.tree.heights[:-3])
    assert 0 < notes < 12


def test_unused_input_is_noted():
    assert "same weight" in run("", "1,{3};2;9,{0}").err
    assert "one tree whatever -N is" in run("-L NEIGHBOR_JOINING", "1;2;9").err
    assert run("-N 1 -L NEIGHBOR_JOINING", "1;2;9").err == ""


def test_link_names_take_any_letter_case():
    assert report("HierarchicalClusterer -L complete -t", IRIS) == report("HierarchicalClusterer -L COMPLETE -t", IRIS)


@pytest.mark.parametrize(
    ("words", "rows", "cause"),
    [
        ("-L FOO", "1;2", "one of SINGLE, COMPLETE"),
        ("-N 0", "1;2", "-N must be a whole number of at least 1"),
        ("--ignore first-last", "1;2", "no attributes are left"),
        ("", "", "no training rows"),
        ("", "1;Infinity", "'x' has an infinite value"),
        ('-A "EuclideanDistance -D"', "1;1e300", "'x' are too large"),
    ],
)
def test_refusals(words, rows, cause):
    assert cause in refusal(f"HierarchicalClusterer {words} -t -", stdin=arff_text(rows))


def test_an_order_that_overflows_is_refused():
    with pytest.raises(DataError, match="Raise -P"):
        fit('-A "MinkowskiDistance -P 0.0001"', dataset("0,0;1,1", *XY))


def test_what_cannot_fit_is_refused(monkeypatch, compiled):
    monkeypatch.setattr(memory, "memory_limit", lambda: 80_000_000)
    values = np.random.default_rng(0).random((5000, 2))
    for link in LINKS[1:]:
        with pytest.raises(DataError, match=r"matrix of 5,000 rows needs [12]00 MB .* Use -L SINGLE"):
            fit(f"-L {link}", Dataset.from_array(values))
    with pytest.raises(DataError, match=r"in Weka's order needs \d+ MB .* Remove duplicate rows"):
        fit("-P", Dataset.from_array(values.round()))
    assert fit("-N 4", Dataset.from_array(values.round())).cluster_count == 4  # no order changes these clusters


def test_single_needs_no_matrix_even_with_some_duplicates(compiled):
    values = np.random.default_rng(0).random((8000, 3))
    values[::100] = values[1]
    fit("-P", Dataset.from_array(values[:300]))  # compiles
    tracemalloc.start()
    fit("-P", Dataset.from_array(values))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(values)
