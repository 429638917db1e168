import numpy as np
import pytest

import wekaclust
from tests.support import CUSTOMERS, DIFFERS, IRIS, WEATHER, arff_text, cli, refusal, report
from wekaclust.compat.random import JavaRandom

IRIS_4 = ("-t", IRIS, "--ignore class")


def test_iris_has_wekas_text():
    text = report("CascadeSimpleKMeans", *IRIS_4)
    assert '-I 500 -min 2 -max 10 -restarts 10 -A "weka.core.EuclideanDistance -R first-last"\n' in text
    assert (
        "CascadeSimpleKMeans:\n\ncascade> mean CH: [ 353.37 356.87 300.39 275.64 245.96 221.3 202.89 208.76 192.2 ]"
        "cascade> k (yields highest mean CH): 3\n\ncascade> seed (highest CH for k=3) : 431529176\n\n"
    ) in text
    assert "0       50 ( 33%)\n1       61 ( 41%)\n2       39 ( 26%)\n" in text


@pytest.mark.parametrize("path", [IRIS, WEATHER, CUSTOMERS])
@pytest.mark.parametrize(("start", "distance", "power"), [("", "Euclidean", 2), ("-P", "Manhattan", 1)])
def test_equals_separate_runs_of_kmeans(both_forms, path, start, distance, power):
    data = wekaclust.read(path)
    random = JavaRandom(7)
    runs = {2: [], 3: [], 4: []}
    data = data.select(data.columns_of("numeric", "nominal")).take(np.arange(0, len(data), 1 + len(data) // 60))
    for k in [*runs] * 3:
        words = f"-N {k} -init {len(start) // 2} -A {distance}Distance -S {random.next_int()}"
        run = wekaclust.parse(f"SimpleKMeans {words}").fit(data)
        overall = wekaclust.Dataset.from_array(run.fills.values[None], data.attributes)
        between = run.space.distances(run.centres, overall)[:, 0] ** power @ run.clusters.totals.sizes
        runs[k].append((between / (run.cluster_count - 1) / (run.error / (len(data) - run.cluster_count)), run))
    model = wekaclust.parse(f"CascadeSimpleKMeans -max 4 -restarts 3 -S 7 {start} -A {distance}Distance").fit(data)
    means = [np.mean([score for score, _ in each]) for each in runs.values()]
    assert model.mean_scores == pytest.approx(means)
    assert model.chosen_k == 2 + np.argmax(means)
    score, run = next(each for each in runs[model.chosen_k] if each[1].scheme.seed == model.kmeans.scheme.seed)
    assert score == pytest.approx(max(score for score, _ in runs[model.chosen_k]))
    assert model.labels.tolist() == model.assign(data).tolist() == run.labels.tolist()


def test_the_seed_counts_and_is_shown():
    outcome = cli("CascadeSimpleKMeans -S 5 -max 3 -P", *IRIS_4)
    assert 'first-last" -S 5\n' in outcome.out
    assert ": -1157408321\n" in outcome.out
    assert DIFFERS in outcome.err
    assert ": -1155869325\n" in report("CascadeSimpleKMeans -max 3 -P", *IRIS_4)


def test_one_cluster_has_no_score_and_does_not_win():
    outcome = cli("CascadeSimpleKMeans -min 1 -max 2", *IRIS_4)
    assert "[ NaN 353.37 ]cascade> k (yields highest mean CH): 2\n" in outcome.out
    assert DIFFERS in outcome.err


@pytest.mark.parametrize(("rows", "scores"), [("1", "NaN NaN"), ("1;1;1", "NaN NaN"), ("1;1;2;2", "∞ ∞")])
def test_degenerate_rows_take_the_first_k(rows, scores):
    text = report("CascadeSimpleKMeans -max 3 -t -", stdin=arff_text(rows))
    assert f"[ {scores} ]cascade> k (yields highest mean CH): 2\n" in text


@pytest.mark.parametrize("options", ["-min 4 -max 3", "-min 0", "-restarts 0", "-manual", "-A ChebyshevDistance"])
def test_senseless_options_are_refused(options):
    assert options.split()[0] in refusal("CascadeSimpleKMeans", options, *IRIS_4)


def test_each_run_is_traced():
    assert cli("CascadeSimpleKMeans -max 3 -restarts 2 -debug", *IRIS_4).err.count(": score ") == 4
