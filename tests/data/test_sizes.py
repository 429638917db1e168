"""A file means the same at every size, whichever parser reads it."""

import math
import random
import tracemalloc

import pytest

from tests.data.tables import outcome_of, parsed
from wekaclust import work
from wekaclust.data.csv import bulk, reader

NUMBERS = (
    ["1", "-25", "1e-3", "?", "", "NA", " 7", '"3"', "0{}12345678901234567", "2{}5"],
    ["+1", "inf", "x", "1d", "0x10", "'2'", "-nan", "1e999", "1.200", '"1,200"', "$5", "null", "1_0", "\xa05", "-"],
)
LABELS = (
    ["a", '"b{}c"', " a ", "'d e'", "?", "", '"q""r"', "it's", '"l\nm"', "NA", "é", "'=1"],
    ["'f{}g'", "'90s", ' "a"', "\"'a'\"", '"\\""', '"', '"open', 'shut"', '5" disk', "e\u0301", "\0", "x{}y"],
)


def awkward_file(draw, count):
    """A header and rows, some of them damaged."""
    odd = draw.choice([0, 0, 0.01, 0.04])
    separator, mark = draw.choice([",.", ";,", "\t."])
    pools = [(NUMBERS, mark), (LABELS, separator), (NUMBERS, mark)]
    line_end = draw.choice(["\n", "\r\n", "\r", "\n\n"])
    rows = []
    for row in range(count):
        name = draw.choice([f"r{row}", f"row{row}-of-the-long-kind"])
        name = draw.choice(["r0", "", " r", "NA", "7", "'r1'"]) if draw.random() < odd else name
        cells = [draw.choice(pool[draw.random() < odd]).format(inner) for pool, inner in pools]
        blank = draw.choice([" ", separator * 3, separator.join("    ")])
        rows.append((separator.join([name, *cells]) if draw.random() >= odd else blank) + line_end)
    return "Title\n" * draw.randrange(2) + separator.join("nxcy") + line_end, "".join(rows)


@pytest.fixture
def taken(monkeypatch):
    """What the fast parser made of each file that it was offered."""
    results, parse = [], bulk.parse

    def recording(*arguments):
        results.append(parse(*arguments))
        return results[-1]

    monkeypatch.setattr(bulk, "parse", recording)
    return results


def test_the_fast_and_the_plain_parser_agree(monkeypatch, taken):
    draw = random.Random(1)
    monkeypatch.setattr(work, "CELLS_PER_BUFFER", 250)
    monkeypatch.setattr(reader, "BULK_BYTES_PER_COLUMN", 0)
    for _ in range(700):
        text = "".join(awkward_file(draw, draw.choice([12, 60, 230])))
        ignored = draw.choice([[], ["n"], ["n", "x"]])
        monkeypatch.setattr(reader, "BULK_BYTES", math.inf)
        plain = outcome_of(text, ignored=ignored)
        monkeypatch.setattr(reader, "BULK_BYTES", 0)
        assert outcome_of(text, ignored=ignored) == plain, text
    assert sum(columns is not None for columns in taken) > 300


def test_repeating_the_rows_past_the_threshold_changes_nothing(taken):
    draw = random.Random(2)
    for _ in range(25):
        header, rows = awkward_file(draw, 40)
        repeats = 1 + reader.BULK_BYTES // len(rows)
        small, large = outcome_of(header + rows), outcome_of(header + rows * repeats)
        assert large == (small if isinstance(small, str) else (small[0], small[1] * repeats)), header + rows
    assert sum(columns is not None for columns in taken) > 10


@pytest.mark.parametrize("count", [20, 60_000])
@pytest.mark.parametrize("stray", ['"new', '"'])
def test_two_stray_quotes_swallow_no_rows(count, stray):
    rows = [f"{row},word,{row % 7}" for row in range(count)]
    for row in (3, count - 5):
        rows[row] = f"{row},{stray},1"
    assert "line 5: a double quote is out of place" in outcome_of("\n".join(["id,note,x", *rows]))


def test_an_address_on_several_lines_is_no_stray_quote():
    assert len(parsed('address,x\n"1 Main St, Flat 2\nHigh Town, Kent\nUK",5\nnone,6\n')) == 2


def test_a_wide_file_takes_memory_in_proportion(taken):
    width = 30_000
    lines = [",".join(f"c{column}" for column in range(width)), *(",".join([f"{row}.25"] * width) for row in (1, 5, 9))]
    tracemalloc.start()
    data = parsed(text := "\n".join(lines))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (data.values.shape, taken) == ((3, width), [])
    assert peak < 100 * len(text)
