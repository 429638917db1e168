"""`--save` gives back every cell as it was read."""

import datetime
import decimal
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wekaclust
from tests.data.tables import csv_rows, csv_text, written
from tests.support import arff_text, cli, report
from wekaclust.data.csv import reader, writer

AWKWARD = [
    *["+4400000000007", "2.10", "2.1", "007.50", "03.2021", "7E400", "1e5", "-0", "99999999999999999", "1,5", "1.200"],
    *["$1,200", "-5%", "10.1.200.3", "?", "NA", "nan", "", " ", " a", "b ", "'c'", "'d", "e'", "it's", 'say "hi"', '"'],
    *[' "f"', "C:\\new\\", '\\"', "g,h", "i;j", "k\tl", "m\nn", "o\r\np", "é", "e\u0301", "中", "True", "-", "'=1"],
]


def awkward_rows(draw):
    pools = [draw.sample(AWKWARD, draw.randint(1, 6)) for _ in range(draw.randint(1, 4))]
    header = [*(f"c{place}" for place in range(len(pools))), "x"]
    spelled = ["1.50", "2.25", "3.00", "10.10", "12.75"]
    return [header, *([*map(draw.choice, pools), draw.choice(spelled)] for _ in range(draw.randint(2, 12)))]


@pytest.fixture(params=["small", "large"])
def both_sizes(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(reader, "BULK_BYTES", 0)
        monkeypatch.setattr(reader, "BULK_BYTES_PER_COLUMN", 0)
        monkeypatch.setattr(writer, "BULK_CELLS", 0)


def test_any_table_comes_back_cell_for_cell(both_sizes, tmp_path):
    draw = random.Random(6)
    for _ in range(250):
        rows = awkward_rows(draw)
        path = written(tmp_path / "in.csv", csv_text(rows))
        arguments = ("FarthestFirst --ignore", ",".join(rows[0][:-1]), "-t", path, "--save")
        assert [row[:-1] for row in csv_rows(report(*arguments, "-"))] == rows
        report(*arguments, tmp_path / "out.parquet")
        saved = pq.read_table(tmp_path / "out.parquet").drop_columns("cluster").to_pylist()
        assert [["" if cell is None else str(cell) for cell in row.values()] for row in saved] == rows[1:]


def test_the_large_writer_gives_the_small_ones_bytes(monkeypatch, tmp_path):
    draw = random.Random(7)
    pool = [*AWKWARD, "=1", " +a", "\xa0@b", "-1.2.3", "-7", "-1e5"]
    for _ in range(60):
        texts = [draw.choices(draw.sample(pool, 3), k=9) for _ in range(3)]
        pq.write_table(pa.table([*texts, list(range(9))], list("abcx")), tmp_path / "t.parquet")
        written(tmp_path / "t.csv", csv_text([list("abcx"), *zip(*texts, range(9), strict=True)]))
        for name in ("t.parquet", "t.csv"):
            outputs = []
            for cells in (0, 1000):
                monkeypatch.setattr(writer, "BULK_CELLS", cells)
                outputs.append(report("EM -N 1", "--ignore a,b,c --save - -t", tmp_path / name))
            assert outputs[0] == outputs[1]


IDS = ["98765432109876543", "98765432109876544", "00042", "00043"]
WITH_IDS = csv_text([["id", "x"], *zip(IDS, ["1.0", "2.50", "9", "1e1"], strict=True)])
ARFF_WITH_IDS = arff_text(";".join(WITH_IDS.split()[1:]), "id numeric", "x numeric")


@pytest.mark.parametrize("content", [WITH_IDS.encode(), ARFF_WITH_IDS])
@pytest.mark.parametrize(
    "scheme",
    ["SimpleKMeans --ignore id", "FilteredClusterer -F 'Remove -R 1'", "SimpleKMeans -A 'EuclideanDistance -R 2'"],
)
def test_however_a_column_is_left_out(scheme, content, tmp_path):
    saved = report(scheme, "-t - --save - --save-model", tmp_path / "m", stdin=content)
    assert [row[:2] for row in csv_rows(saved)] == csv_rows(WITH_IDS)
    assert report("apply", tmp_path / "m", "-T - --save -", stdin=content) == saved
    report(scheme, "-t - --save", tmp_path / "out.arff", stdin=content)
    assert [line.split(",")[1] for line in (tmp_path / "out.arff").read_text().splitlines()[-4:]] == IDS


def test_a_large_arff_file_keeps_its_spelling():
    content = arff_text(
        ";".join(f"0{row},'a b',{row % 9}.50" for row in range(20_000)) + ";?,c,1", "id real", "s string", "x real"
    )
    rows = csv_rows(report("FarthestFirst --ignore 1-2 -t - --save -", stdin=content))
    assert [row[:3] for row in rows[-2:]] == [["019999", "a b", "1.50"], ["", "c", "1"]]


def test_a_split_and_a_folder_keep_the_cells(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    written(folder / "a.csv", WITH_IDS)
    written(folder / "b.csv", "id;x\n+7;3,50\n")
    every = [row[:2] for row in csv_rows(report("FarthestFirst --ignore id --save - -t", folder))]
    assert every == [*csv_rows(WITH_IDS), ["+7", "3,50"]]
    part = [row[:2] for row in csv_rows(report("FarthestFirst --ignore id --split 50 --save - -t", folder))]
    assert len(part) == 4
    assert all(row in every for row in part)


@pytest.mark.parametrize(
    "command",
    [
        "CSVSaver -i",
        "ArffSaver -i",
        "Normalize -c 1 -i",
        "AddCluster -I 1 -i",
        "NumericToNominal -R 1 -i",
        "MultiFilter -F 'Remove -R 2' -F RemoveDuplicates -i",
        "SimpleKMeans -p 1 -t",
    ],
)
def test_under_java_two_whole_numbers_never_become_one(command, tmp_path):
    for path in (written(tmp_path / "t.csv", WITH_IDS), written(tmp_path / "t.arff", ARFF_WITH_IDS)):
        outcome = cli("java", command, path)
        assert IDS[0] in outcome.out
        assert IDS[1] in outcome.out
        assert "00042" not in outcome.out
        assert "differs from Weka" in outcome.err


def test_the_guard_against_formulas_is_undone_on_reading(tmp_path):
    labels = ["+ve", "-ve", "=x", "'+ve", "-5", "+3.5"]
    source = tmp_path / "t.parquet"
    pq.write_table(pa.table({"test": labels}), source)
    saved = report("SimpleKMeans -N 6 --save - -t", source, "--save-model", tmp_path / "m")
    assert [row[0] for row in csv_rows(saved)[1:]] == ["'+ve", "'-ve", "'=x", "''+ve", "-5", "+3.5"]
    outcome = cli("apply", tmp_path / "m", "-T - --save -", stdin=saved.encode())
    assert [[row[0], row[2]] for row in csv_rows(outcome.out)[1:]] == csv_rows(saved)[1:]
    assert "never saw" not in outcome.err


def typed_table():
    moment = datetime.datetime(2021, 6, 7, 8, 9, 10, 111213, datetime.UTC)
    columns = {
        "id": pa.array([2**62 + 1, None], pa.int64()),
        "small": pa.array([1, 2], pa.int16()),
        "flag": [True, None],
        "seen": pa.array([moment, None], pa.timestamp("us", "UTC")),
        "wait": pa.array([3_661_000_000_001, 5], pa.duration("ns")),
        "at": pa.array([1, 2], pa.time64("ns")),
        "kind": pa.array(["a", "b"]).dictionary_encode(),
        "raw": [b"\xff", None],
        "more": [{"tags": ["é"]}, None],
        "single": pa.array([0.1, None], pa.float32()),
        "price": [decimal.Decimal("19.99"), decimal.Decimal("0.30")],
    }
    return pa.table(columns).replace_schema_metadata({"origin": "shop"})


def test_arrow_columns_come_back_unchanged(tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(typed_table(), path)
    report("SimpleKMeans --ignore 1-10 -t", path, "--save", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").drop_columns("cluster").equals(pq.read_table(path), True)
    assert wekaclust.read(path).values[:, -1].tolist() == [19.99, 0.3]
    first, second = csv_rows(report("SimpleKMeans --ignore 1-10 --save - -t", path))[1:]
    assert first[:-1] == [
        *(str(2**62 + 1), "1", "true", "2021-06-07T08:09:10.111213Z", "1:01:01.000000001", "00:00:00.000000001"),
        *("a", "ff", '{"tags": ["é"]}', "0.1", "19.99"),
    ]
    assert second[-2] == "0.30"
    report("SimpleKMeans --ignore 1-10 -t", path, "--save", tmp_path / "out.xlsx")
    report("SimpleKMeans --ignore 1-10 -t", path, "--save", tmp_path / "out.arff")
    assert str(2**62 + 1) in (tmp_path / "out.arff").read_text()


def test_old_timestamps_keep_their_range_and_their_digits(tmp_path):
    far = pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 1)], pa.timestamp("us"))
    rows = pa.table({"until": far, "fine": pa.array([1, 2], pa.timestamp("ns")), "x": [1, 2]})
    path = tmp_path / "t.parquet"
    pq.write_table(rows, path, use_deprecated_int96_timestamps=True, store_schema=False)
    saved = csv_rows(report("SimpleKMeans --ignore 1-2 --save - -t", path))
    assert saved[1][:2] == ["9999-12-31T00:00:00", "1970-01-01T00:00:00.000000001"]


def test_a_named_index_is_carried(tmp_path):
    rows = pa.table({"x": [1.0, 2.0, 9.0], "key": [900, 5, 7]})
    path = tmp_path / "t.parquet"
    pq.write_table(rows.replace_schema_metadata({"pandas": json.dumps({"index_columns": ["key"]})}), path)
    assert json.loads(report("SimpleKMeans --json -t", path))["attributes"] == ["x"]
    assert json.loads(report("SimpleKMeans --json --ignore key -t", path))["ignored"] == ["key"]
    assert [row[1] for row in csv_rows(report("SimpleKMeans --save - -t", path))] == ["key", "900", "5", "7"]


def test_a_model_takes_what_was_saved_in_any_format(tmp_path):
    text = "pay;rooms;sex\n1.200,50 €;1; m\n1.300 €;1;NA\n9.000 €;3;f\nNA;3;f\n"
    model = tmp_path / "m"
    first = None
    for name in ("out.csv", "out.parquet", "out.xlsx", "out.arff"):
        report("SimpleKMeans --nominal rooms -t - --save-model", model, "--save", tmp_path / name, stdin=text.encode())
        outcome = cli("apply", model, "--save - -T", tmp_path / name)
        first = first or [row[-2] for row in csv_rows(outcome.out)[1:]]
        assert [row[-1] for row in csv_rows(outcome.out)[1:]] == first, outcome.err
        assert "never saw" not in outcome.err
