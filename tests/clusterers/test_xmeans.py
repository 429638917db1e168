import itertools
import math

import numpy as np
import pytest

import wekaclust
from tests.support import DIFFERS, IRIS, arff_text, cli, dataset, refusal, report
from wekaclust.clusterers.xmeans import search as xmeans_search
from wekaclust.clusterers.xmeans import shortcut as xmeans_shortcut
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sorting import unstable_order

IRIS_4 = ("-t", IRIS, "--ignore class")
DISTANCES = {
    "EuclideanDistance": lambda gaps: np.sqrt((gaps * gaps).cumsum(-1)[..., -1]),
    "ManhattanDistance": lambda gaps: abs(gaps).cumsum(-1)[..., -1],
    "ChebyshevDistance": lambda gaps: abs(gaps).max(-1),
}


def total(values):
    return np.cumsum(values, axis=0)[-1] if len(values) else np.zeros(np.shape(values)[1:])


class Naive:
    """Weka's XMeans step by step, with no shortcut."""

    def __init__(self, values, scheme):
        self.low = values.min(0)
        self.width = np.where(np.ptp(values, 0) > 0, np.ptp(values, 0), np.inf)
        self.scheme = scheme
        self.random = JavaRandom(scheme.seed)
        self.rounds = self.stopped = self.prepared = self.performed = self.by_cutoff = 0
        centres = values[[abs(self.random.next_int()) % len(values) for _ in range(scheme.min_clusters)]]
        while self.rounds < scheme.max_rounds:
            self.rounds += 1
            k = len(centres)
            labels = self.kmeans(values, centres)
            self.bic, self.distortion = self.score(values, centres, labels)
            trials = [self.split(values[labels == c], centres[c]) for c in range(k)]
            chosen = self.choose(trials)
            split = np.vstack([trials[c][0] if c in chosen else centres[c] for c in range(k)])
            if chosen:
                bic = self.score(values, split, self.nearest(values, split))[0]
                if bic > self.bic:
                    centres = split
                    self.bic = bic
            if len(centres) == k or len(centres) >= scheme.max_clusters:
                break
        self.centres = centres
        self.labels = self.nearest(values, centres)

    def distance(self, one, other):
        return DISTANCES[self.scheme.distance.name]((one - self.low) / self.width - (other - self.low) / self.width)

    def nearest(self, rows, centres):
        return self.distance(rows[:, None], centres).argmin(1)

    def kmeans(self, rows, centres):
        for _ in range(self.scheme.max_passes):
            labels = self.nearest(rows, centres)
            moved = False
            for c in range(len(centres)):
                members = rows[labels == c]
                mean = total(members) / max(1, len(members))
                moved = moved or (len(members) and (mean != centres[c]).any())
                if moved:
                    centres[c] = mean
            if not moved:
                return labels
        self.stopped += 1
        return labels

    def score(self, rows, centres, labels):
        (k, m) = centres.shape
        n = len(rows)
        likelihood = 0
        distortion = 0
        for c, size in enumerate(np.bincount(labels, minlength=k).tolist()):
            own = float(total(self.distance(rows[labels == c], centres[c])))
            distortion += own
            if size > 1:
                spread = size * m // 2 * (math.log(own / (size - 1)) if own else -math.inf)
                likelihood += -size / 2 * math.log(2 * math.pi) - spread - (size - 1) / 2 + size * math.log(size)
        return likelihood - n * math.log(n) - (2 * k - 1 + k * m) / 2 * math.log(n), distortion

    def split(self, rows, centre):
        if len(rows) <= 2:
            return None, np.finfo(float).max.item(), 0
        self.prepared += 1
        parent, distortion = self.score(rows, centre[None], np.zeros(len(rows), int))
        step = np.array([self.random.next_double() for _ in centre])
        step *= math.sqrt(distortion / len(rows)) / math.sqrt(total(step * step))
        children = np.array([centre + step, centre - step])
        before = None
        for _ in range(self.scheme.max_child_passes):
            labels = self.nearest(rows, children)
            if np.array_equal(labels, before):
                break
            children = np.array([total(rows[labels == c]) / max(1, (labels == c).sum()) for c in (0, 1)])
            before = labels
        else:
            self.stopped += 1
        return children, parent, self.score(rows, children, labels)[0]

    def choose(self, trials):
        ranked = unstable_order(a - b for _, a, b in trials)
        room = self.scheme.max_clusters - len(trials)
        chosen = [c for c in ranked if trials[c][2] > trials[c][1]][:room]
        if not any(child > parent for _, parent, child in trials):
            quota = min(int(len(trials) * self.scheme.cutoff), room)
            self.by_cutoff += quota
            while len(chosen) < quota and trials[ranked[len(chosen)]][2] > 0:
                chosen.append(ranked[len(chosen)])
        self.performed += len(chosen)
        return chosen


def check_against_naive(seed, rows, distance):
    draw = np.random.default_rng(seed)
    values = draw.normal(size=(6, 3))[draw.integers(6, size=rows)] * 3 + draw.normal(size=(rows, 3))
    values = values.round(2) if seed % 3 else (values / 3).round()  # the second is full of ties and equal rows
    passes, child_passes = draw.choice([1, 3, 4, 5, 6, 8, 60], 2)
    scheme = wekaclust.parse(
        f"XMeans -I 4 -M {passes} -J {child_passes} -L {1 + seed % 5} -H 9 -C {seed % 2 / 2} -D {distance} -S {seed}"
    )
    model = scheme.fit(wekaclust.Dataset.from_array(values))
    naive = Naive(values, scheme)
    assert model.centres.tolist() == naive.centres.tolist()
    assert model.labels.tolist() == naive.labels.tolist()
    assert model.counters == (naive.rounds, naive.stopped, naive.prepared, naive.performed, naive.by_cutoff)
    assert (model.bic, model.printed_distortion) == (naive.bic, naive.distortion)
    assert model.distortion == pytest.approx(naive.distance(values, naive.centres[naive.labels]).sum())


@pytest.mark.parametrize("distance", DISTANCES)
def test_equals_the_naive_version(both_forms, distance):
    for seed in range(15):
        check_against_naive(seed, 40, distance)


@pytest.mark.parametrize("rows", [30, 2500])
def test_skipped_passes_change_nothing(compiled, threads, monkeypatch, rows):
    skipped = []

    def counting(*arguments):
        skipped.append(xmeans_shortcut.skip_passes(*arguments))
        return skipped[-1]

    threads(2)
    monkeypatch.setattr(xmeans_shortcut, "ROWS_WORTH_SKIPPING", 1)
    monkeypatch.setattr(xmeans_search, "skip_passes", counting)
    for seed in range(60 if rows < 100 else 9):
        check_against_naive(seed, rows, "EuclideanDistance")
    assert max(skipped) > 3


@pytest.mark.parametrize(("centres", "passes"), [([0, 4], 0), ([0, 1000], 0), ([0, 3], 2)])
def test_no_pass_is_skipped_over_a_tie_or_an_empty_cluster(centres, passes):
    rows = wekaclust.Dataset.from_array(np.tile([0, 2, 3, 4], 300)[:, None])
    space = wekaclust.parse("XMeans").distance.fit(rows)
    assert xmeans_shortcut.skip_passes(rows, space, np.array(centres, float)[:, None], 9) == passes


def test_iris_has_wekas_text():
    text = report("XMeans -I 9 -M 2 -J 1 -L 1 -H 20 -C 0.5 -S 1", *IRIS_4)
    assert (
        "Iterations performed            : 2\nkMeans did not converge\n"
        "  but was stopped by max-loops 4 times (max kMeans-iter)\n"
        "Splits prepared                 : 3\nSplits performed                : 2\n"
        "Cutoff factor                   : 0.5\nPercentage of splits accepted \n"
        "by cutoff factor                : 50 %\n"
    ) in text
    assert "Cluster 0\n            6.314583333333331 2.8958333333333335 4.973958333333335 1.7031250000000007\n" in text
    assert "\n\nDistortion: 37.68617\nBIC-Value : 76.237028\n" in text


def test_the_model_keeps_the_true_figures_beside_wekas():
    iris = wekaclust.read(IRIS).without([4])
    rejected = wekaclust.parse("XMeans -I 5 -H 10 -C 0.5 -S 3").fit(iris)
    assert (rejected.counters.performed, rejected.splits_kept, rejected.cluster_count) == (1, 0, 2)
    split = wekaclust.parse("XMeans -M 1").fit(iris)
    assert (split.splits_kept, split.cluster_count) == (2, 4)
    assert split.parameters()["distortion"] < split.parameters()["printed_distortion"]


def test_a_split_counts_its_own_stopped_runs():
    outcome = cli("XMeans -M 1 --split 66", *IRIS_4)
    assert outcome.out.count("max-loops 1 times") == 2
    assert DIFFERS in outcome.err


def test_the_scheme_line():
    start = "weka.clusterers.XMeans -I 1 -M 1000 -J 1000 -L 2 -H 4 -B 1.0 "
    end = "-C 0.0 -D "
    end += '"weka.core.EuclideanDistance -R first-last" '
    assert str(wekaclust.parse("XMeans -K unused")) == f"{start}{end}-S 10"
    every = wekaclust.parse('XMeans -Y y -U 2 -O o -N n -K "KDTree -L 9" -use-kdtree')
    assert str(every) == f'{start}-use-kdtree -K "KDTree -L 9" {end}-N n -O o -U 2 -Y y -S 10'
    assert r'-K "weka.core.neighboursearch.KDTree -A \"weka' in str(wekaclust.parse("XMeans -use-kdtree"))


def test_centres_are_written_and_read(tmp_path):
    path = tmp_path / "centres.arff"
    report("XMeans -O", path, *IRIS_4)
    assert path.read_text().endswith("@data\n6.262,2.872,4.906,1.676\n5.006,3.418,1.464,0.244\n")
    assert wekaclust.read(path).relation.endswith("attribute.ReplaceMissingValues")
    assert report("XMeans -L 4 -N", path, *IRIS_4, "--split 66").count(": 2 centers") == 2
    assert "is an input" in refusal("XMeans -N", path, "-O", path, *IRIS_4)


def test_splits_follow_the_directions_given(tmp_path):
    path = tmp_path / "directions.csv"
    for sign, sizes in ((1, [100, 50]), (-1, [50, 100])):
        path.write_text(f"a,b,c,d\n{sign},0,{sign},{sign}\n")
        model = wekaclust.run(["XMeans", "-L", "1", "-Y", str(path)], wekaclust.read(IRIS), ignore="class").model
        assert np.bincount(model.labels).tolist() == sizes
    assert "needs more rows" in refusal("XMeans -Y", path, *IRIS_4)


@pytest.mark.parametrize(
    ("flag", "rows", "cause"),
    [("-N", "", "no rows"), ("-N", "1;?", "row 2"), ("-N", "Infinity", "infinite"), ("-Y", "1;0", "no direction")],
)
def test_bad_vectors_are_refused(tmp_path, flag, rows, cause):
    path = tmp_path / "vectors.arff"
    path.write_bytes(arff_text(rows))
    assert cause in refusal("XMeans", flag, path, "-t -", stdin=arff_text("1;2;3;7;8;9"))
    assert "each of the 4 attributes" in refusal("XMeans", flag, path, *IRIS_4)


@pytest.mark.parametrize("options", ["-L 3 -H 2", "-L 6", "-M 0", "-J 0", "-I 0", "-L 0"])
def test_senseless_options_are_refused(options):
    assert options[:2] in refusal("XMeans", options, *IRIS_4)


def test_empty_centres_are_kept_with_a_note():
    outcome = cli("XMeans -L 4 -t -", stdin=arff_text("1;3"))
    assert outcome.out.count("            0.0\n") == 3
    assert "have no rows" in outcome.err


def test_equal_rows_have_an_infinite_score():
    assert "BIC-Value : Infinity" in report("XMeans -t -", stdin=arff_text("1;1;1;1"))


def test_a_missing_value_is_the_training_mean():
    model = wekaclust.parse("XMeans -H 2").fit(dataset("0;1;9;10;11;12;?"))
    assert model.assign(dataset("?;10;0")).tolist() == model.labels[[3, 3, 0]].tolist()
    assert model.labels[0] != model.labels[3]


def test_a_far_row_goes_to_the_nearest_centre():
    outcome = cli('XMeans -H 2 -D "EuclideanDistance -D" -t -', stdin=arff_text("0;1e10;10e10;11e10"))
    assert "   5.0E9\n" in outcome.out
    assert DIFFERS in outcome.err


def test_no_limit_is_the_same_as_a_distant_one():
    assert report("XMeans -M -1 -J -1", *IRIS_4).replace(" -1", " 1000") == report("XMeans", *IRIS_4)


def test_centres_that_never_settle_are_refused_without_a_limit(monkeypatch):
    passes = itertools.count()
    monkeypatch.setattr(xmeans_search, "nearest_labels", lambda *_: np.roll([0, 0, 1], next(passes)))
    assert "in a circle" in refusal("XMeans -M -1 -t -", stdin=arff_text("1;2;4"))
