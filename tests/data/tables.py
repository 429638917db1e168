"""Small tables, and reading them as users do."""

import csv
import io
import random

import numpy as np

import wekaclust
from wekaclust.data.format import Format
from wekaclust.data.reading import read_source
from wekaclust.data.source import Source


def parsed(text, **form):
    return read_source(Source("t.csv", text.encode()), Format(**form))


def table(data):
    return data.attributes, np.where(np.isnan(data.values), None, data.values).tolist()


def column(text, place=0, **form):
    return [row[place] for row in table(parsed(text, **form))[1]]


def csv_text(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def written(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def outcome_of(text, **form):
    """The table, or the message that refuses it."""
    try:
        return table(parsed(text, **form))
    except wekaclust.DataError as refused:
        return str(refused)


def staff(count=18, seed=3):
    """A header, and rows of an id, a whole number, an amount, a label and a rate."""
    draw = random.Random(seed)
    rows = [
        [f"E{row:02}", draw.randint(20, 65), draw.randint(2_000_000, 9_000_000) / 100, draw.choice("ab"), row / 8]
        for row in range(count)
    ]
    return [["id", "age", "pay", "team", "load"], *rows]
