import shlex
import statistics
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import wekaclust
from tests.support import IRIS, SHAPES, WEATHER, arff_text, cli, dataset, fisher_iris, refusal, report
from wekaclust import memory
from wekaclust.clusterers.clarans import descend
from wekaclust.clusterers.kmedoids import pam
from wekaclust.compat.random import JavaRandom
from wekaclust.fitting.medoids import Medoids
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry import norms
from wekaclust.geometry.space import Space

SCHEMES = ["KMedoids", "KMedoids -method PAM", "CLARANS"]
METRICS = {
    "EuclideanDistance": ("euclidean", {}),
    "SquaredEuclideanDistance": ("sqeuclidean", {}),
    "ManhattanDistance": ("cityblock", {}),
    "ChebyshevDistance": ("chebyshev", {}),
    "MinkowskiDistance -P 3": ("minkowski", {"p": 3}),
}


def fit(scheme, data):
    return wekaclust.parse(shlex.split(scheme)).fit(data)


def drawn(count, seed=0, has_ties=False):
    draw = np.random.default_rng(seed)
    values = draw.integers(5, size=(count, 3)) if has_ties else draw.normal(size=(count, 5))
    return wekaclust.Dataset.from_array(values, weights=draw.integers(1, 4, count))


def matrix_of(data, distance="EuclideanDistance"):
    unit = data.values / np.ptp(data.values, axis=0)
    metric, extra = METRICS[distance]
    return cdist(unit, unit, metric, **extra) * data.weights


def cost_of(matrix, chosen):
    return matrix[list(chosen)].min(axis=0).sum()


def best_swap(matrix, chosen):
    swapped = ([*chosen[:at], row, *chosen[at + 1 :]] for row in range(len(matrix)) for at in range(len(chosen)))
    return min(swapped, key=lambda each: cost_of(matrix, each))


def test_pam_on_iris(both_forms):
    model = fit("KMedoids -N 3 -method PAM", fisher_iris())
    assert ((model.medoid_rows + 1).tolist(), round(model.cost, 6)) == ([8, 79, 113], 29.713509)


def test_faster_pam_on_iris():
    costs = {round(fit(f"KMedoids -N 3 -S {seed}", fisher_iris()).cost, 4) for seed in range(1, 11)}
    assert costs <= {29.7135, 29.6978}


@pytest.mark.parametrize("clusters", [1, 4])
def test_pam_is_the_textbook_method(both_forms, monkeypatch, clusters):
    monkeypatch.setattr(pam, "TILE_WIDTH", 16)
    data = drawn(60)
    matrix = matrix_of(data)
    chosen = []
    swaps = 0
    for _ in range(clusters):
        chosen.append(min(range(60), key=lambda row: cost_of(matrix, [*chosen, row])))
    while True:
        better = best_swap(matrix, chosen)
        if cost_of(matrix, better) >= cost_of(matrix, chosen):
            break
        chosen = better
        swaps += 1
    model = fit(f"KMedoids -N {clusters} -method PAM", data)
    assert (model.medoid_rows.tolist(), model.swaps) == (sorted(chosen), swaps)


@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.parametrize("distance", METRICS)
def test_no_swap_improves_faster_pam(both_forms, monkeypatch, distance, has_ties):
    monkeypatch.setattr(pam, "TILE_WIDTH", 32)
    data = drawn(90, has_ties=has_ties)
    matrix = matrix_of(data, distance)
    model = fit(f"KMedoids -N 5 -A '{distance}'", data)
    assert model.cost == pytest.approx(cost_of(matrix, model.medoid_rows))
    assert model.cost == pytest.approx(matrix[model.medoid_rows[model.labels], np.arange(90)].sum())
    assert cost_of(matrix, best_swap(matrix, model.medoid_rows.tolist())) == pytest.approx(model.cost)


def test_pam_agrees_with_the_kmedoids_package():
    kmedoids = pytest.importorskip("kmedoids")
    data = wekaclust.Dataset.from_array(drawn(500).values)
    theirs = kmedoids.pam(matrix_of(data), 7)
    assert fit("KMedoids -N 7 -method PAM", data).medoid_rows.tolist() == sorted(theirs.medoids)


@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.parametrize("distance", ["EuclideanDistance", "ChebyshevDistance"])
def test_clarans_batches_are_one_trial_after_another(both_forms, distance, has_ties):
    data = drawn(260, has_ties=has_ties)
    matrix = matrix_of(data, distance)
    training = prepare(wekaclust.parse(f"CLARANS -A {distance}"), data)
    chosen = [3, 200, 50, 7]
    random = JavaRandom(5)
    failures = 0
    found = descend(Medoids(training.rows, training.space, chosen.copy()), 60, JavaRandom(5))
    while failures < 60:
        tried = chosen.copy()
        place = random.next_below(4)
        tried[place] = [row for row in range(260) if row not in chosen][random.next_below(256)]
        if cost_of(matrix, tried) < cost_of(matrix, chosen) - 1e-9:
            chosen = tried
            failures = 0
        else:
            failures += 1
    assert (found.chosen, found.cost) == (chosen, pytest.approx(cost_of(matrix, chosen)))


@pytest.mark.parametrize(("name", "clusters", "most"), [("iris", 3, 1.01), ("R15", 15, 1.07)])
def test_clarans_comes_close_to_pam(name, clusters, most):
    if name != "iris" and not SHAPES.exists():
        pytest.skip("needs the shape sets")
    data = fisher_iris() if name == "iris" else wekaclust.read(SHAPES / f"{name}.arff").without([2])
    median = statistics.median(fit(f"CLARANS -N {clusters} -S {seed}", data).cost for seed in range(1, 6))
    assert median <= most * fit(f"KMedoids -N {clusters} -method PAM", data).cost


def test_clarans_prints_its_limit_on_failures():
    assert "end a search: 250\n" in report("CLARANS -c last -t", IRIS)
    assert "end a search: 7\n" in report("CLARANS -max-neighbours 7 -c last -t", IRIS)
    assert fit("CLARANS -N 20 -restarts 1", drawn(1220)).trials_allowed == 300


@pytest.mark.parametrize("scheme", SCHEMES)
def test_threads_change_nothing(compiled, threads, scheme):
    outcomes = set()
    for count in (1, 3):
        threads(count)
        outcomes.add(fit(f"{scheme} -N 6", drawn(900)).describe())
    assert len(outcomes) == 1


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_size_of_a_call_changes_nothing(compiled, request, scheme):
    usual = fit(f"{scheme} -N 6", drawn(450)).describe()
    request.getfixturevalue("small_pieces")
    assert fit(f"{scheme} -N 6", drawn(450)).describe() == usual


@dataclass(frozen=True, eq=False)
class LookedUpSpace(Space):
    """Offers only pairs. A row's one value is its number, and its distances are that line of the matrix."""

    matrix: np.ndarray

    def embedded(self, values):
        return np.concatenate([values, self.matrix[values[..., 0].astype(int)]], axis=-1)


@pytest.mark.parametrize("method", ["PAM", "FasterPAM", "CLARANS"])
def test_a_distance_that_offers_only_pairs(both_forms, monkeypatch, method):
    monkeypatch.setattr(pam, "TILE_WIDTH", 16)

    def search(rows, space):
        medoids = Medoids(rows, space, [0, 1, 2])
        if method == "CLARANS":
            descend(medoids, 30, JavaRandom(5))
        elif method == "FasterPAM":
            pam.swap_eagerly(pam.DistanceMatrix(rows, space), medoids, 100)
        else:
            matrix = pam.DistanceMatrix(rows, space)
            medoids = pam.build(matrix, 3)
            pam.swap_best(matrix, medoids, 100)
        return medoids.chosen, medoids.cost

    data = drawn(40)
    computed = Space.plain(5)
    looked_up = LookedUpSpace(Space.plain(41, norms.GIVEN).axes, computed.distances(data.values, data))
    numbers = wekaclust.Dataset.from_array(np.arange(40)[:, None], weights=data.weights)
    assert search(numbers, looked_up) == search(data, computed)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_labels_missing_values_and_weightless_rows(scheme):
    data = dataset("5,a,{0};0,a;?,a;1,a;10,b;9,b;8,b", "x numeric", "c {a,b}")
    model = fit(scheme, data)
    assert (model.medoid_rows.tolist(), model.labels.tolist()) == ([3, 5], [0, 0, 0, 0, 1, 1, 1])
    assert model.cost == pytest.approx(0.1 + 0.46 + 0.2)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_too_few_rows_differ(scheme):
    text = arff_text("1,1;1,2;5,3;5,4", "x numeric", "y numeric")
    outcome = cli(scheme, "-N 9 -A 'EuclideanDistance -R 1' -t -", stdin=text)
    assert (outcome.status, "made only 2 of 9 clusters" in outcome.err) == (0, True)


def test_a_matrix_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 1 << 26)
    with pytest.raises(wekaclust.DataError, match=r"distance matrix of 4,000 rows needs .* Use CLARANS"):
        fit("KMedoids", drawn(4000))
    assert fit("CLARANS", drawn(4000)).cluster_count == 2


def test_overflow_is_refused_and_an_early_stop_is_noted():
    assert "would overflow" in refusal("KMedoids -A 'MinkowskiDistance -D -P 900' -t", IRIS)
    assert "stopped at -I 1" in cli("KMedoids -N 6 -method PAM -I 1 -c last -t", IRIS).err


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_saved_model_assigns_alike(scheme, tmp_path):
    trained = report(scheme, "-N 3 -t", WEATHER, "--save-model", tmp_path / "m")
    applied = report("apply", tmp_path / "m", "-T", WEATHER)
    assert applied.partition("Clustered Instances")[2] == trained.partition("Clustered Instances")[2] != ""
