"""Finding a row of totals in a CSV file that is cut into partitions, none of which can check it alone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.dataset import NUMERIC, Dataset
from wekaclust.data.formats import CSV
from wekaclust.data.pieces import Piece
from wekaclust.data.table import summaries
from wekaclust.errors import DataError

_LAST_ROWS = 4


class Edges(NamedTuple):
    """The sums of one partition's numeric columns, and its first and last rows, where totals would stand."""

    moments: summaries.Moments
    first_rows: Floats
    last_rows: Floats
    first_threshold: float
    last_thresholds: list[float]

    @classmethod
    def of(cls, rows: Dataset) -> "Edges | None":
        columns = rows.columns_of(NUMERIC)[: summaries.MOST_COLUMNS]
        if not len(rows) or not columns or rows.written_sparse is not None:
            return None
        moments = summaries.Moments.of([rows.values[:, column] for column in columns])
        last = range(len(rows))[-_LAST_ROWS:]
        return cls(
            moments,
            first_rows=rows.values[: summaries.SAMPLE_ROWS, columns],
            last_rows=rows.values[last.start :, columns],
            first_threshold=_threshold(rows, 0),
            last_thresholds=[_threshold(rows, row) for row in last],
        )


def _threshold(rows: Dataset, row: int) -> float:
    """The greatest chance of a coincidence at which this row is taken for a summary of the others."""
    values = rows.values[row].tolist()
    for attribute, value in zip(rows.attributes, values, strict=True):
        has_label = attribute.labels and not math.isnan(value)
        if has_label and summaries.SUMMARY_WORD.search(attribute.labels[int(value)]):
            return summaries.NAMED
    return summaries.ODD_CELLS if np.isnan(values).any() else summaries.UNMARKED


def refuse_summaries(pieces: Sequence[Piece], edges: Sequence[Edges | None]) -> None:
    """Refuse a file that starts or ends with totals or means. One that was read whole has been checked already."""
    by_file: dict[str, list[Edges]] = {}
    for piece, each in zip(pieces, edges, strict=True):
        if each is not None and piece.format == CSV and piece.span is not None:
            by_file.setdefault(piece.path, []).append(each)
    for path, parts in by_file.items():
        if end := _end_with_summary(parts):
            fix = "Take it out, use one partition, or add --all-rows if it is data."
            raise DataError(f"{path}: a row at the {end} seems to hold totals or means of the others. {fix}")


def _end_with_summary(parts: list[Edges]) -> str | None:
    """Which end of a file has a summary row: "start", "end" or neither."""
    whole = summaries.Moments(*np.sum([part.moments for part in parts], axis=0))
    first_rows = np.concatenate([part.first_rows for part in parts[: summaries.SAMPLE_ROWS]])
    last_parts = parts[-_LAST_ROWS:]
    last_rows = np.concatenate([part.last_rows for part in last_parts])[-_LAST_ROWS:]
    last_thresholds = [threshold for part in last_parts for threshold in part.last_thresholds]

    def starts_with_summary(rows: Floats, sample: Floats, threshold: float) -> bool:
        """Whether the first of `rows` sums up the file without them."""
        with np.errstate(all="ignore"):
            return summaries.is_summary(
                rows[0], whole.without(rows), sample[: summaries.SAMPLE_ROWS], lambda: threshold
            )

    if starts_with_summary(first_rows[:1], first_rows[1:], parts[0].first_threshold):
        return "start"
    for count in range(1, len(last_rows)):
        if starts_with_summary(last_rows[-count:], first_rows[:-count], last_thresholds[-count]):
            return "end"
    return None
