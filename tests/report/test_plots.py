"""`wekaclust plot` and the sweep's plot: what is on the figure, and what reaches the file."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from sklearn.metrics import silhouette_samples

import wekaclust
from tests.report.awkward import KIND, LABELS, NAMES, write_awkward
from tests.support import CUSTOMERS, IRIS, WEATHER, arff_text, cli, dataset, refusal, report
from wekaclust.analysis.sweep import carry_out, plan
from wekaclust.data.dataset import Dataset
from wekaclust.evaluation.modes import run
from wekaclust.fitting.base import parse
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.report.plots.columns import PlotTable
from wekaclust.report.plots.dendrogram import draw_dendrogram
from wekaclust.report.plots.kinds import Choices, drawing
from wekaclust.report.plots.sweep import draw_sweep

CHINESE = arff_text("1,2,甲;2,1,乙;5,6,甲", "年龄 numeric", "收入 numeric", "类别 {甲,乙}")


@pytest.fixture
def svg_texts(tmp_path):
    """The texts on the plot that a command line draws."""

    def texts(*arguments, stdin=b""):
        assert report("plot", *arguments, "--output", tmp_path / "plot.svg", stdin=stdin) == ""
        return [each.text for each in ElementTree.parse(tmp_path / "plot.svg").findall(".//{*}text")]

    return texts


def drawn(kind, scheme, data, **choices):
    table = PlotTable.of_run(run(scheme, data)) if scheme else PlotTable.of_data(data)
    figure = Figure()
    drawing(kind, table, Choices(**choices))(figure)
    return figure.axes[0], table.run


def points(axes):
    return np.concatenate([line.get_xydata() for line in axes.lines])


def ticks(axis):
    return [text.get_text() for text in axis.get_ticklabels()]


@pytest.fixture(scope="module")
def iris():
    return wekaclust.read(IRIS).without([4])


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_the_extension_chooses_the_format_and_the_bytes_repeat(tmp_path, name, start):
    images = []
    for _ in range(2):
        assert cli("plot scatter -t", WEATHER, "--jitter 0.3 --output", tmp_path / name) == (0, "", "")
        images.append((tmp_path / name).read_bytes())
    assert images[0].startswith(start)
    assert images[0] == images[1]


def test_scatter_puts_each_row_at_its_values_in_its_clusters_colour(iris):
    axes, result = drawn("scatter", "DBSCAN -E 0.12 -M 5", iris, x="3", y="petalwidth")
    for cluster, line in zip([-1, 0, 1, 2], axes.lines, strict=True):
        assert sorted(line.get_xydata().tolist()) == sorted(
            iris.values[result.evaluation.labels == cluster, 2:].tolist()
        )
        assert isinstance(line.get_marker(), str) == (cluster >= 0)  # the M is an outline
    assert len({line.get_color() for line in axes.lines}) == 4
    assert axes.get_legend().get_texts()[-1].get_text() == f"unclustered ({result.evaluation.unclustered})"


def test_missing_values_have_a_band_and_labels_are_jittered():
    axes, _ = drawn("scatter", None, dataset("1,a;?,a;3,?;5,b", "x numeric", "k {a,b}"), x="x", y="k")
    x, y = points(axes).T
    assert (len(x), (x < 1).sum(), (y < -0.5).sum(), len(set(y))) == (4, 1, 1, 4)
    assert (ticks(axes.xaxis)[0], ticks(axes.yaxis)) == ("missing", ["missing", "a", "b"])
    assert axes.get_xlim()[0] < x.min()


def test_many_rows_are_thinned_without_losing_an_outlier():
    values = np.random.default_rng(0).normal(size=(200_000, 2))
    values[777] = 40
    shown = points(drawn("scatter", None, Dataset.from_array(values))[0])
    assert len(shown) < 20_000
    assert [40, 40] in shown.tolist()


def test_thirty_clusters_differ_in_look_and_are_numbered(iris):
    axes, _ = drawn("scatter", "FarthestFirst -N 30", iris)
    assert len({(line.get_color(), line.get_marker()) for line in axes.lines}) == 30
    assert [text.get_text() for text in axes.texts] == list(map(str, range(30)))


def test_the_matrix_says_what_it_leaves_out(svg_texts):
    texts = svg_texts("matrix -t", IRIS, "--attributes 1,4 --sample 30 --point-size 3 --color sepalwidth")
    assert [texts.count(name) for name in ("sepallength", "sepalwidth", "petallength", "petalwidth")] == [2, 1, 0, 2]
    assert "Showing 30 of the 150 rows, chosen at random." in texts


def test_the_dendrogram_goes_on_above_the_cut_as_scipys_does():
    values = np.random.default_rng(3).random((20, 2))
    axes, result = drawn("tree", 'HierarchicalClusterer -N 3 -L COMPLETE -A "EuclideanDistance -D"', values)
    heights = hierarchy.linkage(values, "complete")[:, 2]
    assert np.unique(np.array(axes.collections[0].get_segments())[..., 0])[1:] == pytest.approx(heights)
    assert heights[-3] < axes.lines[0].get_xdata()[0] < heights[-2]
    in_order = result.evaluation.labels[[int(name) - 1 for name in ticks(axes.yaxis)]]
    badges = sorted(axes.texts, key=lambda text: text.get_position()[1])
    assert [int(text.get_text()) for text in badges] == in_order[np.diff(in_order, prepend=-1) != 0].tolist()


def test_a_deep_tree_is_folded():
    count = 5000
    figure = Figure()
    chain = Dendrogram.from_pairs(count, [(0, row) for row in range(1, count)], np.arange(1.0, count))
    draw_dendrogram(figure, chain, [f"n{row}" for row in range(count)], 2, most_leaves=4)
    assert ticks(figure.axes[0].yaxis) == ["n0 and 4,996 more", "n4997", "n4998", "n4999"]


def test_leaves_are_named_by_an_ignored_identifier_or_as_asked(svg_texts):
    data = arff_text("ant,1,p;bee,2,q;cow,9,p", "name string", "x numeric", "k {p,q}")
    assert {"ant", "bee", "cow"} <= set(svg_texts("tree HierarchicalClusterer -t - --ignore name", stdin=data))
    assert svg_texts("tree HierarchicalClusterer -t - --ignore name --label k", stdin=data).count("p") == 2


def test_cobwebs_tree_has_the_reports_nodes(svg_texts):
    lines = (line.strip("| ") for line in report("Cobweb -t", WEATHER).splitlines())
    nodes = {line.replace("[", "(").replace("]", ")") for line in lines if line.startswith(("node", "leaf"))}
    assert {text for text in svg_texts("tree Cobweb -t", WEATHER) if text.startswith(("node", "leaf"))} == nodes
    assert "node 0 (14) +" in svg_texts("tree Cobweb --leaves 2 -t", WEATHER)


@pytest.mark.parametrize("wrapper", ["FilteredClusterer -F Normalize", "MakeDensityBasedClusterer"])
def test_a_wrapped_tree_is_found(svg_texts, wrapper):
    texts = svg_texts(f"tree {wrapper} -W HierarchicalClusterer -- -N 3 -L WARD --split 50 -t", WEATHER)
    assert "The dashed line cuts the tree into 3 clusters." in texts


def test_reachability_bars_are_the_models(iris):
    axes, result = drawn("reachability", "OPTICS -E 0.3 -cut 0.15", iris)
    expected = np.minimum(result.model.reachabilities[result.model.order], axes.get_ylim()[1])
    assert sum(patch.get_data().values for patch in axes.patches) == pytest.approx(expected)
    assert axes.lines[0].get_ydata()[0] == 0.15
    assert drawn("reachability", "OPTICS", iris, threshold=0.2)[0].lines[0].get_ydata()[0] == 0.2


def test_means_are_the_centres_of_k_means(iris):
    axes, result = drawn("means", "SimpleKMeans -N 3", iris, original_units=True)
    centres = result.model.centre_values()
    assert np.array([line.get_ydata() for line in axes.lines]) == pytest.approx(centres)
    scaled = np.array([line.get_ydata() for line in drawn("means", "SimpleKMeans -N 3", iris)[0].lines])
    assert scaled == pytest.approx((centres - iris.values.min(axis=0)) / np.ptp(iris.values, axis=0))


def test_distributions_show_medians_and_shares():
    data = dataset("1,a;2,a;4,a;3,?;101,b;103,b", "x numeric", "k {a,b}")
    scheme = "HierarchicalClusterer -N 2"
    assert [line.get_xdata()[0] for line in drawn("distribution", scheme, data, x="x")[0].lines] == [2.5, 102]
    axes, _ = drawn("distribution", scheme, data, attributes=["k"])
    assert [bar.get_width() for bar in axes.patches] == [0.75, 0, 0, 1, 0.25, 0]
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["a", "b", "missing"]


def test_silhouettes_are_scikit_learns(iris):
    axes, result = drawn("silhouette", 'SimpleKMeans -N 3 -A "EuclideanDistance -D"', iris)
    labels = result.evaluation.labels
    expected = silhouette_samples(iris.values, labels)
    for cluster, patch in enumerate(axes.patches):
        assert patch.get_data().values == pytest.approx(np.sort(expected[labels == cluster])[::-1])


def test_a_sweeps_line_joins_the_best_seeds(iris):
    trials = carry_out(plan(parse("SimpleKMeans"), ["N=3,2,5", "S=1..3"]), lambda scheme: run(scheme, iris))
    figure = Figure()
    draw_sweep(figure, trials)
    for axes, name, best in zip(figure.axes, ("sse", "silhouette"), (min, max), strict=True):
        line, dots = axes.lines
        expected = [[k, best(each.measures[name] for each in trials if each.clusters == k)] for k in (2, 3, 5)]
        assert (line.get_xydata().tolist(), len(dots.get_xdata())) == (expected, 9)


def test_a_sweep_over_words_has_a_line_for_each_other_setting(tmp_path):
    report("sweep HierarchicalClusterer --vary L=SINGLE,WARD --vary N=1,2 -t", WEATHER, "--plot", tmp_path / "s.svg")
    assert {"SINGLE", "WARD", "-N 1", "-N 2"} <= set(ElementTree.parse(tmp_path / "s.svg").getroot().itertext())


def test_names_stay_text(svg_texts, tmp_path):
    texts = svg_texts("scatter -t", write_awkward(tmp_path))
    assert {*NAMES, KIND, "</title><h1>$r$", *(f"{label} (3)" for label in LABELS)} <= set(texts)


def test_without_a_font_there_is_one_note(tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    outcome = cli("plot scatter -t - --output", tmp_path / "a.png", stdin=CHINESE)
    assert (outcome.status, outcome.err.count("\n")) == (0, 1)
    assert "no installed font" in outcome.err


def test_an_installed_chinese_font_is_used(tmp_path):
    if not any("wqy-microhei" in path for path in font_manager.findSystemFonts()):
        pytest.skip("fonts-wqy-microhei is not installed")
    assert cli("plot scatter -t - --output", tmp_path / "a.pdf", stdin=CHINESE) == (0, "", "")
    image = (tmp_path / "a.pdf").read_bytes()
    assert b"LastResort" not in image
    assert image.count(b"/FontDescriptor ") >= 2


@pytest.mark.parametrize("kind", ["scatter", "matrix", "tree", "means", "distribution"])
@pytest.mark.parametrize("rows", ["5,?,?", "1e300,a,2020-01-01;?,b,2020-03-01;7,?,?"])
def test_degenerate_data(svg_texts, kind, rows):
    data = arff_text(rows, "x numeric", "k {a,b}", "day date yyyy-MM-dd")
    assert "HierarchicalClusterer on r" in svg_texts(kind, "HierarchicalClusterer -t -", stdin=data)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("tree SimpleKMeans", "has: scatter, matrix, means, distribution, silhouette."),
        ("means OPTICS", "has: scatter, matrix, reachability."),
        ("silhouette SimpleKMeans -N 1", "at least two clusters"),
        ("means", "needs a scheme"),
        ("pie", "'scatter', 'matrix'"),
        ("scatter --x incom", "Did you mean income?"),
        ("scatter --leaves 5", "only for tree"),
        ("scatter --jitter nan", "--jitter"),
        ("scatter --split 50", "none is given"),
        ("distribution SimpleKMeans --attributes 2,3", "one attribute"),
    ],
)
def test_refusals_leave_no_file(tmp_path, arguments, expected):
    assert expected in refusal("plot", arguments, "--ignore 1 -t", CUSTOMERS, "--output", tmp_path / "a.png")
    assert not list(tmp_path.iterdir())


def test_the_output_is_checked_before_the_data_is_read():
    assert ".png, .svg or .pdf" in refusal("plot scatter -t absent.arff --output a.jpg")
    assert "--output scatter.png" in refusal("plot scatter -t absent.arff")


def test_help_is_the_commands_or_the_schemes():
    assert report("plot tree --help") == report("plot --help")
    assert report("plot tree EM --help") == report("EM --help")


def test_matplotlib_loads_late_and_without_pyplot(tmp_path):
    program = (
        "import sys, wekaclust.cli.plot; from wekaclust.cli.app import execute; print('matplotlib' in sys.modules);"
        "print(execute(sys.argv[1:]), 'matplotlib.pyplot' in sys.modules)"
    )
    command = [sys.executable, "-c", program, "plot", "scatter", "-t", IRIS, "--output", tmp_path / "a.png"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["False", "0", "False"], "")
