"""Lines from real scripts, with `wekaclust` in front."""

import gzip
import shutil

import pytest

import wekaclust
from tests.support import DIFFERS, FIXTURES, arff_text, cli, from_text, refusal, report

C = "weka.clusterers."
F = "weka.filters.unsupervised.attribute."
CONVERTERS = "weka.core.converters."
ADD_CLUSTER = f'java -cp weka.jar {F}AddCluster -W "{C}SimpleKMeans -N 4 -S 42" -I last'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for file in FIXTURES.glob("*.arff"):
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    # A label that is new after row 100, where Weka stops.
    rows = (f"{row % 7},{row % 5}.5,{'late' if row > 119 else 'ab'[row % 2]}\n" for row in range(130))
    (tmp_path / "in.csv").write_text("x,y,kind\n" + "".join(rows))
    return tmp_path


def labels_of(scheme, path="iris.arff", **options):
    return wekaclust.run(scheme, wekaclust.read(path), **options).evaluation.labels.tolist()


def test_grep_for_the_error_rate():
    lines = report(f"java -Xmx2g -cp weka.jar {C}SimpleKMeans -t iris.arff -c last -N 4").splitlines()
    assert [line for line in lines if "Incorrectly" in line] == ["Incorrectly clustered instances :\t44.0\t 29.3333 %"]


def test_add_cluster_through_files_and_pipes(folder):
    assert report(ADD_CLUSTER, "-i iris.arff -o out.arff") == ""
    assert report(ADD_CLUSTER, stdin=(folder / "iris.arff").read_bytes()) == (folder / "out.arff").read_text()
    assert wekaclust.read("out.arff").values[:, -1].tolist() == labels_of("SimpleKMeans -N 4 -S 42", ignore="last")
    assert "@attribute cluster_2 " in report(ADD_CLUSTER, "-i out.arff")


def test_from_csv_to_csv_with_no_row_lost(folder):
    loaded = cli(f"java {CONVERTERS}CSVLoader in.csv")
    assert DIFFERS in loaded.err
    (folder / "a.arff").write_text(loaded.out)
    report(ADD_CLUSTER, "-i a.arff -o b.arff")
    report(f"java {CONVERTERS}CSVSaver -i b.arff -o out.csv")
    original = (folder / "in.csv").read_text().splitlines()
    clusters = [
        "cluster",
        *(f"cluster{label + 1}" for label in labels_of("SimpleKMeans -N 4 -S 42", "in.csv", ignore=3)),
    ]
    assert (folder / "out.csv").read_text().splitlines() == list(map(",".join, zip(original, clusters, strict=True)))


def test_predictions_for_a_csv_file():
    expected = "".join(f"{row} {label} \n" for row, label in enumerate(labels_of("SimpleKMeans -N 4", "in.csv")))
    assert report(f"java {C}SimpleKMeans -p 0 -N 4 -t in.csv") == expected + "\n"


def test_a_filtered_clusterer():
    text = report(f'java {C}FilteredClusterer -t iris.arff -F "{F}Remove -R 5" -W {C}SimpleKMeans -- -N 4 -S 42')
    assert wekaclust.run("SimpleKMeans -N 4 -S 42", wekaclust.read("iris.arff"), ignore=5).model.describe() in text


def test_add_cluster_inside_a_multi_filter():
    report(
        f'java weka.filters.MultiFilter -F "{F}Remove -R 1" -F "{F}AddCluster -W \\"{C}SimpleKMeans -N 3 -init 2\\""',
        "-i iris.arff -o b",
    )
    assert wekaclust.read("b").values[:, -1].tolist() == labels_of("SimpleKMeans -N 3 -init 2", ignore=1)


def test_a_whole_scheme_line():
    line = str(wekaclust.parse("SimpleKMeans -num-slots 23"))
    assert report("java", line, "-t iris.arff") == report(f"java {C}SimpleKMeans -t iris.arff")


@pytest.mark.parametrize(
    "start",
    [
        f"java --add-opens java.base/java.lang=ALL-UNNAMED -mx1g -Dx=y -classpath a:b -server {C}",
        "java -cp weka.jar weka.Run -no-scan .",
        "/usr/lib/jvm/bin/java weka.Run ",
    ],
)
def test_jvm_options_and_short_names(start):
    assert report(f"{start}FarthestFirst -t iris.arff") == report(f"java {C}FarthestFirst -t iris.arff")


def test_a_saved_model_matches_columns_and_labels_by_name(folder):
    expected = report(f"java {C}SimpleKMeans -N 3 -t in.csv -p 0 -d m.model").split()[1::2][-40:]
    last_rows = (folder / "in.csv").read_text().splitlines()[-40:]
    (folder / "new.csv").write_text("kind,y,x\n" + "".join(",".join(row.split(",")[::-1]) + "\n" for row in last_rows))
    assert report(f"java {C}EM -l m.model -T new.csv -p 0").split()[1::2] == expected
    added = from_text(report(f"java {F}AddCluster -serialized m.model -i new.csv"))
    assert [str(int(label)) for label in added.values[:, -1]] == expected
    assert "training data ===\n\n\n\n=== Clustering stats for testing" in report(f"java {C}EM -l m.model -T new.csv")


def test_two_batches_share_one_header(folder):
    (folder / "new.arff").write_bytes(arff_text("b,20", "c {b}", "x numeric"))
    (folder / "old.arff").write_bytes(arff_text("0,a;10,b", "x numeric", "c {a,b}"))
    report(f"java {F}Normalize -b -i old.arff -o 1.arff -r new.arff -s 2.arff")
    assert (folder / "2.arff").read_text() == (folder / "1.arff").read_text().replace("0,a\n1,b", "2,b")
    assert report(f"java {F}Normalize -b -i old.arff -r new.arff").count("@data") == 2


def test_membership_takes_a_class_in_any_place():
    last = from_text(report(f"java {F}ClusterMembership -c last -i iris.arff -- -N 1"))
    moved = report(f"java {F}Remove -V -R 5,1-3 -i iris.arff").encode()
    first = from_text(report(f"java {F}ClusterMembership -c first -- -N 1", stdin=moved))
    assert first.names == last.names == ["pCluster_0_0", "pCluster_1_0", "pCluster_2_0", "class"]


def test_the_csv_loaders_options(folder):
    (folder / "a.csv").write_text("1;x;2020;7;-\n2;y;2021;oops;5\n")
    outcome = cli(f"java {CONVERTERS}CSVLoader a.csv -H -F ';' -N 1 -L att2:z,y -D 3 -format yyyy -M - -B 1")
    assert outcome.out == (
        "@relation a\n\n@attribute att1 {1,2}\n@attribute att2 {z,y,x}\n@attribute att3 date yyyy\n"
        "@attribute att4 string\n@attribute att5 numeric\n\n@data\n\n1,x,2020,7,?\n2,y,2021,oops,5\n"
    )
    assert "'att4' is a string attribute" in outcome.err


def test_the_file_encoding_holds_for_input_and_output(folder):
    (folder / "a.csv").write_bytes("性别,x\n男,1\n".encode("gbk"))
    report(f"java -Dfile.encoding=GBK {CONVERTERS}ArffSaver -i a.csv -o a.arff.gz")
    assert "@attribute 性别 {男}" in gzip.decompress((folder / "a.arff.gz").read_bytes()).decode("gbk")


def test_an_index_column_keeps_its_position_but_is_not_clustered(folder):
    (folder / "r.csv").write_text('"","x"\n"1",0\n"2",9\n"3",0\n"4",9\n')
    expected = report(f"java {C}SimpleKMeans -t r.csv -p 0")
    assert expected.split()[1::2] in (list("0101"), list("1010"))
    for member in ("Remove -R 1", "Normalize"):
        assert report(f"java {C}FilteredClusterer -t r.csv -p 0 -F '{member}'") == expected


def test_a_graph_is_written(folder):
    report(f"java {C}FilteredClusterer -t weather.nominal.arff -g g.txt -W Cobweb")
    assert (folder / "g.txt").read_text().startswith("digraph CobwebTree {")
    assert "has no tree" in cli(f"java {C}FilteredClusterer -t iris.arff -g none.txt").err
    assert not (folder / "none.txt").exists()


@pytest.mark.parametrize("name", [f"{C}EM", f"{F}Remove", f"{CONVERTERS}CSVLoader", f"{CONVERTERS}CSVSaver"])
def test_help(name):
    assert f"Usage: wekaclust java {name}" in " ".join(report("java", name, "-h").split())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "java needs a class"),
        ("weka.classifiers.trees.J48 -t iris.arff", "'weka.classifiers.trees.J48' is not covered"),
        (f"{C}EM", "-t FILE"),
        (f"{C}EM -t absent.arff", "cannot read absent.arff"),
        (f"{C}EM -t iris.arff -Z", "'-Z' is not one of its options"),
        (f"{C}EM -t iris.arff -p", "-p needs a value: RANGE."),
        (f"{C}EM -t iris.arff -t iris.arff", "-t is given twice"),
        (f"{C}EM -t iris.arff -p 9", "positions from 1 to 5"),
        (f"{C}EM -t iris.arff -c 1", "must be nominal"),
        (f"{C}EM -t iris.arff -c last -T iris.arff", "-c cannot go with -T"),
        (f"{C}EM -t iris.arff -d -", "-d needs a file"),
        (f"{C}EM -t iris.arff -x 0", "at least 2"),
        (f"{C}EM -N 1 -t weather.numeric.arff -x 20", "more folds than the 14 rows"),
        (f"{C}SimpleKMeans -t iris.arff -x 5", "-x needs a density-based scheme"),
        (f"{C}EM -l m.model", "add -T FILE"),
        (f"{C}EM -l iris.arff -T iris.arff", "is not a wekaclust model"),
        (f"{C}EM -t iris.arff -d iris.arff", "would be overwritten"),
        (f"{F}Normalize -i iris.arff -o iris.arff", "would be overwritten"),
        (f"{F}Normalize -b -i iris.arff", "-b needs two inputs"),
        (f"{F}ClusterMembership -i iris.arff -W SimpleKMeans", "must be a mixture"),
        (f"{CONVERTERS}CSVLoader", "needs a file"),
        (f"{CONVERTERS}CSVLoader in.csv -Q", "'-Q' is not one of its options"),
    ],
)
def test_refusals(line, message):
    assert message in refusal("java", line)
