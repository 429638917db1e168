import csv
import gzip
import io
import math
import random

import pytest

import wekaclust
from tests.data.tables import parsed, table
from tests.support import CUSTOMERS, WEATHER, cli, refusal, report
from wekaclust.data.csv.writer import standard_lines, weka_lines
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset

CLEAN = 'name,size,price\nit\'s,1,2.5\n"a, ""b""",?,1234.5\nc d,3,-1\n'


def test_types_and_label_order_are_wekas():
    assert table(parsed(CLEAN)) == (
        (Attribute("name", NOMINAL, ("it's", 'a, "b"', "c d")), Attribute("size"), Attribute("price")),
        [[0, 1, 2.5], [1, None, 1234.5], [2, 3, -1]],
    )
    assert parsed(CLEAN).relation == "t"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("5\n", "5,\n").replace("-1", "-1,"),
        *(CLEAN.replace("?", gap) for gap in ("", " ", "NA", "N/A", "nan", " ? ")),
        *(
            title + CLEAN
            for title in ("Prices\n", "Prices,,\n,,\nMay,,\n", "Prices, May\n\n", "Year,2024,\n", "# note\n")
        ),
        "sep=,\n" + CLEAN,
        CLEAN + "Total,4,1236\n",
        'name;size;price\nit\'s;1;2,5\n"a, ""b""";;1.234,5\nc d;3;-1\n',
        'name\tsize\tprice\nit\'s\t1\t2.5\n"a, ""b"""\t\t1,234.5\nc d\t3\t−1\n',
        '"name","size","price"\n"it\'s","1","2,5"\n"a, ""b""","","1234,5"\n"c d","3","-1"\n',
        ' name , size , price \n it\'s , 1 , 2.5\n "a, ""b""" , ? , 1234.5\nc d ,3, -1\n',
        "name,size,price\n'it\\'s',1,2.5\n'a, \\\"b\\\"',?,1234.5\n'c d',3,-1\n",
        'name,size,price\nit\'s,1,2.5\n"a, \\"b\\"",?,1234.5\nc d,3,-1\n',
    ],
)
def test_ways_to_save_one_table(text):
    assert table(parsed(text)) == table(parsed(CLEAN))


def test_a_backslash_and_a_line_end_inside_quotes_are_text():
    assert parsed('p,x\n"C:\\new\\",1\n"a\nb",2\n\'90s,3\n').attributes[0].labels == ("C:\\new\\", "a\nb", "'90s")


@pytest.mark.parametrize(
    ("text", "message", "option", "first_row"),
    [
        ("1,2.5\n3,4\n", "line 1: there seems to be no header row: column 1", "--no-header", "1,2.5"),
        ("a,x\nb,x\na,y\n", "line 1: there seems to be no header row", "--no-header", "a,x"),
        ("7,9\n3,4\n5,5\n", "no header row", "--header", "3,4"),
        ('x,y\n1,5\n2,"1,234"\n', "line 3: 1,234 in column 'y' can be read in two ways", "--decimal ,", "1,5"),
        ("x;y\n1;1,234\n2;5\n", "line 2: 1,234 in column 'y'", "--decimal .", '1,"1,234"'),
        ("x,y\n1,5\n\n2,oops\n", "line 4: column 'y' holds numbers, but 'oops' is not one", "--nominal y", "1,5"),
        ("x,y\n1,-\n2,5\n3,6\n", "line 2: column 'y' holds numbers, but '-'", "--missing -", "1,-"),
        ("x,y\n1,5\n2,oops\n", "column 'y'", "--ignore y", "1,5"),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, message, option, first_row, tmp_path):
    refused = refusal("SimpleKMeans -t -", stdin=text.encode())
    assert message in refused
    assert option in refused
    report("SimpleKMeans -t -", option, "--save", tmp_path / "out.csv", stdin=text.encode())
    assert (tmp_path / "out.csv").read_text().splitlines()[1].rpartition(",")[0] == first_row


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "is empty"),
        (b"x,y\n1,2\n3\n4,5\n", "line 3: the row has 1 value for 2 columns"),
        (b"x,y\n1,2\n3,4,5\n6,7\n", "line 3: the row has 3 values for 2 columns"),
        (b"x,x\n1,2\n", "line 1: the column name 'x' is used twice"),
        (b'x,y\n1,a\n2,"b\n3,c\n', "line 3: a double quote is out of place"),
        (b"x;y\n1;2,5\n2;2.5\n", "does not have the decimal mark"),
        (b"x,y\n1,2\n3,inf\n", "line 3: 'y' has an infinite value"),
        (b"x,y\n", "no training rows"),
        ("x,y\n1,男\n".encode("gbk"), "line 2: this text does not decode. Name the file's encoding with --encoding"),
        ("x,y\n1,2\n".encode("utf-16-le"), "--encoding"),
        (b"PK\x03\x04\x14\x00\x06\x00", "is no workbook, or a damaged one"),
    ],
)
def test_a_bad_file_names_its_line(text, message):
    assert message in refusal("SimpleKMeans -t -", stdin=text)


def test_labels_that_look_alike(caplog):
    assert parsed("c,x\ncaf\xe9,1\ncafe\u0301,2\n").attributes[0].labels == ("caf\xe9",)
    assert not caplog.text
    assert parsed("c,x\nParis,1\nparis.,2\n").attributes[0].labels == ("Paris", "paris.")
    assert "both 'Paris' and 'paris.'" in caplog.text


def test_numbers_may_be_names_and_labels():
    assert parsed("country,2019,2020\nChad,1.5,2\nPeru,3,4\n").names == ["country", "2019", "2020"]
    assert parsed("doors\n5more\n2\n5more\n4\n").attributes[0].labels == ("5more", "2", "4")
    assert parsed("region,x\nNA,1\nEU,2\n").attributes[0].labels == ("NA", "EU")


@pytest.mark.parametrize("header", [",x,y", '"","x","y"', "x,y"])
def test_an_index_is_saved_but_not_clustered(header, tmp_path):
    indexed = f"{header}\n007,1,2\n8,1,3\n9,8,9\n".encode()
    expected = report("SimpleKMeans --ignore 2 -t -", stdin=b"x,y\n1,2\n1,3\n8,9\n")
    assert report("SimpleKMeans --ignore 2 -t - --save", tmp_path / "out.csv", stdin=indexed) == expected
    assert (tmp_path / "out.csv").read_text().startswith(",x,y,cluster\n007,1,2,")


def test_files_of_any_name_and_packing(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode("utf-8-sig")))
    (tmp_path / "a.txt").write_bytes(WEATHER.read_bytes())
    (tmp_path / "a.TSV").write_bytes("x\ty\n1\t男\n".encode("utf-16"))
    assert (table(packed := wekaclust.read(tmp_path / "a.csv.gz")), packed.relation) == (table(parsed(CLEAN)), "a")
    assert wekaclust.read(tmp_path / "a.txt").relation == "weather"
    assert wekaclust.read(tmp_path / "a.TSV", encoding="utf-16").attributes[1].labels == ("男",)


def test_a_test_file_keeps_the_training_types(tmp_path):
    (train := tmp_path / "train.csv").write_text("id,n,c\na,1,x\nb,2,3\nc,1,x\nd,2,y\n")
    outcome = cli("SimpleKMeans --ignore id --nominal 2 -t", train, "-T -", stdin=b"c,n\n3,2\n")
    assert "1 (100%)" in outcome.out
    assert "never saw" not in outcome.err


def test_nominal_applies_to_arff_too():
    assert wekaclust.read(CUSTOMERS, nominal="children").attributes[3].labels == ("0", "1", "2", "3")


@pytest.mark.parametrize(
    ("name", "values", "is_noted"),
    [
        ("x", range(1, 13), True),
        ("CustomerID", range(500, 600, 7), True),
        ("who", [f"p{number}" for number in range(12)], True),
        ("paid", range(500, 600, 7), False),
        ("id", [1, 2] * 6, False),
    ],
)
def test_an_identifier_gets_a_note(name, values, is_noted):
    text = (f"{name},y\n" + "".join(f"{value},{place % 3}\n" for place, value in enumerate(values))).encode()
    assert (f"Leave it out with --ignore {name}." in cli("SimpleKMeans -t -", stdin=text).err) == is_noted
    for without in (
        "SimpleKMeans --ignore 1",
        "SimpleKMeans -A 'EuclideanDistance -R 2'",
        "FilteredClusterer -F 'Remove -R 1'",
    ):
        assert "identifier" not in cli(without, "-t -", stdin=text).err


def test_what_we_write_is_read_back():
    draw = random.Random(2)
    for _ in range(200):
        labels = tuple({"x" + "".join(draw.choices("a ,;'\"\\%\n=中", k=draw.randint(0, 5))) + "y" for _ in range(4)})
        values = [[place, draw.choice([math.nan, draw.gauss(0, 9)])] for place in range(len(labels))]
        data = Dataset.from_array(values, [Attribute("c,d", NOMINAL, labels), "n"])
        for lines in (standard_lines(data), weka_lines(data, ",", "?", 340, has_header=True)):
            assert table(parsed(b"".join(lines).decode(), separator=",")) == table(data)


def test_a_spreadsheet_runs_none_of_the_text():
    labels = ("=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", "a,=1", "-5", "-")
    data = Dataset.from_array([[place, -1] for place in range(8)], [Attribute("=name", NOMINAL, labels), "n"])
    for lines in (standard_lines(data), weka_lines(data, ",", "?", 6, has_header=True)):
        cells = {cell for row in csv.reader(io.StringIO(b"".join(lines).decode())) for cell in row}
        assert {cell for cell in cells if cell.strip().startswith(tuple("=+-@"))} == {"-1", "-5", "-"}
