import json
import shlex

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score

import wekaclust
from tests.support import IRIS, SHAPES, WEATHER, arff_text, cli, dataset, fisher_iris, refusal, report


def fit(options, data):
    return wekaclust.parse(shlex.split(f"ClassicKMeans {options}")).fit(data)


def unit(data):
    return (data.values - data.values.min(axis=0)) / np.ptp(data.values, axis=0)


def drawn(count, has_ties=False, is_weighted=False):
    """Whole numbers from 0 to 8 stay exact when scaled, so that ties are ties on both sides."""
    draw = np.random.default_rng(1)
    values = draw.integers(9, size=(count, 3)) if has_ties else draw.normal(size=(count, 5))
    return wekaclust.Dataset.from_array(values, weights=draw.integers(1, 4, count) if is_weighted else None)


def sizes(model):
    return np.bincount(model.labels).tolist()


def nearest_mean(data, labels, row):
    points = unit(data)
    groups = [labels == number for number in range(labels.max() + 1)]
    means = np.array([np.average(points[group], axis=0, weights=data.weights[group]) for group in groups])
    return ((means - points[row]) ** 2).sum(axis=1).argmin()


@pytest.mark.parametrize("update", ["batch", "MacQueen"])
def test_iris_from_its_first_rows(both_forms, update):
    model = fit(f"-N 3 -init first -update {update}", fisher_iris())
    assert (sizes(model), round(model.error, 6)) == ([39, 61, 50], 6.982216)


def test_the_statistica_figures():
    model = fit("-rows 50,133,55", fisher_iris())
    centres = [[5.006, 3.428, 1.462, 0.246], [6.846, 3.082, 5.703, 2.079], [5.889, 2.738, 4.397, 1.418]]
    assert (sizes(model), model.centre_values().round(3).tolist()) == ([50, 39, 61], centres)
    assert pdist(model.space.coordinates(model.centre_values())).round(6).tolist() == [1.175699, 0.792921, 0.465071]


@pytest.mark.parametrize("count", [200, 90_000])
@pytest.mark.parametrize("scale", ["range", "z-score", "none"])
def test_batches_agree_with_scikit_learn(scale, count):
    data = wekaclust.Dataset.from_array(drawn(count).values * [1, 2, 3, 4, 5] + 9 * (np.arange(count) % 4)[:, None])
    values = data.values
    points = {"range": unit(data), "z-score": values / values.std(axis=0, ddof=1), "none": values}[scale]
    theirs = KMeans(4, init=points[:4], n_init=1, tol=0).fit(points)
    model = fit(f"-N 4 -init first -scale {scale}", data)
    assert np.array_equal(model.labels, theirs.labels_)
    assert np.array_equal(model.assign(data), theirs.labels_)
    assert model.error == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize("has_ties", [False, True])
def test_macqueen_against_a_plain_loop(both_forms, small_pieces, has_ties):
    data = drawn(120, has_ties, is_weighted=True)
    labels = cdist(unit(data), unit(data)[:9]).argmin(axis=1)
    passes = 0
    before = None
    while not np.array_equal(labels, before):
        passes += 1
        before = labels.copy()
        for row in range(120):
            if (labels == labels[row]).sum() > 1:
                labels[row] = nearest_mean(data, labels, row)
    model = fit("-N 9 -init first -update MacQueen", data)
    assert (model.labels.tolist(), model.iterations) == (labels.tolist(), passes)


@pytest.mark.parametrize("has_ties", [False, True])
def test_sequential_classification_against_a_plain_loop(both_forms, small_pieces, has_ties):
    data = drawn(120, has_ties, is_weighted=True)
    labels = np.full(120, -1)
    labels[[40, 2, 99]] = range(3)
    for row in np.flatnonzero(labels < 0):
        labels[row] = nearest_mean(data, labels, row)
    assert fit("-rows 41,3,100 -assign sequential -I 0", data).labels.tolist() == labels.tolist()


def test_a_given_centre_is_no_member(both_forms):
    assert fit("-centres 0;10 -assign sequential -I 0", dataset("4;6.5;10")).labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize(("has_ties", "option"), [(False, ""), (True, "-D 0.5")])
def test_leaders(both_forms, has_ties, option):
    data = drawn(150, has_ties)
    points = unit(data)
    reach = 0.5 if option else np.sqrt((pdist(points) ** 2).mean()) / 2
    model = fit(f"-assign leader -I 0 {option}", data)
    leaders = [0]
    labels = []
    for row, distances in enumerate(cdist(points, points)):
        if distances[leaders].min() > reach:
            leaders.append(row)
        labels.append(distances[leaders].argmin())
    assert (model.start.rows.tolist(), model.labels.tolist()) == (leaders, labels)
    assert dict(model.start.settings) == {"D": pytest.approx(reach)}
    assert pdist(points[leaders]).min() > reach >= np.linalg.norm(points - points[leaders][labels], axis=1).max()


def test_the_leader_distance_counts_labels():
    model = fit("-assign leader", dataset("a;a;b", "c {a,b}"))
    assert dict(model.start.settings) == {"D": pytest.approx((2 / 3) ** 0.5 / 2)}


def test_density_on_iris(both_forms):
    model = fit("-N 3 -init density", fisher_iris())
    assert round(dict(model.start.settings)["d1"], 6) == 0.184690
    assert ((model.start.rows + 1).tolist(), sizes(model)) == ([8, 79, 105], [50, 61, 39])


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("has_ties", [False, True])
def test_density_against_brute_force(has_ties, is_weighted):
    data = drawn(400, has_ties, is_weighted)
    radius = 0.25
    separation = 1.5
    distances = cdist(unit(data), unit(data))
    while True:
        chosen = []
        for row in np.argsort(-((distances < radius) @ data.weights), kind="stable"):
            if (distances[row, chosen] > separation).all():
                chosen.append(row)
        if len(chosen) >= 6:
            break
        radius *= 0.8
        separation *= 0.8
    start = fit("-N 6 -init density -d1 0.25 -d2 1.5 -I 0", data).start
    assert (start.rows.tolist(), dict(start.settings)) == (chosen[:6], {"d1": radius, "d2": separation})


def test_the_best_of_several_seeds():
    data = fisher_iris()
    errors = [fit(f"-N 3 -restarts 1 -S {seed}", data).error for seed in range(1, 11)]
    assert {round(error, 6) for error in errors} == {6.982216, 7.122750}
    assert errors == pytest.approx([wekaclust.parse(f"SimpleKMeans -N 3 -S {s}").fit(data).error for s in range(1, 11)])
    model = fit("-N 3", data)
    assert (model.error, dict(model.start.settings)) == (min(errors), {"seed": 1 + np.argmin(errors)})


@pytest.mark.parametrize(
    ("name", "clusters", "error"), [("", 2, 12.127791), ("hepta", 7, 1.77979), ("R15", 15, 0.571964)]
)
def test_a_hierarchical_start_chooses_k(name, clusters, error):
    if name and not SHAPES.exists():
        pytest.skip("needs the shape sets")
    data = wekaclust.read(SHAPES / f"{name}.arff") if name else fisher_iris()
    model = fit("-init hierarchical", data.select(data.columns_of("numeric")))
    assert (model.cluster_count, round(model.error, 6)) == (clusters, error)


def test_a_hierarchical_start_against_scipy():
    data = drawn(80)
    points = unit(data)
    tree = linkage(points, "ward")
    indices = [calinski_harabasz_score(points, fcluster(tree, count, "maxclust")) for count in range(2, 21)]
    assert fit("-init hierarchical", data).start.cut_indices == pytest.approx(indices)
    means = [data.values[fcluster(tree, 4, "maxclust") == number].mean(axis=0) for number in range(1, 5)]
    assert np.sort(fit("-init hierarchical -N 4", data).start.centres, axis=0) == pytest.approx(np.sort(means, axis=0))
    assert "(hierarchical, sample = 30)" in fit("-init hierarchical -sample 30", data).describe()


def test_given_values_and_files(tmp_path):
    data = dataset("0,a;2,a;7,b;11,b", "x real", "c {a,b}")
    centres = tmp_path / "c.csv"
    groups = tmp_path / "g.csv"
    rows = tmp_path / "r.csv"
    centres.write_text("c,other,x\nb,1,9\na,2,?\n")
    groups.write_text("g\n5\n?\n2\n2\n")
    rows.write_text("x,c,cluster,probability_0\n1,a,1,0.5\n3,a,1,0.25\n8,b,0,1\n")
    for options, expected in {
        "-centres '9, b; ?, a'": [[9, 1], [5, 0]],
        f"-centres-file '{centres}'": [[9, 1], [5, 0]],
        f"-partition '{groups}'": [[9, 1], [0, 0]],
        f"-partition '{rows}'": [[8, 1], [2, 0]],
        f"-partition '{rows}' -group c": [[2, 0], [8, 1]],
    }.items():
        assert fit(options, data).start.centres.tolist() == expected
    assert wekaclust.parse(["ClassicKMeans", "-partition", str(rows)]).files() == ([str(rows)], [])


def test_the_classes_as_a_partition():
    text = report("ClassicKMeans -partition", IRIS, "-t", IRIS, "--ignore class --split 66")
    assert text.count("Cluster 0: 5.006,3.418,1.464,0.244\n") == 2


@pytest.mark.parametrize("update", ["batch", "MacQueen"])
def test_no_cluster_is_left_empty(both_forms, update):
    assert fit(f"-centres 1;500;8 -update {update}", dataset("0;1;2;8;9;13")).labels.tolist() == [0, 0, 0, 2, 2, 1]
    # The middle cluster starts with two rows, and both are nearer to another mean.
    assert fit(f"-centres -3;5;13 -update {update}", dataset("0;0.5;1.5;8.5;9.5;10")).cluster_count == 3


@pytest.mark.parametrize("start", ["-init random", "-init first", "-init density", "-init hierarchical"])
def test_too_few_rows_differ(start):
    outcome = cli("ClassicKMeans -N 4 -t -", start, stdin=arff_text("0.1;0.1;0.1;0.7;0.7;0.7"))
    assert (outcome.status, "made only 2 of 4 clusters" in outcome.err) == (0, True)


def test_rows_are_numbered_with_the_weightless():
    model = fit("-rows 4,2", dataset("9,{0};0,{3};1;10"))
    assert (model.labels.tolist(), model.centre_values().tolist()) == ([0, 1, 1, 0], [[10], [0.25]])
    assert "Cluster 0: 10 (row 4)" in model.describe()


def test_an_early_stop_is_noted():
    assert "stopped at -I 1" in cli("ClassicKMeans -N 3 -init first -I 1 -c last -t", IRIS).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-N 0", "-N must be at least 1"),
        ("-rows 1,2 -init first", "-init first and -rows both choose"),
        ("-rows 1,2 -N 3", "gives 2 starting points, but -N is 3"),
        ("-rows 1,4", "-rows: '4' is not a training row"),
        ("-rows 1,1", "row 1 is named twice"),
        ("-rows 1,3", "row 3 has the weight 0"),
        ("-centres 1,a;2", "centre 2 has 1 value, but 2 attributes"),
        ("-centres 1,z", "'z' for 'c', which has no such label"),
        ("-centres Infinity,a", "needs a finite number"),
        ("-centres 1e300,a -scale none", "too large"),
        ("-assign leader -N 2", "Give -D instead"),
        ("-d1 0.5", "no effect without -init density"),
        ("-init density -d2 Infinity", "must be finite"),
        ("-centres-file FILE x\n1", "has no attribute 'c'"),
        ("-centres-file FILE x,c\n1,z", "has 'z' for 'c'"),
        ("-partition FILE g\n1\n2", "has 2 rows, but there are 3"),
        ("-partition FILE x,c\n1,a", "with -group"),
        ("-partition FILE x,c,g\n1,a,?", "has a group in 'g'"),
    ],
)
def test_refusals(options, message, tmp_path):
    options, _, content = options.partition("FILE ")
    path = tmp_path / "given.csv"
    path.write_text(content)
    text = arff_text("1,a;2,b;3,b,{0}", "x real", "c {a,b}")
    assert message in refusal("ClassicKMeans -t -", options, [path] if content else [], stdin=text)


def test_indices_use_the_models_scaling():
    document = json.loads(report("ClassicKMeans -N 3 -scale z-score --json --metrics -c last -t", IRIS))
    assert document["metrics"]["sse"] == pytest.approx(document["model"]["error"])


@pytest.mark.parametrize("options", ["", "-init density -scale z-score", "-init hierarchical", "-assign leader"])
def test_a_saved_model_assigns_alike(options, tmp_path):
    trained = report("ClassicKMeans", options, "-t", WEATHER, "--save-model", tmp_path / "m")
    applied = report("apply", tmp_path / "m", "-T", WEATHER)
    assert applied.partition("Clustered Instances")[2] == trained.partition("Clustered Instances")[2] != ""
