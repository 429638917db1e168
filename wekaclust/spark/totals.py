"""Finding a row of totals in a CSV file that is cut into partitions, none of which can check it alone."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.dataset import NUMERIC, Dataset
from wekaclust.data.formats import CSV
from wekaclust.data.pieces import Piece
from wekaclust.data.table import summaries
from wekaclust.errors import DataError

_SAMPLE_ROWS, _LAST_ROWS = 200, 4


class Edges(NamedTuple):
    """Of one partition's numeric columns."""

    moments: summaries.Moments
    first_rows: Floats
    last_rows: Floats
    first_bar: float
    last_bars: list[float]

    @classmethod
    def of(cls, rows: Dataset) -> "Edges | None":
        columns = rows.columns_of(NUMERIC)[: summaries.MOST_COLUMNS]
        if not len(rows) or not columns or rows.written_sparse is not None:
            return None
        moments = summaries.Moments.of([rows.values[:, column] for column in columns])
        last = range(len(rows))[-_LAST_ROWS:]
        bars = [_bar(rows, row) for row in last]
        return cls(
            moments, rows.values[:_SAMPLE_ROWS, columns], rows.values[last.start :, columns], _bar(rows, 0), bars
        )


def _bar(rows: Dataset, row: int) -> float:
    values = rows.values[row].tolist()
    pairs = zip(rows.attributes, values, strict=True)
    labels = [each.labels[int(value)] for each, value in pairs if each.labels and value == value]
    if any(summaries.SUMMARY_WORD.search(label) for label in labels):
        return summaries.NAMED
    return summaries.ODD_CELLS if np.isnan(values).any() else summaries.UNMARKED


def refuse_summaries(pieces: Sequence[Piece], edges: Sequence[Edges | None]) -> None:
    cut = [(piece.path, each) for piece, each in zip(pieces, edges, strict=True) if each and _is_cut_csv(piece)]
    for path, group in groupby(cut, lambda pair: pair[0]):
        if end := _end_with_summary([each for _, each in group]):
            fix = "Take it out, use one partition, or add --all-rows if it is data."
            raise DataError(f"{path}: a row at the {end} seems to hold totals or means of the others. {fix}")


def _is_cut_csv(piece: Piece) -> bool:
    return piece.format == CSV and piece.span is not None


def _end_with_summary(parts: list[Edges]) -> str:
    whole = summaries.Moments(*np.sum([part.moments for part in parts], axis=0))
    first_rows = np.concatenate([part.first_rows for part in parts[:_SAMPLE_ROWS]])
    last_rows = np.concatenate([part.last_rows for part in parts[-_LAST_ROWS:]])[-_LAST_ROWS:]
    last_bars = [bar for part in parts[-_LAST_ROWS:] for bar in part.last_bars]
    candidates = [("start", first_rows[:1], first_rows[1:], parts[0].first_bar)]
    for count in range(1, len(last_rows)):
        candidates.append(("end", last_rows[-count:], first_rows[:-count], last_bars[-count]))
    with np.errstate(all="ignore"):
        for end, rows, sample, bar in candidates:
            if summaries.is_summary(rows[0], whole.without(rows), sample[:_SAMPLE_ROWS], partial(float, bar)):
                return end
    return ""
