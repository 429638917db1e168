import math
from dataclasses import replace

import numpy as np
import pytest

import wekaclust
from tests.support import DIFFERS, IRIS, arff_text, cli, dataset, refusal, report
from wekaclust.clusterers.sib import costs as sib_costs
from wekaclust.compat.random import JavaRandom
from wekaclust.data.sparse import SparseRows

XY = ("x numeric", "y numeric")


def total(values):
    return np.cumsum(values, axis=0)[-1] if len(values) else 0.0


def entropy(values):
    return -total([value * math.log(value) for value in values if value])


def cost(mass, row, row_total, prior, profile):
    a = mass / (mass + prior)
    b = prior / (mass + prior)
    pairs = list(zip(row, profile, strict=True))
    from_row = total([v / row_total * math.log(v / row_total / (v / row_total * a + b * q)) for v, q in pairs if v])
    from_cluster = total([q * math.log(q / (v * a / row_total + b * q)) for v, q in pairs if q])
    return (mass + prior) * (a * from_row + b * from_cluster)


def naive(values, scheme):
    """Weka's sIB step by step: the sizes, priors, profiles and labels."""
    (n, _) = values.shape
    k = scheme.clusters
    random = JavaRandom(scheme.seed)
    unit = 1 / total(values.ravel())
    shares = values / total(values.T)[:, None]
    joint = (values if scheme.weigh_by_totals else shares) * unit
    masses = total(joint.T)
    outcomes = []

    def summed(members):
        return total(masses[members]), total(joint[members]) / total(masses[members])

    for _ in range(scheme.restarts):
        left = list(range(n))
        labels = np.zeros(n, int)
        for draw in range(n):
            labels[left.pop(random.next_below(n - draw))] = draw // math.ceil(n / k)
        clusters = [summed(labels == c) for c in range(k)]
        for _ in range(scheme.max_iterations + 1):
            changes = 0
            for row, own in enumerate(labels.tolist()):
                if (labels == own).sum() > 1:
                    clusters[own] = summed((labels == own) & (np.arange(n) != row))
                    if (best := np.argmin([cost(masses[row], shares[row], 1, *each) for each in clusters])) != own:
                        mass = masses[row]
                        (prior, profile) = clusters[best]
                        mixed = mass / (mass + prior) * shares[row] + prior / (mass + prior) * profile
                        clusters[best] = (mass + prior, mixed)
                        labels[row] = best
                        changes = changes + 1
            if changes <= scheme.min_changes:
                break
        priors, profiles = map(np.array, zip(*clusters, strict=True))
        table = profiles.T * priors
        outcomes.append((entropy(total(table.T)) + entropy(priors) - entropy(table.ravel()), labels, clusters))
    _, labels, clusters = max(outcomes, key=lambda outcome: outcome[0])
    assigned = [np.argmin([cost(unit, row, total(row), *each) for each in clusters]) for row in values]
    return np.bincount(labels).tolist(), [p for p, _ in clusters], [q.tolist() for _, q in clusters], assigned


def check_against_naive(seed, rows, width):
    draw = np.random.default_rng(seed)
    values = draw.poisson(0.4, (rows, width)).astype(float)  # full of equal rows and ties
    values[np.arange(rows), draw.integers(width, size=rows)] += 1
    if seed % 3 == 0:
        values *= 10 ** draw.uniform(-9, 9, values.shape)  # small values must survive large ones passing through
    options = f"-N {2 + seed % 3} -R 3 -I {draw.choice([0, 1, 6])} -M {seed % 4 // 3} {'-U' * (seed % 2)} -S {seed}"
    scheme = wekaclust.parse(f"sIB {options}")
    model = scheme.fit(wekaclust.Dataset.from_array(values))
    found = (model.sizes, model.printed_priors, model.profiles, model.labels)
    assert tuple(each.tolist() for each in found) == naive(values, scheme)


@pytest.mark.parametrize("width", [1, 2, 5])
def test_equals_the_naive_version_to_the_bit(both_forms, width):
    for seed in range(12):
        check_against_naive(seed, 12, width)


def test_longer_runs_in_many_kernel_calls(compiled):
    for seed in range(6):
        check_against_naive(seed, 120, 3 + 5 * seed)
    data = documents(4000, 1000, 30)
    model = wekaclust.parse("sIB -N 400 -R 1 -I 0").fit(data)
    assert data.cells.entries.size * 400 > sib_costs.work_per_call()
    assert model.assign(data.take(np.arange(3900, 4000))).tolist() == model.labels[3900:].tolist()


def test_calls_of_a_few_rows_change_nothing(both_forms, small_pieces):
    check_against_naive(1, 40, 8)


def documents(rows, words, length):
    """Even rows use the first half of the words, and odd rows the second."""
    step = words // 2 // length
    columns = np.random.default_rng(0).integers(min(step, 4), size=(rows, length)) + step * np.arange(length)
    columns += np.arange(rows)[:, None] % 2 * (words // 2)
    cells = SparseRows(np.arange(rows + 1) * length, columns.ravel(), np.ones(columns.size), words)
    return replace(wekaclust.Dataset.from_array(np.zeros((0, words))), cells=cells, weights=np.ones(rows))


def test_wide_data_stays_sparse(compiled, monkeypatch):
    monkeypatch.delattr(SparseRows, "to_dense")
    data = documents(3000, 50_000, 10)
    model = wekaclust.parse("sIB -R 1").fit(data)
    assert model.labels.tolist() == model.assign(data).tolist() in ([0, 1] * 1500, [1, 0] * 1500)


def test_iris_has_wekas_figures_and_the_model_the_true_priors():
    text = report("sIB -N 3 -R 2 -V -t", IRIS, "--ignore class")
    assert "sIB -I 100 -M 0 -N 3 -R 2 -S 1\n" in text
    for number, (size, prior) in enumerate([(49, 0.0231), (51, 0.0241), (50, 0.0236)]):
        assert f"\nCluster: {number} Size : {size} Prior probability: {prior}\n\nAttribute: sepallength\n" in text
    model = wekaclust.run("sIB -N 3 -R 2", wekaclust.read(IRIS), ignore="class").model
    assert model.parameters()["priors"] == pytest.approx(np.array([49, 51, 50]) / 150)


def test_debugging_traces_and_shows_v():
    outcome = cli("sIB -R 2 -output-debug-info -t", IRIS, "--ignore class")
    assert "-R 2 -V -S 1 -output-debug-info\n" in outcome.out
    assert outcome.err.count("restart ") == 2


@pytest.mark.parametrize(("rows", "differs"), [("0,0;0,0;1,2;3,1;2,2", True), ("0,0;1,2;0,0;3,1;2,2;0,0", False)])
def test_rows_of_zeros_are_left_out(rows, differs):
    outcome = cli("sIB -t -", stdin=arff_text(rows, *XY))
    assert wekaclust.parse("sIB").fit(dataset("1,2;3,1;2,2", *XY)).describe() in outcome.out
    assert "nothing but zeros" in outcome.err
    assert (DIFFERS in outcome.err) == differs


def test_no_cluster_starts_empty():
    rows = "1,0;0,1;1,1;5,1;1,5"
    model = wekaclust.parse("sIB -N 4").fit(dataset(rows, *XY))
    assert sorted(model.sizes) == [1, 1, 1, 2]
    assert model.profiles.sum(axis=1) == pytest.approx(1)
    assert DIFFERS in cli("sIB -N 4 -t -", stdin=arff_text(rows, *XY)).err


@pytest.mark.parametrize(
    ("options", "rows", "cause"),
    [
        ("", "1,2;3,-1", "'y' is -1 in row 2"),
        ("", "1,2;?,1", "'x' is missing in row 2"),
        ("-N 3", "1,2;0,0;2,1", "the data has 2"),
        ("", "1e200,1;1,1", "Rescale"),
        ("", "1e-320,0;0,1e-320", "Rescale"),
        ("-U", "1,1;1e-200,0", "row 2 is too small"),
        ("", "1,2,{2};2,1", "weights"),
    ],
)
def test_unfit_data_is_refused(options, rows, cause):
    assert cause in refusal("sIB", options, "-t -", stdin=arff_text(rows, *XY))


def test_test_rows_are_checked_too():
    model = wekaclust.parse("sIB").fit(dataset("1,0;0,1", *XY))
    assert model.assign(dataset("0,7;7,0;0,0", *XY)).tolist() == [*model.labels[::-1], 0]
    with pytest.raises(wekaclust.DataError, match="row 1"):
        model.assign(dataset("-1,2", *XY))
