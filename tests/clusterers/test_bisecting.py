import shlex

import numpy as np
import pytest
from sklearn.cluster import BisectingKMeans
from sklearn.metrics import adjusted_rand_score

import wekaclust
from tests.support import SHAPES, WEATHER, arff_text, cli, dataset, fisher_iris, refusal, report


def fit(options, data):
    return wekaclust.parse(shlex.split(f"BisectingKMeans {options}")).fit(data)


def error_of(values):
    return ((values - values.mean(axis=0)) ** 2).sum()


def blobs(count):
    draw = np.random.default_rng(0)
    return wekaclust.Dataset.from_array(
        3 * draw.normal(size=(8, 5))[np.arange(count) % 8] + draw.normal(size=(count, 5))
    )


def test_iris(both_forms):
    model = fit("-N 3", fisher_iris())
    assert (round(model.error, 6), sorted(np.bincount(model.labels))) == (6.982216, [39, 50, 61])


@pytest.mark.skipif(not SHAPES.exists(), reason="needs the shape sets")
@pytest.mark.parametrize(("name", "clusters", "least"), [("hepta", 7, 1), ("R15", 15, 0.9)])
def test_shapes(name, clusters, least):
    data = wekaclust.read(SHAPES / f"{name}.arff")
    model = fit(f"-N {clusters}", data.without([len(data.attributes) - 1]))
    assert adjusted_rand_score(data.values[:, -1], model.labels) >= least


@pytest.mark.parametrize("has_ties", [False, True])
def test_it_equals_trying_every_cluster(both_forms, has_ties):
    values = blobs(64).values.round(0 if has_ties else 9)
    parts = [np.arange(64)]

    def halves(rows):
        data = wekaclust.Dataset.from_array(values[rows])
        runs = (wekaclust.parse(f'SimpleKMeans -S {seed} -A "EuclideanDistance -D"').fit(data) for seed in (1, 2, 3))
        labels = min(runs, key=lambda run: run.error).labels
        return rows[labels == 0], rows[labels == 1]

    for _ in range(5):
        best = np.argmax([error_of(values[rows]) - sum(error_of(values[h]) for h in halves(rows)) for rows in parts])
        parts[best], added = halves(parts[best])
        parts.append(added)
    model = fit("-N 6 -restarts 3 -A 'EuclideanDistance -D'", wekaclust.Dataset.from_array(values))
    assert [np.flatnonzero(model.labels == number).tolist() for number in range(6)] == [p.tolist() for p in parts]
    assert model.error == pytest.approx(error_of(values) - model.splits.gains.sum())


def test_the_largest_gain_wins_over_the_largest_error():
    spread_evenly = np.linspace(0, 10, 40)
    two_lumps = np.repeat([100, 105.5], 20)
    assert error_of(spread_evenly) > error_of(two_lumps)
    labels = fit("-N 3", wekaclust.Dataset.from_array(np.r_[spread_evenly, two_lumps][:, None])).labels
    assert (len(set(labels[:40])), len(set(labels[40:]))) == (1, 2)


def test_sampled_starts_on_many_rows(compiled, threads):
    data = blobs(90_000)
    texts = set()
    for count in (1, 3):
        threads(count)
        model = fit("-N 8 -restarts 4", data)
        texts.add(model.describe())
    unit = data.values / np.ptp(data.values, axis=0)
    assert len(texts) == 1
    assert np.array_equal(model.assign(data), model.labels)
    assert model.error == pytest.approx(sum(error_of(unit[model.labels == number]) for number in range(8)))
    assert model.error <= 1.005 * BisectingKMeans(8, n_init=4, random_state=0).fit(unit).inertia_


def test_a_sample_that_misses_the_only_other_row():
    model = fit("-sample 5", wekaclust.Dataset.from_array((np.arange(500) == 123)[:, None]))
    assert np.flatnonzero(model.labels).tolist() == [123]


def test_weights():
    model = fit("", dataset("0,{3};1;9,{0};10"))
    assert sorted(model.centre_values()[:, 0]) == [0.25, 10]
    assert model.labels[2] == model.labels[3]


def test_too_few_rows_differ_and_other_distances():
    assert "made only 2 of 5" in cli("BisectingKMeans -N 5 -t -", stdin=arff_text("0.1;0.1;0.1;0.7;0.7;0.7")).err
    assert "-A must be EuclideanDistance" in refusal("BisectingKMeans -A ManhattanDistance -t", WEATHER)


@pytest.mark.parametrize("clusters", [1, 4])
def test_a_saved_model_assigns_alike(clusters, tmp_path):
    trained = report(f"BisectingKMeans -N {clusters} -t", WEATHER, "--save-model", tmp_path / "m")
    applied = report("apply", tmp_path / "m", "-T", WEATHER)
    assert applied.partition("Clustered Instances")[2] == trained.partition("Clustered Instances")[2] != ""
