import json
from functools import partial, reduce

import numpy as np
import pytest
from sklearn import mixture
from sklearn.metrics import adjusted_rand_score

import wekaclust
from tests.support import IRIS, SHAPES, WEATHER, fisher_iris, refusal, report
from wekaclust import Dataset
from wekaclust.clusterers.gaussian import steps
from wekaclust.clusterers.gaussian.steps import KINDS, Form, OffsetSums, Parameters
from wekaclust.progress import collected_notes

every_kind = pytest.mark.parametrize("kind", KINDS)


def fit(options, data, start=None):
    rows = data if isinstance(data, Dataset) else Dataset.from_array(data)
    words = ["GaussianMixture", *options.split()]
    if start:
        words += ["-start", str(start)]
    return wekaclust.parse(words).fit(rows)


def blobs(count, width=3):
    draw = np.random.default_rng(0)
    noise = draw.normal(size=(count, width)) @ (np.eye(width) + 0.3 * draw.normal(size=(width, width)))
    return noise + 5 * (np.arange(count) % 3)[:, None]


def unit_start(kind, values):
    form = Form(kind, 1e-6)
    width = values.shape[1]
    covariances = np.ones(form.shape(3, width)) * (np.eye(width) if form.has_correlations else 1)
    return Parameters.of(form, np.full(3, 1 / 3), values[:3], covariances)


def start_file(folder, start, **changes):
    fields = {name: getattr(start, name).tolist() for name in ("weights", "means", "covariances")}
    path = folder / "start.json"
    path.write_text(json.dumps(fields | changes))
    return path


def assert_same(one, other, tolerance=1e-9):
    for name in ("weights", "means", "covariances"):
        np.testing.assert_allclose(getattr(one, name), getattr(other, name), rtol=tolerance, atol=tolerance)


@every_kind
@pytest.mark.parametrize("values", [fisher_iris().values[::-1], blobs(20_000)], ids=["iris", "several blocks"])
def test_it_agrees_with_scikit_learn_from_the_same_start(kind, values, tmp_path):
    start = unit_start(kind, values)
    model = fit(f"-C {kind}", values, start_file(tmp_path, start))
    given = {"weights_init": start.weights, "means_init": start.means, "precisions_init": start.covariances}
    name = kind.removesuffix("onal")
    peer = mixture.GaussianMixture(3, covariance_type=name, tol=1e-6, max_iter=500, init_params="random", **given)
    peer.fit(values)
    assert model.iterations == peer.n_iter_
    assert_same(model.mixture, Parameters.of(start.form, peer.weights_, peer.means_, peer.covariances_), 1e-6)
    assert model.chosen.bic == pytest.approx(peer.bic(values), abs=1e-6)
    scored = model.score(Dataset.from_array(values + 0.1))
    np.testing.assert_allclose(scored.probabilities, peer.predict_proba(values + 0.1), atol=1e-6)
    np.testing.assert_allclose(scored.log_densities, peer.score_samples(values + 0.1), atol=1e-6)


@pytest.mark.parametrize(("kind", "total"), [*zip(KINDS, [-180.1855, -256.3540, -307.1776, -384.3141], strict=True)])
def test_the_optimum_on_iris(kind, total):
    assert fit(f"-N 3 -C {kind} -ll-iter 1e-10", fisher_iris()).chosen.log_likelihood == pytest.approx(total, abs=5e-5)
    per_row = wekaclust.run(f"GaussianMixture -N 3 -C {kind}", fisher_iris()).evaluation.log_likelihood
    assert per_row == pytest.approx(total / 150, abs=2e-6)


def test_full_covariances_find_the_species():
    model = fit("-N 3", fisher_iris())
    assert sorted(model.mixture.weights) == pytest.approx([0.2992, 0.3333, 0.3675], abs=1e-4)
    assert adjusted_rand_score(np.arange(150) // 50, model.labels) == pytest.approx(0.9039, abs=5e-5)


@pytest.mark.parametrize(
    ("init", "total", "percentages"),
    [("random", -306.8605, [30.515, 33.333, 36.152]), ("kmeans", -307.1776, [41.399, 33.333, 25.267])],
)
def test_the_two_diagonal_optima_on_iris(init, total, percentages):
    model = fit(f"-N 3 -C diagonal -init {init} -ll-iter 1e-14", fisher_iris())
    setosa, versicolor, virginica = model.mixture.weights[model.mixture.means[:, 2].argsort()]
    assert model.chosen.log_likelihood == pytest.approx(total, abs=5e-5)
    assert [100 * versicolor, 100 * setosa, 100 * virginica] == pytest.approx(percentages, abs=1e-3)


@pytest.mark.skipif(not SHAPES.exists(), reason="needs the shape data sets")
def test_engytime():
    data = wekaclust.read(SHAPES / "engytime.arff")
    assert adjusted_rand_score(data.values[:, 2], fit("-N 2", data.without([2])).labels) >= 0.85


def test_the_lowest_bic_is_chosen_and_the_table_printed():
    values = blobs(300)
    model = fit("-max 5", values)
    fixed = fit("-N 3", values)
    assert [trial.clusters for trial in model.trials] == [1, 2, 3, 4, 5]
    assert model.trials[2].bic == min(trial.bic for trial in model.trials)
    assert_same(model.mixture, fixed.mixture, 0)
    assert "Number of clusters selected by BIC: 3\n" in model.describe()
    assert all(f" {trial.bic:.4f}\n" in model.describe() for trial in model.trials)
    assert "selected" not in fixed.describe()


@every_kind
def test_statistics_add_up_over_any_split(kind):
    rows = Dataset.from_array(blobs(500), weights=np.arange(500) % 4)
    start = unit_start(kind, rows.values)
    parts = [rows.take(part) for part in np.split(np.arange(500), [0, 1, 170])]
    added = reduce(OffsetSums.plus, [steps.statistics(start, part) for part in parts])
    whole = steps.statistics(start, rows)
    assert added.log_likelihood == pytest.approx(whole.log_likelihood, rel=1e-12)
    assert_same(steps.update(added), steps.update(whole), 1e-12)


def test_threads_change_no_bit(threads):
    rows = Dataset.from_array(blobs(12_000, 30))
    models = []
    for count in (1, 3):
        threads(count)
        models.append(fit("-N 3 -I 3 -init random", rows))
    assert len(steps.spans_of(rows, models[0].mixture.means)) > 1
    assert_same(models[0].mixture, models[1].mixture, 0)


@every_kind
def test_timestamps_keep_their_variance(kind):
    values = (blobs(300) * 64).round() / 64  # so that the shift is exact
    shift = np.array([1.7e12, 0, 0])
    near = fit(f"-N 3 -C {kind}", values)
    far = fit(f"-N 3 -C {kind}", values + shift)
    assert np.array_equal(near.labels, far.labels)
    assert_same(near.mixture, far.mixture._replace(means=far.mixture.means - shift), 1e-3)


@every_kind
@pytest.mark.parametrize("options", ["-N 2", "-N 2 -init random", "-N 2 -R 1e-320"])
def test_copied_and_constant_attributes_of_large_values(kind, options):
    column = blobs(60)[:, 0] * 1e20
    data = Dataset.from_array(np.column_stack([column, column, 3 * column, np.full(60, 1.1e30)]))
    model = fit(f"-C {kind} {options}", data)
    assert np.isfinite(model.score(data).log_densities).all()
    assert model.mixture.weights @ model.mixture.means[:, 0] == pytest.approx(column.mean())


@every_kind
def test_a_weight_counts_as_so_many_rows(kind, tmp_path):
    values = blobs(90)
    weights = np.arange(90) % 4
    start = start_file(tmp_path, unit_start(kind, values))
    weighted = fit(f"-C {kind}", Dataset.from_array(values, weights=weights), start)
    repeated = fit(f"-C {kind}", values.repeat(weights, axis=0), start)
    assert_same(weighted.mixture, repeated.mixture)
    assert weighted.chosen.bic == pytest.approx(repeated.chosen.bic)


def test_missing_values_become_the_training_mean():
    values = blobs(60)
    values[5, 1] = np.nan
    filled = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
    model = fit("-N 3", values)
    assert_same(model.mixture, fit("-N 3", filled).mixture)
    with_missing = model.score(Dataset.from_array(values[5:6]))
    with_mean = model.score(Dataset.from_array(filled[5:6]))
    assert with_missing.log_densities == pytest.approx(with_mean.log_densities)


def test_a_row_too_far_out_for_a_density_is_unclustered():
    labels = fit("-N 1", blobs(30)).assign(Dataset.from_array([[1e200, 0, 0], [1e100, 0, 0]]))
    assert labels.tolist() == [-1, 0]


def test_a_cluster_without_rows_stays_empty(tmp_path):
    values = blobs(60)
    start = unit_start("full", values)
    path = start_file(tmp_path, start, means=[[0] * 3, [9] * 3, [1e4] * 3])
    found = fit("", values, path).mixture
    assert (found.weights[2], found.means[2, 0]) == (0, 1e4)


@pytest.mark.parametrize(
    ("options", "values", "expected"),
    [
        ("-N 5", [[1], [1], [2], [2]], "fill only 2 of the 5"),
        ("-max 2", blobs(90), "Raise -max"),
        ("-N 3 -I 1", blobs(90), "Raise -I"),
        ("-N 2", [[1], [2], [3], [99]], "too few rows"),
        ("-N 1", blobs(30) * [1, 1e-9, 1], "'att2' is lost in -R"),
    ],
)
def test_doubtful_fits_are_noted(options, values, expected):
    with collected_notes() as notes:
        fit(options, values)
    assert expected in " ".join(notes)


@every_kind
def test_a_json_report_is_a_start_and_a_saved_model_applies(kind, tmp_path):
    command = (f"GaussianMixture -C {kind} --ignore class -t", IRIS)
    saved = tmp_path / "model"
    start = tmp_path / "a"
    start.write_text(report(*command, "-N 3 --json --save-model", saved))
    first = json.loads(start.read_text())
    second = json.loads(report(*command, "--json -start", start))
    assert second["model"]["iterations"] == 2 < first["model"]["iterations"]
    assert second["model"]["bic"] == pytest.approx(first["model"]["bic"], abs=1e-3)
    assert json.loads(report("apply", saved, "-T", IRIS, "--json"))["clusters"] == first["clusters"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"weights": []}, "weights must be a list of finite numbers"),
        ({"weights": [1, -1, 1]}, "weights must be from 0"),
        ({"means": [[1, 2], [3]]}, "means must be 3 x 4 finite numbers"),
        ({"means": [{"x": 1}] * 3}, "must name the attributes in order"),
        ({"means": [[1e200] * 4] * 3}, "too far from the rows"),
        ({"covariances": [1, 1, 1]}, "full covariances must be 3 x 4 x 4"),
        ({"covariances": np.ones((3, 4, 4)).tolist()}, "positive definite"),
        ({"covariances": [np.tri(4).tolist()] * 3}, "symmetric"),
    ],
)
def test_bad_starts_are_refused(changes, expected, tmp_path):
    path = start_file(tmp_path, unit_start("full", fisher_iris().values), **changes)
    assert expected in refusal("GaussianMixture -c last -t", IRIS, "-start", path)


def test_other_refusals(tmp_path):
    message = partial(refusal, "GaussianMixture -c last -t")
    path = tmp_path / "start.json"
    assert "nominal attribute 'outlook' or 1 more. Use EM" in message(WEATHER)
    assert "-N must be at least 1" in message(IRIS, "-N 0")
    assert str(path) in message(IRIS, "-start", path)
    assert "is not JSON" in message(IRIS, "-start", IRIS)
    path.write_text("[]")
    assert 'must hold "weights"' in message(IRIS, "-start", path)
    start_file(tmp_path, unit_start("full", fisher_iris().values))
    assert "holds 3 clusters, but -N is 2" in message(IRIS, "-N 2 -start", path)
    with pytest.raises(wekaclust.DataError, match="Use -C diagonal"):
        fit("-N 2", np.eye(2, 200_000))


def test_the_text():
    text = fit("-N 1", Dataset.from_array([[0, 0], [2, 0], [0, 4], [2, 8]], ["x", "y"])).describe()
    assert "\ny\n  mean       3.0000\n  std. dev.  3.3166\n" in text
    assert text.endswith("\n1 x                       1.0000\n2 y                       1.0000  11.0000\n")
