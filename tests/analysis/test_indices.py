import numpy as np
import pytest
from sklearn import metrics as reference

import wekaclust
from tests.support import CUSTOMERS, IRIS, report
from wekaclust.analysis import silhouette
from wekaclust.analysis.agreement import agreement
from wekaclust.evaluation.evaluation import evaluate
from wekaclust.fitting.base import Assignment

EXTERNAL = {
    "rand": reference.rand_score,
    "adjusted_rand": reference.adjusted_rand_score,
    "adjusted_mutual_info": reference.adjusted_mutual_info_score,
    "homogeneity": reference.homogeneity_score,
    "completeness": reference.completeness_score,
    "v_measure": reference.v_measure_score,
}


def random_labels(draw, count):
    kind = draw.integers(6)
    return np.arange(count) if kind == 0 else draw.integers([1, 1, 2, 3, 7, count][kind], size=count)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_agreement_is_scikit_learns():
    draw = np.random.default_rng(1)
    for count in [1, 2, 3, 5, 12, 40] * 25 + [3000] * 4:
        classes = random_labels(draw, count) % 50
        clusters = classes if draw.random() < 0.1 else random_labels(draw, count) % 50
        counts = reference.cluster.contingency_matrix(clusters, classes)
        ours = agreement(np.pad(counts, 1))._asdict()
        assert ours.pop("purity") == counts.max(axis=1).sum() / count
        assert ours == pytest.approx({name: score(classes, clusters) for name, score in EXTERNAL.items()}, abs=1e-9)


def with_labels(scheme, values, labels):
    run = wekaclust.run(scheme, values)
    return run._replace(evaluation=evaluate(run.data, Assignment(labels), labels.max() + 1))


def test_internal_indices_are_scikit_learns(both_forms):
    draw = np.random.default_rng(2)
    for count in [2, 3, 6, 30] * 12 + [260]:
        # Whole numbers give equal rows and equal centres, and keep the reference's own rounding small.
        values = draw.integers(draw.choice([1, 2, 9]), size=(count, 5)) * 1.0
        labels = random_labels(draw, count) * 2
        ours = wekaclust.measure(
            with_labels('HierarchicalClusterer -N 1 -A "EuclideanDistance -D"', values, labels)
        ).indices
        assert ours["sse"] == pytest.approx(
            sum(values[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))
        )
        for name in ("silhouette", "calinski_harabasz", "davies_bouldin"):
            if 1 < len(set(labels)) < count:
                expected = getattr(reference, f"{name}_score")(values, labels)
                assert ours[name] == pytest.approx(expected, rel=1e-9, abs=1e-9), name
            else:
                assert ours[name] is None


def test_the_silhouette_uses_the_schemes_distance_and_leaves_noise_out():
    run = wekaclust.run('DBSCAN -E 0.15 -M 3 -A "ManhattanDistance -R 1-3"', wekaclust.read(CUSTOMERS))
    rows = run.model.geometry(run.data, run.data).rows
    kept = np.flatnonzero(run.model.labels >= 0)
    assert 0 < len(kept) < len(rows)
    scaled = ((rows.values - rows.values.min(axis=0)) / np.ptp(rows.values, axis=0))[kept]
    matrix = np.abs(scaled[:, None, :2] - scaled[:, :2]).sum(axis=2) + (scaled[:, None, 2] != scaled[:, 2])
    found = wekaclust.measure(run).silhouettes
    assert found.rows.tolist() == kept.tolist()
    assert found.values == pytest.approx(
        reference.silhouette_samples(matrix, run.model.labels[kept], metric="precomputed")
    )


def test_a_sampled_silhouette_says_so(monkeypatch):
    run = wekaclust.run("SimpleKMeans", wekaclust.read(IRIS))
    full = wekaclust.measure(run).silhouettes
    monkeypatch.setattr(silhouette, "MOST_ROWS_IN_FULL", 100)
    monkeypatch.setattr(silhouette, "_FEWEST_SAMPLED", 10)
    rows, values = wekaclust.measure(run).silhouettes
    assert np.array_equal(values, full.values[rows])
    assert "a sample of 66 of 150 rows" in report("SimpleKMeans --metrics -t", IRIS)


def test_the_silhouette_does_not_depend_on_how_its_work_is_cut(request, threads):
    draw = np.random.default_rng(3)
    run = with_labels("FarthestFirst -N 4", draw.normal(size=(900, 3)), draw.integers(4, size=900))
    whole = wekaclust.measure(run).silhouettes
    request.getfixturevalue("small_pieces")
    threads(3)
    assert np.array_equal(wekaclust.measure(run).silhouettes.values, whole.values)


def test_metrics_follow_wekas_text_unchanged():
    plain, extended = (report("SimpleKMeans -N 3 -c class -t", IRIS, extra) for extra in ("", "--metrics"))
    assert extended.startswith(plain + "=== Validity indices ===\n\nSum of squared errors          6.998114\n")
    assert extended.endswith("1        0.791720  0.000000  1.175530\n2        0.465071  1.175530  0.000000\n\n")
