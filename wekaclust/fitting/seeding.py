"""Ways to pick rows as starting centres."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.data.equal_rows import first_equal_rows
from wekaclust.geometry.space import Space
from wekaclust.progress import note_difference, track

_MOST_ROWS_FETCHED = 1 << 16  # each fetch is a job over all the parts, so it pays to make few


def draw_distinct_rows(
    data: Dataset, order: Ints, count: int, random: JavaRandom, taken: Iterable[Floats] = (), use_weights: bool = True
) -> list[int]:
    """Up to `count` rows that differ from each other and from `taken`. Each draw leaves an exchange in `order`."""
    drawn = ((row, data.values[row], data.weights[row]) for row in _shuffled(order, len(order), random))
    return list(islice(_distinct(drawn, taken, use_weights), count))


def draw_distinct_rows_in_parts(data: Dataset, count: int, random: JavaRandom) -> list[int]:
    """The rows that `draw_distinct_rows` would give, fetched from the parts in batches that grow.

    If the first batch falls short, the distinct rows are counted. A search for more than exist would fetch every row.
    """

    def drawn(rows: Iterator[int], size: int) -> Iterator[tuple[int, Floats, float]]:
        while batch := list(islice(rows, size)):
            fetched = data.take(batch)
            size = min(4 * size, _MOST_ROWS_FETCHED)
            yield from zip(batch, fetched.values, fetched.weights, strict=True)

    def distinct_in(part: Dataset) -> set[bytes]:
        values = part.values[part.weights != 0]
        firsts = np.unique(first_equal_rows(values))[:count]
        return set(map(_identity, values[firsts]))

    rows = _shuffled(_LazyOrder(), len(data), random)
    first_batch = drawn(islice(rows, 2 * count), 2 * count)
    chosen = list(islice(_distinct(first_batch, taken=(), use_weights=True), count))
    if len(chosen) < count:
        available = len(set().union(*data.each(distinct_in)))
        wanted = min(count, available) - len(chosen)
        others = _distinct(drawn(rows, 8 * count), taken=data.take(chosen).values, use_weights=True)
        chosen += islice(others, wanted)
    return chosen


def draw_by_distance(data: Dataset, space: Space, count: int, random: JavaRandom) -> list[int]:
    """Weka's k-means++, in which a row's chance is its distance to the nearest centre, not the square."""
    while True:
        row = random.next_below(len(data))
        found = data.take([row])
        if not _is_weightless(found.weights[0]):
            break
    rows = [row]
    seen = {_identity(found.values[0])}
    chances = _ChancesInParts(data, space) if data.is_in_parts else _Chances(data, space)
    for _ in track(range(min(count, len(data)) - 1), "Choosing starting points"):
        chances.add_centre(found.values)
        while (drawn := chances.draw(random)) is not None:
            found = data.take([drawn])
            if _identity(found.values[0]) not in seen and not _is_weightless(found.weights[0]):
                break
            chances.bar(drawn)  # so that the draws come to an end
        else:
            note_difference(
                f"k-means++ found only {len(rows)} distinct starting points, where Weka stops with an error."
            )
            break
        rows.append(drawn)
        seen.add(_identity(found.values[0]))
    return rows


class _Chances:
    """Each row's chance to be the next centre: its distance to the nearest centre so far."""

    def __init__(self, data: Dataset, space: Space) -> None:
        self._data = data
        self._space = space
        self._chances = np.full(len(data), np.inf)

    def add_centre(self, centre: Floats) -> None:
        np.minimum(self._chances, self._space.distances(centre, self._data)[0], out=self._chances)

    def bar(self, row: int) -> None:
        self._chances[row] = 0

    def draw(self, random: JavaRandom) -> int | None:
        total = ordered_sum(self._chances)
        return _row_at(self._chances / total, random.next_double()) if total else None


class _ChancesInParts:
    """The parts keep nothing between draws, so any task may be run again."""

    def __init__(self, data: Dataset, space: Space) -> None:
        self._data = data
        self._space = space
        self._centres: list[Floats] = []
        self._barred: list[int] = []

    def add_centre(self, centre: Floats) -> None:
        self._centres.append(centre)

    def bar(self, row: int) -> None:
        self._barred.append(row)

    def draw(self, random: JavaRandom) -> int | None:
        space = self._space
        centres = np.concatenate(self._centres)
        barred = self._barred

        def chances(part: Dataset, first: int) -> Floats:
            distances = space.to_distances(space.nearest(centres, part).reduced)
            distances[[row - first for row in barred if first <= row < first + len(part)]] = 0
            return distances

        totals = np.array(self._data.each_from(lambda part, first: ordered_sum(chances(part, first))))
        total = ordered_sum(totals)
        if not total:
            return None
        point = random.next_double()
        place = min(_row_at(totals / total, point), np.flatnonzero(totals)[-1])
        start = sum(self._data.part_sizes()[:place])
        point = point - ordered_sum(totals[:place]) / total

        def row_in(part: Dataset, first: int) -> int:
            if first != start or not len(part):
                return 0
            return first + _row_at(chances(part, first) / total, point)

        return max(self._data.each_from(row_in))


class _LazyOrder(dict[int, int]):
    """Stands for 0, 1, 2 ... and holds only what has been exchanged."""

    def __missing__(self, place: int) -> int:
        return place


def _shuffled(order: Any, count: int, random: JavaRandom) -> Iterator[int]:
    for last in range(count - 1, -1, -1):
        drawn = random.next_below(last + 1)
        order[drawn], order[last] = order[last], order[drawn]
        yield int(order[last])


def _distinct(drawn: Iterable[tuple[int, Floats, float]], taken: Iterable[Floats], use_weights: bool) -> Iterator[int]:
    seen = set(map(_identity, taken))
    for row, values, weight in drawn:
        identity = _identity(values)
        if identity not in seen and not (use_weights and _is_weightless(weight)):
            seen.add(identity)
            yield row


def _row_at(shares: Floats, point: float) -> int:
    return int(np.searchsorted(shares.cumsum()[:-1], point, side="right"))


def _identity(row: Floats) -> bytes:
    """Equal for rows whose values are equal, missing matching missing and -0 matching 0."""
    return np.fmin(row + 0.0, np.inf).tobytes()


def _is_weightless(weight: float) -> bool:
    if weight == 0:
        note_difference("a row of weight 0 was drawn as a starting point and skipped.")
    return weight == 0
