import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import special
from sklearn.decomposition import LatentDirichletAllocation

import wekaclust
from tests.support import IRIS, arff_text, refusal, report
from wekaclust import Dataset
from wekaclust.clusterers.lda import gamma as lda_gamma
from wekaclust.clusterers.lda.inference import Inference
from wekaclust.data.sparse import SparseRows
from wekaclust.progress import collected_notes


def corpus(count, seed=0, topics=5, words=200, length=100):
    draw = np.random.default_rng(seed)
    truth = draw.dirichlet([0.05] * words, topics)
    mixes = draw.dirichlet([0.2] * topics, count)
    counts = [draw.multinomial(length, mix @ truth) for mix in mixes]
    return truth, np.array(counts, dtype=np.float64)


def fit(options, data):
    return wekaclust.parse(f"LDA {options}").fit(data if isinstance(data, Dataset) else Dataset.from_array(data))


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def expected_logs(gammas):
    return special.digamma(gammas) - special.digamma(gammas.sum(axis=-1, keepdims=True))


def naive_document(counts, topics, alpha):
    """Its gammas, and each topic's part in each word."""
    gammas = np.full(len(topics), alpha)
    before = np.inf
    for step in range(101):
        parts = counts * special.softmax(expected_logs(topics) + expected_logs(gammas)[:, None], axis=0)
        if step == 100 or abs(gammas - before).mean() < 1e-3:
            break
        before = gammas
        gammas = alpha + parts.sum(axis=1)
    return gammas, parts


def test_the_gamma_functions():
    values = np.concatenate([np.geomspace(1e-9, 1e150, 500), np.linspace(0.01, 20, 500)])
    np.testing.assert_allclose(lda_gamma.digamma(values), special.digamma(values), rtol=1e-10, atol=1e-10)
    np.testing.assert_allclose(lda_gamma.log_gamma(values), special.gammaln(values), rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize(("count", "alpha"), [(1, 1.0), (3, 0.3), (19, 1e-4)])
def test_inference_equals_the_textbook_loop(both_forms, small_pieces, count, alpha):
    _, values = corpus(12, words=40, length=30)
    values[[0, 5, 11]] = 0
    topics = np.random.default_rng(1).gamma(0.5, 4, (count, 40)) + 1e-4
    weights = np.arange(12) / 4
    documents = [naive_document(row, topics, alpha) for row in values]
    gammas = np.array([gammas for gammas, _ in documents])
    parts = np.array([parts for _, parts in documents])
    inference = Inference(SparseRows.from_dense(values), topics, alpha)
    np.testing.assert_allclose(inference.documents.gammas, gammas, atol=1e-6)
    np.testing.assert_allclose(inference.word_counts(weights), np.tensordot(weights, parts, 1), atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_every_planted_topic_is_found(seed):
    truth, values = corpus(500, seed)
    assert (unit(truth) @ unit(fit("-N 5", values).topics).T).max(axis=1).min() >= 0.98


def test_shares_and_perplexity_are_scikit_learns_for_the_same_topics():
    _, values = corpus(120)
    model = fit("-N 5 -alpha 0.3 -eta 0.1", values[:100])
    peer = LatentDirichletAllocation(5, doc_topic_prior=0.3, topic_word_prior=0.1, max_iter=1).fit(values)
    peer.components_ = model.topics
    peer.exp_dirichlet_component_ = np.exp(expected_logs(model.topics))
    assert model.perplexity == pytest.approx(peer.perplexity(values[:100]), rel=1e-8)
    scored = model.score(Dataset.from_array(values))
    np.testing.assert_allclose(scored.probabilities, peer.transform(values), atol=1e-6)
    assert np.array_equal(scored.labels[:100], model.labels)


def test_restarts_keep_the_lowest_perplexity():
    _, values = corpus(40)
    perplexities = [fit(f"-N 8 -R {runs}", values).perplexity for runs in (1, 3, 6)]
    assert perplexities[0] >= perplexities[1] >= perplexities[2] != perplexities[0]


def test_threads_change_no_bit(threads):
    _, values = corpus(60)
    models = []
    for count in (1, 3):
        threads(count)
        models.append(fit("-N 5", values))
    assert np.array_equal(models[0].topics, models[1].topics)
    assert models[0].perplexity == models[1].perplexity


def test_a_weight_counts_as_so_many_rows():
    _, values = corpus(40)
    weights = np.arange(40) % 3
    weighted = fit("-N 1", Dataset.from_array(values, weights=weights))
    repeated = fit("-N 1", values.repeat(weights, 0))
    np.testing.assert_allclose(weighted.topics[0], 1 + weights @ values)
    assert weighted.perplexity == pytest.approx(repeated.perplexity)


def test_sparse_rows_stay_sparse(monkeypatch):
    dense = Dataset.from_array(corpus(40)[1])
    sparse = replace(dense, cells=dense.sparse_cells())
    monkeypatch.setattr(SparseRows, "to_dense", lambda _: pytest.fail("densified"))
    model = fit("-N 3", sparse)
    assert np.array_equal(model.score_training(sparse).labels, model.labels)
    assert np.array_equal(model.topics, fit("-N 3", dense).topics)
    assert model.geometry(sparse, sparse).rows.values.shape == (40, 3)


def test_a_row_without_words_has_equal_shares():
    data = Dataset.from_array([[9, 0], [0, 9], [0, 0]])
    with collected_notes() as notes:
        model = fit("-N 2", data)
    assert (model.labels[2], model.score(data).probabilities[2].tolist()) == (0, [0.5, 0.5])
    assert "rows without words" in notes[0]


@pytest.mark.parametrize("scale", [1e-300, 1, 1e140])
@pytest.mark.parametrize("options", ["-N 900", "-N 3 -alpha 1e-6 -eta 1e-6", "-N 3 -alpha 1e6 -eta 1e6"])
def test_extreme_counts_and_priors_give_shares(scale, options):
    data = Dataset.from_array(corpus(8, words=10, length=4)[1] * scale)
    model = fit(options, data)
    np.testing.assert_allclose(model.score(data).probabilities.sum(axis=1), 1)
    assert not np.isnan(model.perplexity)


def test_text_through_a_filter_is_reported_saved_and_applied(tmp_path):
    texts = ["cat dog cat pet", "bond bank bank loan", "pet cat dog", "loan bank bond"] * 3
    data = tmp_path / "texts.arff"
    table = tmp_path / "shares.csv"
    saved = tmp_path / "model"
    data.write_bytes(arff_text(";".join(f"'{text}'" for text in texts), "text string"))
    command = ("FilteredClusterer -t", data, "--save", table, "--save-model", saved)
    text = report(*command, '-F "StringToWordVector -C" -W LDA -- -N 2 -top 1')
    tops = dict(re.findall(r"\(mean share 0.5000\)\n  (\w+) +(.*)\n", text))
    # With the topics wholly apart, each top word has 9 of its topic's 21 counts, and eta adds 0.5 to all 6 words.
    assert {word: float(tops[word]) for word in tops} == pytest.approx({"cat": 9.5 / 24, "bank": 9.5 / 24}, abs=1e-3)
    rows = list(csv.DictReader(table.read_text().splitlines()))
    shares = np.array([[float(row[f"probability_{topic}"]) for topic in range(2)] for row in rows])
    assert (shares.max(axis=1) > 0.85).all()
    assert shares.argmax(axis=1).tolist() in ([0, 1] * 6, [1, 0] * 6)
    assert [each["count"] for each in json.loads(report("apply", saved, "-T", data, "--json"))["clusters"]] == [6, 6]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [("1;-2", "'x' is -2 in row 2"), ("1;2;?", "'x' is missing in row 3"), ("0;0", "every value is 0")],
)
def test_what_is_no_count_is_refused(rows, expected):
    assert refusal("LDA -t -", stdin=arff_text(rows)).startswith(f"wekaclust: error: LDA needs counts, but {expected}")


def test_other_refusals():
    assert "cannot use the nominal attribute 'class'" in refusal("LDA -t", IRIS)
    assert "-alpha must be from 0.000001 to 1000000" in refusal("LDA -alpha 0 -t", IRIS)
    assert "Lower -N" in refusal("LDA -N 2000000000 -c last -t", IRIS)
    with pytest.raises(wekaclust.DataError, match="LDA needs counts"):
        fit("-N 2", [[1], [2]]).assign(Dataset.from_array([[-1]]))
