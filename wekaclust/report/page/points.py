"""The rows of the page's interactive plot, as JSON."""

import json
from typing import Any

import numpy as np

from wekaclust.report.plots.columns import Column, Table, sample_of
from wekaclust.report.plots.palette import INK, MARKS, SHADES

MOST_ROWS, MOST_ATTRIBUTES = 5000, 100


def points_of(table: Table) -> tuple[str, str]:
    """JSON that is safe inside a script element, and a remark on what it leaves out."""
    rows, total = sample_of(len(table.rows), MOST_ROWS), len(table.rows.names)
    places = sorted(list(dict.fromkeys([*table.usual, *range(total)]))[:MOST_ATTRIBUTES])
    columns = [each.take(rows) for each in (table.row_numbers(), table.clusters())]
    sampled = Table(table.rows.select(places).take(rows), [])
    columns += map(sampled.attribute, range(len(places)))
    names = [column.name for column in columns]
    document = {
        "columns": list(map(_column, columns)),
        "axes": [names.index(column.name) if column.name in names else 0 for column in table.usual_axes()],
        "colours": SHADES,
        "ink": INK,
        "marks": list(MARKS.values()),
    }
    remarks = [
        f"The plot shows a random sample of {len(rows):,} of the {len(table.rows):,} rows."
        * (len(rows) < len(table.rows)),
        f"It offers {len(places):,} of the {total:,} attributes." * (len(places) < total),
    ]
    return json.dumps(document, separators=(",", ":")).replace("<", "\\u003c"), " ".join(remarks).strip()


def _column(column: Column) -> dict[str, Any]:
    """Only the labels that occur are listed. Each keeps its number, from which its colour comes."""
    values, labels = column.values.tolist(), None
    if column.labels is not None:
        codes = column.codes()
        labels = {code: column.labels[code] for code in np.unique(codes[codes >= 0]).tolist()}
    return {
        "name": column.name,
        "values": [value if value == value else None for value in values],
        "labels": labels,
        "isDate": column.is_date,
        "missing": column.missing_name,
    }
