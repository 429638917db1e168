"""The right answer for each entry of docs/differences.md that concerns k-means, EM, Canopy and FarthestFirst."""

import numpy as np
import pytest

import wekaclust
from tests.support import DIFFERS, IRIS, arff_text, cli, dataset, refusal, report
from wekaclust.compat.random import JavaRandom


def fit(scheme, rows, *attributes):
    """The model, and the notes that the command line gives with it."""
    outcome = cli(scheme, "-t -", stdin=arff_text(rows, *attributes))
    assert outcome.status == 0, outcome.err
    return wekaclust.parse(scheme).fit(dataset(rows, *attributes)), outcome.err


def test_a_far_row_goes_to_the_nearest_centroid():
    model, notes = fit('SimpleKMeans -A "EuclideanDistance -D"', "0;100000;1000000;1100000")
    assert sorted(model.centres.ravel()) == [50_000, 1_050_000]
    assert DIFFERS in notes


@pytest.mark.parametrize(
    ("rows", "median"), [("1;2;3;?;?", 2), ("1;?;?;?", 1), ("1,{5};2;3;10", 1), ("1,{2};2;4,{3};9,{0}", 3)]
)
def test_medians_are_weighted_and_of_the_values_present(rows, median):
    model, notes = fit("SimpleKMeans -M -N 1 -A ManhattanDistance", rows)
    assert model.centres.tolist() == model.full_data.centres.tolist() == [[median]]
    assert DIFFERS in notes


def test_the_sum_of_distances_is_weighted():
    assert fit('SimpleKMeans -N 1 -A "ManhattanDistance -D"', "1,{5};3,{2}")[0].error == 4


def test_missing_counts_stay_with_their_cluster():
    model, notes = fit("SimpleKMeans -N 3 -M -V -I 1 -S 5", "0,?;0,?;0,a;9,b;9,b", "x numeric", "c {a,b}")
    assert model.cluster_count == 2
    counts = model.clusters.totals.counts
    assert np.array_equal(counts.sum(axis=1), model.clusters.totals.sizes)
    assert counts[model.labels[0], -1] == 2
    assert DIFFERS in notes


@pytest.mark.parametrize("init", [0, 1, 3])
def test_a_row_of_weight_0_is_no_starting_point(init):
    for seed in range(8):
        model, _ = fit(f"SimpleKMeans -init {init} -S {seed}", "0;1;50,{0};60,{0};9;10")
        assert model.starts.weights.tolist() == [1, 1]


@pytest.mark.parametrize(("options", "rows"), [("", "1;1;2;2"), ("-M", "1;?;?;?")])
def test_kmeans_plus_plus_lowers_k_where_weka_crashes(options, rows):
    model, notes = fit(f"SimpleKMeans -init 1 -N 3 {options}", rows)
    assert len(model.starts) == 2
    assert DIFFERS in notes


def test_sparse_rows_give_the_dense_result():
    sparse, notes = fit("SimpleKMeans -N 1", "{0 1,1 5};{0 2};{0 3,1 6}", "x numeric", "y numeric")
    assert (
        sparse.error == fit("SimpleKMeans -N 1", "1,5;2,0;3,6", "x numeric", "y numeric")[0].error == 1.074074074074074
    )
    assert DIFFERS in notes


def test_em_is_unharmed_by_a_large_offset():
    offsets = [0, 4, 10, 25, 31, 140, 160, 175, 181, 190]
    plain, _ = fit("EM -N 2", ";".join(map(str, offsets)))
    far, notes = fit("EM -N 2", ";".join(str(1_700_000_000_000 + each) for each in offsets))
    assert far.iterations == plain.iterations
    assert far.densities.deviations == pytest.approx(plain.densities.deviations, rel=1e-12)
    assert far.densities.means - 1.7e12 == pytest.approx(plain.densities.means, abs=1e-3)
    assert DIFFERS in notes


def test_a_large_constant_has_no_deviation_in_em():
    model, _ = fit("EM -N 2", ";".join(f"{x},1700000000.1" for x in range(20)), "x numeric", "t numeric")
    assert model.densities.deviations[:, 1].tolist() == [1e-6, 1e-6]


def test_an_unclustered_row_leaves_the_log_likelihood_a_number(tmp_path):
    train = tmp_path / "train.arff"
    train.write_bytes(arff_text("1;2;3;7;8;9"))
    alone, beside = (cli("EM -N 2 -t", train, "-T -", stdin=arff_text(rows)) for rows in ("2", "2;1e200"))
    assert beside.out.split("Log likelihood")[1] == alone.out.split("Log likelihood")[1]
    assert "Unclustered instances : 1" in beside.out
    assert DIFFERS in beside.err


def test_farthest_first_sees_a_tiny_range():
    model, notes = fit("FarthestFirst", "0;0.0000001;0.0000005")
    assert model.labels[0] == model.labels[1] != model.labels[2]
    assert DIFFERS in notes


def test_equal_rows_share_a_canopy():
    model, notes = fit("Canopy", "3;3;3;3")
    assert model.labels.tolist() == [0] * 4
    assert DIFFERS in notes


@pytest.mark.parametrize("scheme", ["Canopy -t2 0.2 -periodic-pruning 40", "Canopy -M", "SimpleKMeans -N 40 -S 9"])
def test_a_split_builds_from_the_scheme_as_given(scheme):
    data = wekaclust.read(IRIS)
    result = wekaclust.run(scheme, data, split=66)
    train = data.take(JavaRandom(1).permutation(150)[:99])
    assert result.fits[1].model.describe() == wekaclust.parse(scheme).fit(train).describe()


def test_canopy_never_reorders_the_rows():
    data = wekaclust.read(IRIS)
    assert np.array_equal(
        wekaclust.run("Canopy -M", data).evaluation.labels, wekaclust.run("Canopy", data).evaluation.labels
    )


def test_saved_rows_keep_weights_and_digits_and_can_be_saved_again(tmp_path):
    first = tmp_path / "first.arff"
    second = tmp_path / "second.arff"
    report("SimpleKMeans -t - --save", first, stdin=arff_text("0.123456789012,{0.25};1e-9;7"))
    assert "\n0,0.123456789012,cluster" in first.read_text()
    assert wekaclust.read(first).weights.tolist() == [0.25, 1, 1]
    report("SimpleKMeans -t", first, "--save", second)
    assert wekaclust.read(second).names == ["Instance_number", "x", "Cluster", "Cluster_2"]


def test_a_test_file_is_matched_by_name(tmp_path):
    train = tmp_path / "train.arff"
    train.write_bytes(arff_text("1,a;1,a;1,b;1,b;1,b", "x numeric", "c {a,b}"))
    for scheme in ("SimpleKMeans", "EM -N 2"):
        expected = report(scheme, "-t", train, "-T -", stdin=arff_text("1,a;1,a;1,b", "x numeric", "c {a,b}"))
        shuffled = arff_text("a,9,1;a,9,1;b,9,1", "c {b,a}", "more numeric", "x numeric")
        assert report(scheme, "-t", train, "-T -", stdin=shuffled) == expected
        unseen = cli(scheme, "-t", train, "-T -", stdin=arff_text("1,z", "x numeric", "c {z}"))
        assert "1 (100%)" in unseen.out
        assert "never saw ('z')" in unseen.err
    assert "no attribute 'c'" in refusal("EM -t", train, "-T -", stdin=arff_text("1"))
    assert "nominal in the training" in refusal("EM -t", train, "-T -", stdin=arff_text("1,1", "x real", "c real"))


@pytest.mark.parametrize(
    ("scheme", "rows", "message"),
    [
        ("SimpleKMeans", "1;Infinity", "line 5: 'x' has an infinite value"),
        ("SimpleKMeans -V", "1e300;2", "values of 'x' are too large"),
        ("FarthestFirst", "1.7e308;-1.7e308", "too large"),
        ("Canopy", "1e300;2", "too large"),
        ("EM", "1e300;2", "too large"),
        ("EM", "1", "at least 2 rows"),
        ("EM -N 1 -M 0", "1;1;1", "Raise -M"),
        ("Canopy", "", "no training rows"),
        ("SimpleKMeans", "1,{-1};2", "row 1 has the weight -1"),
        ("SimpleKMeans", "1,{0}", "no training rows of a weight above 0"),
        ("FarthestFirst", "1,{2};2", "takes no row weights"),
    ],
)
def test_degenerate_data_is_refused_with_its_cause(scheme, rows, message):
    assert message in refusal(scheme, "-t -", stdin=arff_text(rows))


@pytest.mark.parametrize(
    ("scheme", "rows", "attributes", "note"),
    [
        ("FarthestFirst", "2020;2024", ["d date yyyy"], "the date attribute 'd' plays no part"),
        ("Canopy", "1,{2};2;3", [], "same weight"),
        ("Canopy -N 9", "1;2;3", [], "exceeds the 3 rows"),
        ("EM -N 2", "1e-12;2e-12;9e-12", [], "below -M"),
        ("SimpleKMeans -c c", "1,a;2,?;8,a;9,a", ["x real", "c {a,b}"], "Only 3 have a class and a cluster"),
    ],
)
def test_input_that_weka_leaves_unused_gets_a_note(scheme, rows, attributes, note):
    outcome = cli(scheme, "-t -", stdin=arff_text(rows, *attributes))
    assert note in outcome.err
    assert DIFFERS not in outcome.err
