"""Everything about `--spark` that is not Spark itself. test_on_spark.py has that."""

import gzip
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wekaclust
from tests.spark.support import InProcess, assert_same_run, write_mixed
from tests.support import IRIS, WEATHER, arff_text, cli, refusal, report
from wekaclust import memory
from wekaclust.data import pieces
from wekaclust.spark import context, loading, runs

SPARK = "--spark local"
SCHEMES = [
    "SimpleKMeans -N 3 --ignore id",
    "SimpleKMeans -N 7 -V -init 1 -S 3 --ignore id",
    "SimpleKMeans -N 4 -M -V -I 2 -A 'EuclideanDistance -D -R 1-2' --ignore id",
    "EM -N 3 -K 1 --ignore id",
    "GaussianMixture -N 3 -K 1 --ignore id,colour,class",
    "GaussianMixture -max 3 -C diagonal -init random -I 30 --ignore id,colour,class",
]


@pytest.fixture(autouse=True)
def in_process(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("SPARK_LOCAL_DIRS", str(tmp_path_factory.mktemp("scratch")))
    monkeypatch.setattr(runs, "context_for", lambda master: InProcess())
    monkeypatch.setattr(runs, "check_installation", lambda master: None)


@pytest.mark.parametrize("mode", ["", "-c class", "--split 60", "-T"])
@pytest.mark.parametrize("name", ["rows.csv", "rows.arff", "weighted.arff"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_run_is_the_local_one(scheme, name, mode, tmp_path):
    data = write_mixed(tmp_path / name, weighted="weighted" in name)
    test = [write_mixed(tmp_path / "test.csv", 20, seed=1)] if mode == "-T" else []
    for partitions in (1, 7):
        assert_same_run(tmp_path, "local", partitions, scheme, "-t", data, mode, test)


@pytest.mark.parametrize("seed", range(12))
def test_lost_clusters_equal_rows_and_empty_partitions(seed, tmp_path):
    draw = np.random.default_rng(seed)
    values = draw.choice([0, 1, 4, 16, 17, 64], size=draw.integers(1, 40), p=[0.6, 0.1, 0.1, 0.1, 0.05, 0.05])
    path = tmp_path / "x.arff"
    path.write_bytes(arff_text(";".join(map(str, values))))
    assert_same_run(tmp_path, "local", 30, f"SimpleKMeans -N {2 + seed % 6} -init {seed % 2} -S {seed} -V -t", path)


def test_the_text_is_the_usual_report():
    arguments = ("EM -N 2 -K 1 --ignore play -t", WEATHER)
    assert report(*arguments, SPARK, "--partitions 20") == report(*arguments)


def test_em_shifts_values_that_lie_far_from_zero(tmp_path):
    values = 1e9 + np.random.default_rng(0).normal(size=40) + 8 * (np.arange(40) % 2)
    path = tmp_path / "x.arff"
    path.write_bytes(arff_text(";".join(map(str, values))))
    document, _ = assert_same_run(tmp_path, "local", 3, "EM -N 2 -K 1 -I 1 -t", path)
    assert "far from 0" in document["notes"][0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('\ufeffA title\r\nname;x\r\n"a\r\n1;2\r\nb";1,5\r\n"say ""hi""";2,5\r\n\r\nc;9,25\r\n"\r\n";8,5\r\n', ""),
        ("1,5\r2,6\r9,1\r8,2", "--no-header"),
        (",x,code\n0,1,7\n1,2,3\n2,9,7\n3,8,12\n", "--nominal code"),
        ('x,y\n1,5" disk\n2,a\n9,b\n8,c\n', "--ignore y"),
    ],
)
def test_csv_is_cut_only_between_rows(text, options, tmp_path):
    path = tmp_path / "x.csv"
    path.write_bytes(text.encode())
    for partitions in range(1, 12):
        arguments = ("SimpleKMeans -fast -t", path, options)
        assert report(*arguments, SPARK, f"--partitions {partitions}") == report(*arguments)


def test_sparse_rows_and_numbers_as_labels(tmp_path):
    path = tmp_path / "x.arff"
    path.write_bytes(arff_text("{0 9,1 10};{1 2};{0 1,1 3};{0 8};{0 2,1 2}", "x real", "y real"))
    arguments = ("SimpleKMeans -V -fast --nominal y -t", path)
    assert report(*arguments, SPARK, "--partitions 4") == report(*arguments)


@pytest.mark.parametrize(("name", "cell"), [("x.csv", "oops"), ("x.arff", "oops"), ("x.arff", "Infinity")])
def test_a_fault_has_its_line_in_the_whole_file(name, cell, tmp_path):
    path = write_mixed(tmp_path / name)
    lines = path.read_text().splitlines()
    lines[69] = f"r,1,{cell},1,red,g0"
    path.write_bytes("\r\n".join(lines).encode())
    assert ", line 70: " in refusal("SimpleKMeans --ignore id -t", path, SPARK, "--partitions 5")


def test_a_folder_of_files(tmp_path):
    whole = write_mixed(tmp_path / "rows.csv")
    header, *lines = whole.read_text().splitlines(keepends=True)
    folder = tmp_path / "in" / "rows"
    folder.mkdir(parents=True)
    (folder / "a.csv").write_text(header)
    (folder / "b.csv.gz").write_bytes(gzip.compress("".join([header, *lines[:30]]).encode()))
    (folder / "c.csv").write_text("".join([header, *lines[30:]]))
    (folder / "_SUCCESS").write_text("not data")
    arguments = ("SimpleKMeans -N 3 --ignore id -c class -fast -t", folder)
    assert report(*arguments) == report(*arguments, SPARK, "--partitions 5") == report(arguments[0], whole)
    (folder / "d.csv").write_text("a,b\n1,2\n")
    assert "d.csv have different columns" in refusal(*arguments)
    (folder / "d.csv").write_text("id,b\n1,2\n")
    assert "have different columns" in refusal(*arguments, SPARK)


def test_parquet_in_and_out_and_apply(tmp_path):
    data = write_mixed(tmp_path / "rows.csv")
    model = tmp_path / "m"
    parts = tmp_path / "parts.parquet"
    whole = tmp_path / "whole.parquet"
    report("EM -N 3 -K 1 --ignore id,class -t", data, SPARK, "--partitions 3 --save-model", model)
    report("apply", model, "-T", data, SPARK, "--partitions 3 --save", parts)
    expected = wekaclust.load_model(model).assign(wekaclust.read(data)).tolist()
    assert len(list(parts.glob("part-*"))) == 3
    assert pq.read_table(parts)["cluster"].to_pylist() == expected
    pq.write_table(pq.read_table(parts), whole, row_group_size=10)
    for source in (parts, whole):
        documents = [
            cli("apply", model, "-c class --json -T", source, each).out for each in ("", f"{SPARK} --partitions 4")
        ]
        local, spark = (json.loads(each) | {"log_likelihood": 0} for each in documents)
        assert spark == local
        assert [each["count"] for each in spark["clusters"]] == np.bincount(expected).tolist()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("DBSCAN", "does not run on Spark"),
        ("EM", "needs -N"),
        ("EM -N 2 -output-debug-info", "Leave it out"),
        ("SimpleKMeans -A ManhattanDistance", "Use EuclideanDistance"),
        ("SimpleKMeans -init 3", "-init 0 and -init 1"),
        ("SimpleKMeans --metrics", "--metrics needs the rows in memory"),
        ("SimpleKMeans --save x.arff", "ends in .csv or .parquet"),
        ("SimpleKMeans -T -", "every executor"),
        ("SimpleKMeans -T s3://bucket/x.csv", "every executor"),
        ("GaussianMixture", "cannot use the nominal attribute"),
    ],
)
def test_what_spark_cannot_serve(words, cause):
    assert cause in refusal(words, "-t", IRIS, SPARK)


def test_more_refusals(tmp_path, monkeypatch):
    data = write_mixed(tmp_path / "rows.csv")
    assert "exists" in refusal("SimpleKMeans -t", IRIS, SPARK, "--save", data)
    assert "is for --spark" in refusal("SimpleKMeans --partitions 2 -t", IRIS)
    monkeypatch.setattr(loading, "MOST_LABELS", 50)
    assert "--ignore id" in refusal("SimpleKMeans -t", data, SPARK, "--partitions 3")
    data.write_text("name,x\n" + "a,1\nb,2\n" * 5 + "Total,15\n")
    assert "seems to hold totals" in refusal("SimpleKMeans -t", data, SPARK, "--partitions 3")


def test_a_missing_installation_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr(runs, "check_installation", context.check_installation)
    assert "takes a master such as" in refusal("SimpleKMeans --spark locl -t", IRIS)
    monkeypatch.setattr(context, "find_spec", lambda name: None)
    assert 'pip install ".[spark]"' in refusal("SimpleKMeans -t", IRIS, SPARK)
    monkeypatch.setattr(context, "find_spec", lambda name: True)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert "needs Java 17" in refusal("SimpleKMeans -t", IRIS, SPARK)


def test_a_local_run_that_cannot_fit_points_to_spark(monkeypatch):
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "memory_limit", lambda: 1000)
    assert "--spark" in refusal("SimpleKMeans -t", IRIS)


@pytest.mark.parametrize(
    "text",
    [
        "x,y,c\n,kg,\n" + "1.200,1,NA\n9.500,2,b\n" * 9 + '3,"0,5",a\nNA,1,a\n\n(20 rows affected)\n',
        "id;x;y\n" + "007;1,50;$1\n+8;9,00;$2\nid;x;y\n" * 9,
    ],
)
def test_partitions_make_one_decision_and_keep_the_cells(text, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "SAMPLE_BYTES", 60)
    path = tmp_path / "x.csv"
    path.write_text(text)
    assert_same_run(tmp_path, "local", 5, "SimpleKMeans -t", path, "--ignore id" if text.startswith("id") else "")


@pytest.mark.parametrize("mode", ["--ignore id -c first_class", "--ignore id -c last_class", "-c id"])
def test_naming_an_index_does_not_shift_the_class(mode, tmp_path):
    columns = {"id": list("abcdef"), "x": [1.0, 2.5, 3.0, 9.0, 8.5, 7.0]}
    columns |= {"first_class": list("uuuvvv"), "last_class": list("pqpqpq")}
    path = tmp_path / "x.parquet"
    pq.write_table(pa.table(columns, metadata={"pandas": json.dumps({"index_columns": ["id"]})}), path)
    arguments = ("SimpleKMeans -fast -t", path, mode)
    assert report(*arguments, SPARK, "--partitions 2") == report(*arguments)
