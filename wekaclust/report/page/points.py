"""The rows of the page's interactive plot, as JSON."""

import json
import math
from typing import Any

import numpy as np

from wekaclust.report.plots.columns import Column, PlotTable
from wekaclust.report.plots.palette import INK, MARKS, SHADES
from wekaclust.report.plots.selection import rows_to_draw

MOST_ROWS = 5000
MOST_ATTRIBUTES = 100


def points_of(table: PlotTable) -> tuple[str, str]:
    """JSON that is safe inside a script element, and a remark on what it leaves out."""
    rows = rows_to_draw(len(table.rows), MOST_ROWS)
    attribute_count = len(table.rows.names)
    usual_first = list(dict.fromkeys([*table.usual, *range(attribute_count)]))
    places = sorted(usual_first[:MOST_ATTRIBUTES])
    sampled = PlotTable(table.rows.select(places).take(rows), [])
    columns = [table.row_numbers().take(rows), table.clusters().take(rows)]
    columns += [sampled.attribute(place) for place in range(len(places))]
    names = [column.name for column in columns]
    document = {
        "columns": list(map(_column, columns)),
        "axes": [names.index(column.name) if column.name in names else 0 for column in table.usual_axes()],
        "colours": SHADES,
        "ink": INK,
        "marks": list(MARKS.values()),
    }
    text = json.dumps(document, separators=(",", ":"))
    safe_text = text.replace("<", "\\u003c")  # or a label with </script> would end the element
    remarks = []
    if len(rows) < len(table.rows):
        remarks.append(f"The plot shows a random sample of {len(rows):,} of the {len(table.rows):,} rows.")
    if len(places) < attribute_count:
        remarks.append(f"It offers {len(places):,} of the {attribute_count:,} attributes.")
    return safe_text, " ".join(remarks)


def _column(column: Column) -> dict[str, Any]:
    """Only the labels that occur are listed. Each keeps its number, from which its colour comes."""
    labels = None
    if column.labels is not None:
        codes = column.codes()
        labels = {code: column.labels[code] for code in np.unique(codes[codes >= 0]).tolist()}
    return {
        "name": column.name,
        "values": [None if math.isnan(value) else value for value in column.values.tolist()],
        "labels": labels,
        "isDate": column.is_date,
        "missing": column.missing_name,
    }
