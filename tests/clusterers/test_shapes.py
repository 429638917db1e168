"""What the methods for odd shapes must find with their defaults, and what they all share."""

import re

import numpy as np
import pytest

import wekaclust
from tests import shapes
from tests.conftest import use_form
from tests.support import IRIS, cli, dataset, refusal, report

SCHEMES = ("SOM", "BIRCH", "CURE", "CHAMELEON", "DENCLUE", "STING", "WaveCluster", "CLIQUE")
LEAST = {
    "BIRCH": {"hepta": 1, "R15": 0.9},
    "CURE": {"cure-t0": 0.99, "aggregation": 0.9},
    "CHAMELEON": dict.fromkeys(("lsun", "chainlink", "cure-t0", "aggregation"), 0.95)
    | {"cluto-t7": 0.85, "cure-t2": 0.85, "cluto-t4": 0.6},
    "DENCLUE": dict.fromkeys(("hepta", "chainlink", "cluto-t4", "cluto-t7", "cure-t0"), 0.95) | {"R15": 0.9},
    "STING": dict.fromkeys(("hepta", "lsun", "chainlink", "cure-t0"), 0.95) | {"cluto-t4": 0.85, "cluto-t7": 0.85},
    "STING -cells 64 -tau 4": {"cluto-t7": 0.98},
    "WaveCluster": dict.fromkeys(("hepta", "chainlink", "cure-t0", "cluto-t4", "cluto-t7"), 0.95),
}


def fit(scheme, points):
    return wekaclust.parse(scheme).fit(wekaclust.Dataset.from_array(points))


@pytest.mark.parametrize(("scheme", "name"), [(scheme, name) for scheme in LEAST for name in LEAST[scheme]])
def test_the_public_shapes(scheme, name):
    assert shapes.score(scheme, *shapes.public(name)) >= LEAST[scheme][name] - 1e-12


@pytest.mark.parametrize("scheme", [name for name in SCHEMES if name != "CLIQUE"])
def test_round_clusters_that_touch(scheme):
    drawn = (shapes.round_clusters(np.random.default_rng(seed), 450, 3, 3, 5) for seed in range(20, 25))
    assert np.median([shapes.score(scheme, *each) for each in drawn]) >= 0.8


@pytest.mark.parametrize("scheme", ["CHAMELEON", "DENCLUE", "STING", "WaveCluster"])
def test_moons_in_noise(scheme):
    """A chance gap can break off a moon's tip, so the typical draw counts."""
    drawn = (shapes.with_noise(draw, *shapes.moons(draw, 2000)) for draw in map(np.random.default_rng, range(20, 25)))
    assert np.median([shapes.score(scheme, *each) for each in drawn]) >= 0.9


@pytest.mark.parametrize("scheme", ["DENCLUE", "STING", "WaveCluster"])
def test_one_round_cluster_stays_whole(scheme):
    labels = fit(scheme, np.random.default_rng(20).normal(size=(1500, 2))).labels
    assert (labels == 0).mean() > 0.8


@pytest.mark.parametrize("scheme", ["DENCLUE", "STING", "WaveCluster", "CLIQUE"])
def test_row_order_plays_no_part(scheme):
    draw = np.random.default_rng(21)
    points = shapes.round_clusters(draw, 4500, 2, 3, 5)[0]
    order = draw.permutation(4500)
    assert np.array_equal(fit(scheme, points).labels[order], fit(scheme, points[order]).labels)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_printed_settings_repeat_the_run(scheme):
    points, _ = shapes.round_clusters(np.random.default_rng(22), 400, 3, 3, 5)
    model = fit(scheme, points)
    chosen = re.findall(r"\((-[\w-]+)\): (\S+), chosen from the data", model.describe())
    again = fit(" ".join([scheme, *map(" ".join, chosen)]), points)
    assert bool(chosen) == (scheme != "CURE")
    assert np.array_equal(again.labels, model.labels)
    assert "chosen from the data" not in again.describe()


@pytest.mark.parametrize("scheme", SCHEMES)
def test_both_forms_and_any_number_of_threads_agree(scheme, monkeypatch, threads):
    points = shapes.round_clusters(np.random.default_rng(23), 70, 2, 2, 7)[0]
    outcomes = []
    for form, count in (("plain", 1), ("compiled", 3)):
        use_form(monkeypatch, form)
        threads(count)
        outcomes.append(fit(scheme, points).describe())
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("scheme", ["DENCLUE", "STING", "WaveCluster", "CLIQUE"])
def test_a_far_new_row_is_noise(scheme):
    model = fit(scheme, shapes.round_clusters(np.random.default_rng(24), 300, 2, 2, 9)[0])
    assert model.assign(wekaclust.Dataset.from_array([[1e300, -1e300], [0, 0]])).tolist() in ([-1, 0], [-1, 1])


@pytest.mark.parametrize("scheme", ["DENCLUE -xi 1e9", "STING -tau 1e9", "WaveCluster -tau 1e9", "CLIQUE -tau 1"])
def test_no_cluster_is_a_report_with_advice(scheme, tmp_path):
    for extra in ("--metrics", f"--json --save-model '{tmp_path / 'm'}'"):
        outcome = cli(scheme, "-c class -t", IRIS, extra)
        assert (outcome.status, "found no cluster" in outcome.err) == (0, True)
    assert "Unclustered instances : 150" in report("apply", tmp_path / "m", "-T", IRIS)


@pytest.mark.parametrize("scheme", ["SOM", "BIRCH", "CURE", "DENCLUE"])
def test_the_distance_may_be_raw_but_only_euclidean(scheme):
    data = dataset("0,0;0,1000;1,0;1,1000;0.1,1;0.1,999", "x real", "y real")
    options = ["-H", "9"] if scheme == "DENCLUE" else ["-N", "2"]
    run = wekaclust.run([scheme, "-A", "EuclideanDistance -D -R 2", *options], data)
    assert shapes.adjusted_rand(run.evaluation.labels, np.arange(6) % 2) == 1
    assert "must be EuclideanDistance" in refusal(scheme, "-A ManhattanDistance -c class -t", IRIS)


def test_a_sample_of_repeated_rows_holds_every_kind():
    points = np.repeat([[0, 0], [0, 9], [9, 0], [9, 9]], 500, axis=0)
    assert np.bincount(fit("DENCLUE -sample 200 -H 0.1 -xi 5", points).labels + 1).tolist() == [0, 500, 500, 500, 500]
