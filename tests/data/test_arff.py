import decimal
import gzip
import io
import math
import random

import arff
import numpy as np
import pytest

import wekaclust
from tests.conftest import use_form
from tests.support import IRIS, arff_text, dataset, from_text
from wekaclust import work
from wekaclust.data import cell_text
from wekaclust.data.arff import bulk, reader
from wekaclust.data.arff.writer import header_text, row_texts
from wekaclust.data.dataset import NOMINAL, STRING, Attribute, Dataset
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import DataError

EVERYTHING = r"""@relation 'my data'

@attribute age numeric {2.0}
@attribute 'item name' {'green tea',bread,'?'}
@attribute day date 'yyyy-MM-dd\'T\'HH:mm:ss'
@attribute remark string
@attribute bag relational
@attribute p numeric
@attribute q {a,'b c'}
@end bag

@data
48,'green tea',2020-01-02T03:04:05,'it\'s 5\%','1,a\n2,\'b c\',{2}'
?,'?',?,'',?,{0.5}
{0 3,1 bread,3 é}
"""


def written(data, decimals=None):
    return header_text(data) + "".join(f"{row}\n" for row in row_texts(data, decimals))


def assert_same(one, other):
    assert (one.relation, one.attributes) == (other.relation, other.attributes)
    assert np.array_equal(one.values, other.values, equal_nan=True)
    assert np.array_equal(one.weights, other.weights)
    assert np.array_equal(one.sparse_flags(), other.sparse_flags())


def test_every_kind_of_attribute_and_row_is_read_and_written_back():
    data = from_text(EVERYTHING)
    assert data.values[0].tolist() == [48, 0, 1577934245000, 0, 0]
    assert data.values[2].tolist() == [3, 1, 0, 2, 0]
    assert data.weights.tolist() == [1, 0.5, 1]
    assert written(data) == EVERYTHING


@pytest.mark.parametrize(
    "text",
    [
        "@RELATION r\r\n@ATTRIBUTE x REAL\r\n@Attribute c{a, 'b c'}\r\n@DATA\r\n1,a\r\n2.5,'b c'\r\n\x1a",
        "%\r@relation 'r' % why\r\t@attribute\tx integer [0, 9]\r@attribute c {a \"b c\",};\r@data 1 a\r,2.5,,'b c',",
        "@relation r\n@attribute x 'numeric'\n@attribute c {a,'b\\40c'}\n@data\n' 1 ',a%\n\n%\n25e-1d\t'b c\n",
    ],
)
def test_ways_to_type_one_table(text):
    assert_same(from_text(text), dataset("1,a;2.5,'b c'", "x numeric", "c {a,'b c'}"))


def test_a_backslash_carries_quoted_text_over_a_line_end():
    assert from_text(b"@relation r\n@attribute s string\n@data\n'a\\\nb'\nc\\\nd\n").attributes[0].labels == (
        "a\nb",
        "c\\",
        "d",
    )


def test_a_sparse_file_stays_sparse_until_asked():
    data = dataset("{1 5};{0 1,2 b},{3};{}", "x numeric", "y numeric", "c {a,b}")
    chosen = data.take([1, 0, 2]).select([2, 1])
    assert isinstance(chosen.cells, SparseRows)
    assert "values" not in vars(data)
    assert chosen.values.tolist() == [[1, 0], [0, 5], [0, 0]]
    assert row_texts(chosen) == ["{0 b},{3}", "{1 5}", "{}"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a;2", "line 6: the row has 1 value for 2 attributes"),
        ("1,a,5", "line 5: the row has 3 values for 2 attributes"),
        ("1,a;NA,b", "line 6: 'x' is numeric, but 'NA' is not a number"),
        ("nan,a", "'nan' is not a number"),
        ("1,A", "line 5: 'A' is not a label of 'c'. Did you mean a?"),
        ("oops,a;1", "line 5: 'x' is numeric"),
        ("1，a", "full-width"),
        ("1,a,{2", "a weight is one number in braces"),
        ("1,a,{2} 3", "follows the row's weight"),
        ("{1 a,0 1}", "must increase"),
        ("{2 a}", "too large"),
        ("{x 1}", "pairs of an index and a value"),
        ("{0 1", "closing }"),
    ],
)
def test_a_bad_row_names_its_line(rows, message):
    with pytest.raises(DataError) as refused:
        dataset(rows, "x numeric", "c {a,b}")
    assert message in str(refused.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# week 7\n@relation r", "line 1: expected @relation, not '#'. A comment starts with %"),
        ("@relation my data", "name with spaces in quotes"),
        ("@relation r\n@attributes x numeric", "line 2: expected @attribute or @data, not '@attributes'. Did you mean"),
        ("@relation r\n@attribute x numeric", "ends before its @data line"),
        ("@relation r\n@attribute x numric", "Did you mean numeric?"),
        ("@relation r\n@attribute x\n{a,b}", "line 2: @attribute needs a name and a type"),
        ("@relation r\n@attribute x {Class 1, Class 2}", "the label 'Class' twice"),
        ("@relation r\n@attribute x {a,\nb}", "closing } on the same line"),
        ("@relation r\n@attribute x real\n@attribute x real", "line 3: the attribute name 'x' is used twice"),
        ("@relation r\n@attribute x date 'q'", "the letter q"),
        ("@relation r\n@attribute x relational\n@data", "no @end"),
        ("@relation r\n@data", "no @attribute"),
        (b"@relation r\n@attribute \xd0\xd4 real", "line 2: this text does not decode. Name the file's encoding"),
    ],
)
def test_a_bad_header_names_its_line(text, message):
    with pytest.raises(DataError) as refused:
        from_text(text)
    assert message in str(refused.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_encodings(encoding, tmp_path):
    text = arff_text("男;女", "性别 {男,女}").decode()
    path = tmp_path / "a.arff"
    path.write_bytes(text.encode(encoding))
    assert_same(wekaclust.read(path, encoding=encoding.removesuffix("-sig")), from_text(text))


def test_bytes_that_do_not_decode_are_harmless_in_a_comment():
    assert len(from_text(b"% \x93quoted\x94\n" + arff_text("1;2") + b"3 % \xff")) == 3


def test_gzip(tmp_path):
    packed = gzip.compress(IRIS.read_bytes())
    path = tmp_path / "iris.arff.gz"
    path.write_bytes(packed)
    assert_same(wekaclust.read(path), wekaclust.read(IRIS))
    path.write_bytes(packed[:-20])
    with pytest.raises(DataError, match="damaged gzip"):
        wekaclust.read(path)


def random_dataset(draw, alphabet, plain=False):
    def text():
        return "".join(draw.choices(alphabet, k=draw.randint(plain, 5)))

    rows = draw.randint(1, 12)
    attributes = []
    columns = []
    for place in range(draw.randint(1, 5)):
        labels = tuple(dict.fromkeys(text() for _ in range(rows)))
        kind = draw.choice(["numeric", NOMINAL, STRING])
        if kind == "numeric":
            columns.append(
                [draw.choice([0, math.nan, draw.gauss(0, 10 ** draw.randint(-12, 20))]) for _ in range(rows)]
            )
        else:
            columns.append([min(row, len(labels) - 1) for row in range(rows)])
        attributes.append(Attribute(f"{text()}{place}", kind, () if kind == "numeric" else labels))
    weights = np.array([1 if plain else draw.choice([1, 1, 0, 1 / 3]) for _ in range(rows)], dtype=float)
    sparse = np.array([not plain and draw.random() < 0.3 for _ in range(rows)])
    return Dataset("r" + text(), tuple(attributes), np.array(columns, dtype=float).T.copy(), weights, sparse)


def test_any_table_survives_writing_and_reading():
    draw = random.Random(1)
    for _ in range(300):
        data = random_dataset(draw, "ab ,{}?'\"\\%\t\n\r\x0c\x1e@中\u3000\x85u")
        assert_same(from_text(written(data)), data)


def python_value(attribute, value):
    if math.isnan(value):
        return None
    return attribute.labels[int(value)] if attribute.labels else value


def test_an_independent_reader_gets_the_same_values():
    draw = random.Random(2)
    for _ in range(200):
        data = random_dataset(draw, "ab cé-_1", plain=True)
        if any(label != label.strip() for each in data.attributes for label in (each.name, *each.labels)):
            continue  # liac-arff trims these
        expected = [list(map(python_value, data.attributes, row)) for row in data.values.tolist()]
        assert arff.load(io.StringIO(written(data)))["data"] == expected


NUMBERS = ["1", "-2.5", "1e-3", "?", " ?", " 7", "0.12345678901234567", "-0"]
ODD_NUMBERS = ["+1", ".5", "5.", "1d", "NaN", "nan", "inf", "Infinity", "1e999", "'3'", "", "1 2", "0x1p3", "1%", "1_0"]
LABELS = ["a", "'b c'", '"b c"', "?", " a", "'?'", "'it\\'s'"]
ODD_LABELS = ["b c", "'x,y'", "'a", "a%", "%", "", "z", "{", "'a''a'", "'a\\\n'"]


def outcome_of(text):
    try:
        return from_text(text)
    except DataError as refused:
        return str(refused)


def dense_row(draw, pools, odd, separator):
    """`pools` has each column's usual and unusual tokens, and `odd` is the chance of an unusual one."""
    return separator.join(draw.choice(unusual if draw.random() < odd else usual) for usual, unusual in pools)


def sparse_row(draw, pools, odd):
    places = sorted(draw.sample(range(4), draw.randint(0, 4)))
    indices = [draw.choice(["0", "9", "x", "-1", "0x1"]) if draw.random() < odd else place for place in places]
    separator = draw.choice([",", ", "])
    entries = []
    for index, place in zip(indices, places, strict=True):
        usual, unusual = pools[place]
        tokens = unusual if draw.random() < odd else usual[:1] * 9 + usual
        entries.append(f"{index} {draw.choice(tokens)}")
    return "{" + separator.join(entries) + "}"


def assert_both_readers_agree(text, monkeypatch):
    monkeypatch.setattr(reader, "BULK_BYTES", math.inf)
    general = outcome_of(text)
    monkeypatch.setattr(reader, "BULK_BYTES", 0)
    if isinstance(general, str):
        assert outcome_of(text) == general
    else:
        assert_same(outcome_of(text), general)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_the_bulk_and_the_general_reader_agree(is_sparse, both_forms, monkeypatch):
    heights = []
    finish = bulk.Span.finish

    def recording_finish(span, scanned):
        heights.append(scanned.height)
        return finish(span, scanned)

    monkeypatch.setattr(bulk.Span, "finish", recording_finish)
    # Spans of about three rows. With `small_pieces`, each of these files would be a single span.
    monkeypatch.setattr(work, "CELLS_PER_BUFFER", 60)
    draw = random.Random(3)
    declarations = ["x numeric", "c {a,'b c','?','it\\'s','x,y'}", "s string", "y numeric"]
    pools = [(NUMBERS, ODD_NUMBERS), (LABELS, ODD_LABELS), (LABELS, ODD_LABELS), (NUMBERS, ODD_NUMBERS)]
    for _ in range(400):
        odd = draw.choice([0, 0.01, 0.05])
        weight = draw.choice(["", "", ",{2}", ",{ 0.5 }"])
        separator = draw.choice([",", ",", "\t", ", "])
        end = draw.choice(["\n", "\r\n", "\r", "\n\n"])
        if is_sparse:
            rows = [sparse_row(draw, pools, odd) for _ in range(15)]
        else:
            rows = [dense_row(draw, pools, odd, separator) + weight for _ in range(15)]
        rows.insert(draw.randrange(15), draw.choice(["", "", "% 1,a,a,1", "{0 1}"]))
        text = arff_text("", *declarations) + end.join(rows).encode()
        assert_both_readers_agree(text, monkeypatch)
    assert sum(height > 0 for height in heights) > len(heights) / 2


def test_the_bulk_reader_finds_the_nearest_double(both_forms, monkeypatch):
    draw = random.Random(5)
    texts = ["-0", "-0.0e5", "9007199254740993", "9007199254740992.99999999999999999999999", "1e23", "4.9e-324", "5."]
    for _ in range(1500):
        value = draw.uniform(-1, 1) * 10.0 ** draw.randint(-40, 40)
        with decimal.localcontext(prec=400):
            midway = (decimal.Decimal(value) + decimal.Decimal(math.nextafter(value, 0))) / 2
        texts += [repr(value), f"{value:.18e}", f"{value:.{draw.randrange(25)}f}"]
        texts.append(f"{midway:.{draw.choice([*range(15, 26), 40, 200])}e}")
    monkeypatch.setattr(reader, "BULK_BYTES", 0)
    monkeypatch.setattr(reader.RowReader, "read", None)
    assert dataset(";".join(texts)).values.tobytes() == np.array(list(map(float, texts))).tobytes()


def test_the_bulk_reader_survives_any_bytes(monkeypatch):
    """As plain Python, where an index out of range is an exception."""
    use_form(monkeypatch, "plain")
    draw = random.Random(6)
    header = arff_text("", "x numeric", "s string")
    pieces = [*"01.e-+?,,,  \n\n\r{}%'\"\\aé", "{0 1}\n", "1,a\n", "{2}"]
    for _ in range(3000):
        text = header + "".join(draw.choices(pieces, k=draw.randrange(9))).encode()
        assert_both_readers_agree(text, monkeypatch)


def test_a_table_is_written_and_read_alike_in_small_pieces(request, monkeypatch):
    data = wekaclust.read(IRIS)
    text = written(data)
    request.getfixturevalue("small_pieces")
    monkeypatch.setattr(reader, "BULK_BYTES", 0)
    assert written(data) == text
    assert_same(from_text(text), data)


@pytest.mark.parametrize("decimals", [None, 6, 0, 2, 17])
def test_the_bulk_and_the_plain_writer_agree(decimals, both_forms, monkeypatch):
    draw = np.random.default_rng(4)
    scaled = draw.normal(size=1500) * 10.0 ** draw.integers(-10, 18, 1500)
    rounded = [round(value, int(draw.integers(10))) for value in draw.normal(size=1500) * 100]
    special = [0, -0.0, np.nan, np.inf, 5e-7, -1e-9, 0.0078125, 0.5, 2.5, 999999.9999995, 1e15, 1e7, 1 / 3]
    numbers = np.concatenate([scaled, rounded, special])
    labels = draw.choice([0, 1, np.nan], len(numbers))
    data = Dataset.from_array(np.column_stack([numbers, labels]), ["x", Attribute("c", NOMINAL, ("é", "b c"))])
    plain = row_texts(data, decimals)
    monkeypatch.setattr(cell_text, "BULK_CELLS", 0)
    assert row_texts(data, decimals) == plain
