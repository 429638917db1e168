"""Rows that sum up other rows: totals, subtotals, averages and the like.

Arithmetic tells them. A row's cells must equal statistics of the other rows, by more of a coincidence than ordinary
data would show. A word such as Total, or an empty cell where all other rows have a value, only lowers that bar.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats

SUMMARY_WORD = re.compile(
    r"(?i)\b(?:(?:sub)?total[esi]*|totaal|totalt|suma?|summ[ae]|somm[ae]|soma|gesamt\w*|insgesamt|\w*ergebnis|razem"
    r"|итого|всего|average|avg|mean|m[eé]dian[ae]?|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde|overall|all)\b"
    r"|[合总總小][计計]|平均|합계"
)
# The greatest chance of a coincidence at which a row is left out, by what else sets it apart.
UNMARKED = 1e-4  # nothing does
ODD_CELLS = 0.02  # an empty cell or a word where the other rows have none
NAMED = 0.3  # a word such as Total
MOST_COLUMNS = 200  # more add nothing to the evidence
_MOST_AT_THE_END = 10
_MOST_AT_THE_START = 3
SAMPLE_ROWS = 200
_ODDS_AGAINST_A_MISS = 10  # a row of totals may hold a ratio or two, but few
_ODDS_AGAINST_A_MEAN = 10  # unlike a sum, a mean lies where ordinary rows do
_ROUNDING = 1e-9


class Moments(NamedTuple):
    """Of the values present, per column. Those of separate rows add up."""

    counts: Floats
    sums: Floats

    @classmethod
    def of(cls, columns: Sequence[Floats]) -> "Moments":
        counts = np.array([len(column) for column in columns], dtype=np.float64)
        with np.errstate(all="ignore"):
            sums = np.array([column.sum() for column in columns])
            for place in np.flatnonzero(np.isnan(sums)).tolist():
                is_present = ~np.isnan(columns[place])
                counts[place] = np.count_nonzero(is_present)
                sums[place] = columns[place].sum(where=is_present)
        return cls(counts, sums)

    def without(self, rows: Floats) -> "Moments":
        return Moments(self.counts - (~np.isnan(rows)).sum(axis=0), self.sums - np.nansum(rows, axis=0))


def summary_rows(columns: Sequence[Floats], bar: Callable[[int], float]) -> list[int]:
    """Ascending. `bar` gives `UNMARKED`, `ODD_CELLS` or `NAMED` for a row."""
    if not columns or len(columns[0]) < 3:
        return []
    with np.errstate(all="ignore"):
        if found := _subtotals(columns, bar):
            return found
        height = len(columns[0])
        moments = Moments.of(columns)
        at_end = _block(columns, moments, range(height - 1, 1, -1)[:_MOST_AT_THE_END], bar)
        return at_end or _block(columns, moments, range(height - 2)[:_MOST_AT_THE_START], bar)


def is_summary(row: Floats, others: Moments, sample: Floats, bar: Callable[[], float]) -> bool:
    """`sample` is some of the other rows. Fewer than four add up by chance too often for figures alone to tell."""
    chance = _chance_of_coincidence(row, others, sample) if len(sample) > 1 else 1.0
    if chance > NAMED:
        return False
    limit = bar()
    return chance <= limit and (limit > UNMARKED or len(sample) >= 4)


def _chance_of_coincidence(row: Floats, others: Moments, sample: Floats) -> float:
    """That an ordinary row would come as near to the sums, or to the means, of the others."""
    means = others.sums / others.counts
    is_mean = np.abs(row - means) <= _last_place(row) / 2 + _ROUNDING * np.abs(row)
    # Each addend may have been rounded for show, after it was added.
    is_sum = np.abs(row - others.sums) <= _last_place(row) / 2 * np.sqrt(others.counts) + _ROUNDING * np.abs(row)
    if not (is_sum | is_mean).any():
        return 1.0
    as_sums = 1.0
    as_means = float(_ODDS_AGAINST_A_MEAN)
    for place in np.flatnonzero(~np.isnan(row)):
        value = row[place]
        column = sample[:, place][~np.isnan(sample[:, place])]
        if not len(column) or (not column.any() and not value):
            continue
        of_sum = _chance(value, others.sums[place], column) if is_sum[place] else 1.0
        if np.count_nonzero(column) < 2 and len(sample) < SAMPLE_ROWS:
            of_sum = 1.0
        elif of_sum < 1 and not column.min() <= value <= column.max():
            of_sum /= max(1, int(np.count_nonzero(column))) ** 2  # few ordinary rows outweigh all the others
        of_mean = _chance(value, means[place], column) if is_mean[place] else 1.0
        if of_sum < 1 or is_sum[place]:
            as_sums *= of_sum
        else:
            as_sums *= 1 if of_mean < 0.1 else _ODDS_AGAINST_A_MISS
        as_means *= of_mean if is_mean[place] else _ODDS_AGAINST_A_MISS
    return min(as_sums, as_means)


def _chance(value: float, statistic: float, column: Floats) -> float:
    """That a value like those of the column falls as near to the statistic."""
    steps = np.diff(np.sort(np.append(column, value)))
    if not steps.any() or not value:  # centred data sums to 0, and may well have a row of zeros
        return 1.0
    grain = steps[steps > 0].min()
    (own_place,) = _last_place(np.array([value]))
    if own_place < _last_place(column).min():  # it has more decimals than any ordinary value, as a mean does
        grain = min(grain, own_place)
    window = max(2 * abs(value - statistic), grain)
    return min(1.0, max(window / steps.sum(), np.mean(column == value)))


def _last_place(values: Floats) -> Floats:
    """What the last digit of each is worth, as far as its value shows: 0.01 for 12.25, and 1 for 1200."""
    places = 10.0 ** -np.arange(10)[:, None]
    is_multiple = np.abs(values - np.round(values / places) * places) <= 1e-13 * np.abs(values)
    return np.where(is_multiple.any(axis=0), places[is_multiple.argmax(axis=0), 0], 0)


def _rows(columns: Sequence[Floats], rows: Sequence[int] | slice) -> Floats:
    return np.column_stack([column[rows if isinstance(rows, slice) else list(rows)] for column in columns])


def _block(columns: Sequence[Floats], moments: Moments, edge: range, bar: Callable[[int], float]) -> list[int]:
    """The most rows from one edge of the table that all describe the rest, with a sum or a mean among them."""
    values = _rows(columns, edge)
    height = len(columns[0])
    nearest = _rows(columns, slice(0, SAMPLE_ROWS + len(edge)))
    for size in range(len(edge), 0, -1):
        body = slice(0, height - size) if edge.step < 0 else slice(size, height)
        sample = nearest[body][:SAMPLE_ROWS]
        others = moments.without(values[:size])
        is_told = [is_summary(values[place], others, sample, partial(bar, edge[place])) for place in range(size)]
        if size == 1 and not is_told[0] and _is_median(values[0], columns, body, sample):
            is_told = [bar(edge[0]) == NAMED]  # a median is an ordinary value, so it counts only with a name
        if not any(is_told):
            continue
        outermost_first = zip(edge, values, is_told, strict=False)
        innermost_told = max(place for place, told in enumerate(is_told) if told)
        if all(
            told or _is_companion(row, [column[body] for column in columns], place < innermost_told, bar(number))
            for place, (number, row, told) in enumerate(outermost_first)
        ):
            return sorted(edge[:size])
    return []


def _is_median(row: Floats, columns: Sequence[Floats], body: slice, sample: Floats) -> bool:
    """Counting the values on each side spares sorting the columns of most tables."""
    places = np.flatnonzero(~np.isnan(row)).tolist()
    is_central: Any = (sample <= row).any(axis=0) & (sample >= row).any(axis=0)
    if not places or len(sample) < 3 or not is_central[places].all():
        return False
    for place in places:
        values = columns[place][body]
        below = np.count_nonzero(values < row[place])
        above = np.count_nonzero(values > row[place])
        if 2 * max(below, above) > np.count_nonzero(~np.isnan(values)):
            return False
    return all(row[place] == np.nanmedian(columns[place][body]) for place in places)


def _is_companion(row: Floats, body: Sequence[Floats], is_beyond_summary: bool, bar: float) -> bool:
    """Whether a row beside a total or a mean is a remark, or holds another statistic."""
    is_present = ~np.isnan(row)
    if not is_present.any():
        return is_beyond_summary
    if not is_beyond_summary and bar == UNMARKED:
        return False
    statistics = np.array([_statistics(column[~np.isnan(column)]) for column in body]).T
    is_equal: Bools = np.abs(statistics - row) <= _last_place(row) / 2 + _ROUNDING * np.abs(row)
    return bool(is_equal[:, is_present].all(axis=1).any())


def _statistics(values: Floats) -> list[float]:
    if len(values) < 2:
        return [np.nan] * 12
    spreads = [values.std(ddof=1), values.std(), values.var(ddof=1), values.var()]
    return [values.sum(), values.mean(), len(values), *np.percentile(values, [0, 25, 50, 75, 100]), *spreads]


def _subtotals(columns: Sequence[Floats], bar: Callable[[int], float]) -> list[int]:
    """Rows that each hold the sums of the run of rows above, from the table's start to its end, and a grand total."""
    height = len(columns[0])
    for last in (height - 1, height - 2):
        found = [last]
        while start := _start_of_run(columns, found[-1]):
            found.append(start - 1)
        if start is None or len(found) < 2:
            continue
        found.reverse()
        runs = zip([0, *(row + 1 for row in found)], found, strict=False)
        if not any(_is_told_total(columns, first, row, bar) for first, row in runs):
            continue
        if last == height - 1:
            return found
        if _adds_up(np.nansum(_rows(columns, found), axis=0), _rows(columns, [height - 1])[0]).all():
            return [*found, height - 1]
    return []


def _is_told_total(columns: Sequence[Floats], first: int, row: int, bar: Callable[[int], float]) -> bool:
    run = [column[first:row] for column in columns]
    return is_summary(_rows(columns, [row])[0], Moments.of(run), _rows(run, slice(0, SAMPLE_ROWS)), partial(bar, row))


def _adds_up(sums: Floats, totals: Floats) -> Bools:
    return np.isnan(totals) | np.isclose(sums, totals, rtol=_ROUNDING, atol=0)


def _start_of_run(columns: Sequence[Floats], row: int) -> int | None:
    """Where the rows start whose sums this one holds."""
    totals = _rows(columns, [row])[0]
    if not np.nan_to_num(totals).any():
        return None
    length = 64
    while True:
        above = np.nan_to_num(_rows(columns, slice(max(0, row - length), row))[::-1])
        sums = above.cumsum(axis=0)
        matches = np.flatnonzero(_adds_up(sums, totals).all(axis=1))
        if len(matches):
            return row - 1 - int(matches[-1])
        is_past = len(above) > 0 and ((above >= 0).all(axis=0) & (sums[-1] > totals)).any()
        if is_past or length >= min(row, 1 << 16):
            return None
        length *= 32
