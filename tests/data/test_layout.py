"""Where a table's data stands: headers, units, footnotes and rows that sum up others."""

import statistics

import numpy as np
import pytest

import wekaclust
from tests.data.tables import column, csv_text, outcome_of, parsed, staff, table, written
from tests.support import WEATHER, refusal, report

HEADER, *ROWS = staff()
CLEAN = table(parsed(csv_text([HEADER, *ROWS])))


def summary(label, statistic, rows=ROWS):
    numbers = [round(statistic([row[place] for row in rows]), 2) for place in (1, 2, 4)]
    return [label, numbers[0], numbers[1], "", numbers[2]]


TOTAL, MEAN = summary("Total", sum), summary("Average", statistics.mean)


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, TOTAL],
        [*ROWS, summary("Yhteensä", sum)],
        [*ROWS, summary("", sum)],
        [*ROWS, ["Sum", "", TOTAL[2], "", ""]],
        [*ROWS, ["All", MEAN[1], TOTAL[2], "a", MEAN[4]]],
        [*ROWS, ["E99", "Total", TOTAL[2], "", TOTAL[4]]],
        [*ROWS, MEAN],
        [*ROWS, summary("Keskiarvo", statistics.mean)],
        [*ROWS, [], TOTAL, MEAN, summary("Min", min), summary("Max", max), summary("SD", statistics.stdev)],
        [*ROWS, summary("Min", min), summary("Max", max), MEAN],
        [*ROWS, [*summary("Median", statistics.median)[:2], "", "", statistics.median(row[4] for row in ROWS)]],
        [TOTAL, *ROWS],
        [*ROWS, TOTAL, ["Source: payroll", "", "", "", ""]],
        [*ROWS, TOTAL, ["Confidential", "", "", "", ""]],
        [*ROWS, [], ["(18 rows affected)"]],
        [*ROWS, ["18 rows selected."]],
        [*ROWS, ["Source: payroll", " 2024"], ["* provisional"], ["Printed by HR"]],
        [*ROWS, ["Source:", "payroll", "", "", ""]],
        [["", "years", "EUR", "", "%"], *ROWS],
        [["Staff number", "How old are you?", "What do you earn?", "Team", "How busy are you?"], *ROWS],
        [["-", "-", "EUR", "-", "%"], *ROWS],
        [["--"] * 5, *ROWS],
        [*ROWS[:7], HEADER, *ROWS[7:], ["\ufeffid", *HEADER[1:]]],
    ],
)
def test_rows_that_are_not_data_are_left_out_with_a_note(rows, caplog):
    assert table(parsed(csv_text([HEADER, *rows]))) == CLEAN
    assert "left out" in caplog.text


def test_subtotals():
    def total(label, rows):
        return [label, *(round(sum(row[j] for row in rows), 3) if j != 3 else "" for j in range(1, 5))]

    rows = [*ROWS[:5], total("a", ROWS[:5]), *ROWS[5:], total("b", ROWS[5:])]
    assert table(parsed(csv_text([HEADER, *rows]))) == CLEAN
    assert table(parsed(csv_text([HEADER, *rows, total("Grand total", ROWS)]))) == CLEAN


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("id,x,y\na,5,1\nb,7,2\nc,9,6\nd,2,2\nSpolu,23,11\n", 4),
        ("id,x,y\na,5,1\nb,8,2\nc,9,6\nAverage,7.33,3\n", 3),
        ("a,b\nu,v\nw,z\na,b\nu,z\n", 3),
        (" x | y \n---+---\n 1 | 2\n 3 | 5\n(2 rows)\n", 2),
        ("| x | y |\n|---|--:|\n| 1 | 2 |\n| 3 | 5 |\n", 2),
    ],
)
def test_small_tables_and_those_of_other_programs(text, count):
    assert len(parsed(text)) == count


def test_a_total_of_a_table_without_text():
    numbers = [row[1:3] for row in staff()]
    assert len(parsed(csv_text([*numbers, TOTAL[1:3]]))) == len(ROWS)


@pytest.mark.parametrize(
    "text",
    [
        "brand,sales,fines\nShell,410,0\nBP,220,0\nEni,150,0\nTotal,330,0\n",
        "brand,sales,fines\nShell,410,1\nBP,220,2\nEni,150,0\nTotal,330,3\n",
        "x\n1\n2\n3\n",
        "x,y\n1,10\n2,20\n3,30\n",
        "x\n1\n1\n2\n4\n8\n",
        "x,y\n100,1\n100,3\n200,1\n200,3\n150,2\n",
        "x,y\n0,0\n1.25,2.5\n-1.25,-2.5\n3.75,1\n-3.75,-1\n",
        "name,age\nAl,30\nBo,45\nMax,45\n",
        "land,x,y\nChad,1,2\nPeru,3,5\nNew Zealand,,\n",
        "name,x\nBob,NA\nAl,1\nCy,7\n",
    ],
)
def test_real_rows_stay(text):
    assert len(parsed(text)) == text.count("\n") - 1


def test_random_tables_keep_every_row():
    draw = np.random.default_rng(5)
    for _ in range(600):
        shape = draw.integers(3, 40), draw.integers(1, 5)
        values = [draw.integers(1, 6, shape), draw.poisson(0.3, shape), draw.lognormal(0, 2, shape).round(1)]
        for rows in values:
            assert len(parsed(csv_text([list("abcd")[: shape[1]], *rows.tolist()]))) == len(rows), rows


def test_all_rows_keeps_them():
    text = csv_text([HEADER, *ROWS, TOTAL]).encode()
    assert f"Instances:    {len(ROWS) + 1}" in report("SimpleKMeans --all-rows -t -", stdin=text)


def test_a_row_that_is_cut_short_is_no_footnote():
    assert "line 20: the row has 2 values" in outcome_of(csv_text([HEADER, *ROWS, ["E18", 4]]))
    assert "line 20: the row has 1 value" in outcome_of(csv_text([HEADER, *ROWS, ["E1"]]))


@pytest.mark.parametrize(
    "text",
    [
        "land,1995,2005\nChad,1.5,2\nPeru,3,4\n",
        "land,2020,2010,2000\nChad,15,2,7\nPeru,3,4,9\n",
        "land,2020\nChad,1.5\nPeru,3\n",
        "0,1,2\n5,3,1\n4,4,9\n",
        "0,1\n0.5,3\n4,4\n",
        ",0,1\n0,0.5,3\n1,4,4\n",
    ],
)
def test_numbers_that_are_names(text):
    assert parsed(text).names == text.partition("\n")[0].split(",")


def test_years_above_years_are_in_doubt():
    assert "no header row" in outcome_of("Bach,1885,1950\nRavel,1875,1937\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age,pay\n41,65,1\n35,80,1\n52,55,0\n", "line 1: the header has 2 names, but the rows have 3 values"),
        ("age,pay\n35,65,1\n41,80,1\n52,55,0\n", "the header has 2 names"),
        ("age,pay\nm,65,1\nf,80,1\nm,55,0\n", "the header has 2 names"),
        ("wert\n1,5\n2,75\n3,25\n", "Add --decimal , or --separator ,"),
        ("age pay\n41 650\n35 800\n", "Add --separator space"),
    ],
)
def test_a_doubt_is_named(text, cause):
    assert cause in outcome_of(text)


@pytest.mark.parametrize(
    ("text", "form", "values"),
    [
        ("wert\n7,5\n2,75\n3\n", {}, [7.5, 2.75, 3]),
        ("wert\n1,5\n2,75\n", {"decimal_mark": ","}, [1.5, 2.75]),
        ("pay\n1,500\n2,750\n", {"decimal_mark": "."}, [1500, 2750]),
        ("wert\n1,5\n2,75\n", {"separator": ","}, [5, 75]),
        ("age pay\n41 650\n35 800\n", {"separator": "space"}, [650, 800]),
        ("net pay\n41 650\n35 800\n", {"separator": "tab"}, [41650, 35800]),
        ("pay\n41 650\n35 800\n", {}, [41650, 35800]),
        ("  x    y\n 5.1  3.5\n14.9  3.0 \n", {}, [3.5, 3]),
        ('"x" "y"\n"1" 5 3\n"2" 4 8\n', {}, [3, 8]),
        ('"x","y"\n"170",5,3\n"12",4,8\n', {}, [3, 8]),
        ("x,y\nMazda,5,3\nFiat,4,8\n", {}, [3, 8]),
    ],
)
def test_one_column_spaces_and_row_names(text, form, values):
    assert column(text, -1, **form) == values


def test_one_column_of_words_with_spaces():
    assert parsed("product name\nPhone 12\nPad 21\n").attributes[0].labels == ("Phone 12", "Pad 21")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_names_the_encoding(encoding, tmp_path):
    def marked(name, text):
        return written(tmp_path / name, f"\ufeff{text}".encode(encoding))

    assert table(wekaclust.read(marked("t.csv", csv_text([HEADER, *ROWS], "\t")), encoding="gbk")) == CLEAN
    assert report("EM -N 2 -t", marked("w.arff", WEATHER.read_text())) == report("EM -N 2 -t", WEATHER)
    assert report("batch", marked("runs.txt", f"EM -N 2 -t '{WEATHER}'\r\n")) == report("EM -N 2 -t", WEATHER)


@pytest.mark.parametrize(
    ("name", "content", "format_name"),
    [
        ("a.txt", "1 1:0.5 3:2\n-1 2:1e-3\n", "LibSVM"),
        ("a.dat", "# made by hand\n+1 1:0.5 3:2 # one\n", "SVMLight"),
        ("a.libsvm", "1\n0\n", "LibSVM"),
        ("a", '<?xml version="1.0"?>\n<!DOCTYPE dataset\n[]>\n<dataset name="a">', "XRFF"),
        ("a", '<?xml version="1.0"?>\n<rows/>', "XML"),
        ("a.csv", '{\n "header" : {"relation": "a"}}', "JSON"),
        ("a.csv", '[{"x": 1}, {"x": 2}]', "JSON"),
        ("a.jsonl", "[1, 2]\n[3, 4]\n", "JSON"),
        ("a.txt", "% Relation: a\n%\n   1.5e+000\t   2.0e+000\n", "Matlab"),
        ("a.names", "yes, no.\nx: continuous.\n", "C4.5"),
        ("a.bsi", b"\xac\xed\x00\x05sr\x00", "Java serialisation"),
    ],
)
def test_other_formats_are_refused_by_name(name, content, format_name, tmp_path):
    message = refusal("SimpleKMeans -t", written(tmp_path / name, content))
    assert format_name in message
    assert "does not read" in message
