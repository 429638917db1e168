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

_MOST_ROWS_FETCHED = 1 << 16


def draw_distinct_rows(
    data: Dataset, order: Ints, count: int, random: JavaRandom, taken: Iterable[Floats] = (), use_weights: bool = True
) -> list[int]:
    """Up to `count` rows that differ from each other and from `taken`. Each draw leaves an exchange in `order`."""
    drawn = ((row, data.values[row], data.weights[row]) for row in _shuffled(order, len(order), random))
    return list(islice(_distinct(drawn, taken, use_weights), count))


def draw_distinct_rows_in_parts(data: Dataset, count: int, random: JavaRandom) -> list[int]:
    """The same rows, fetched in batches that grow. Without a count of the kinds, too few would take every row."""

    def drawn(rows: Iterator[int], size: int) -> Iterator[tuple[int, Floats, float]]:
        while batch := list(islice(rows, size)):
            fetched, size = data.take(batch), min(4 * size, _MOST_ROWS_FETCHED)
            yield from zip(batch, fetched.values, fetched.weights, strict=True)

    def kinds(part: Dataset) -> set[bytes]:
        values = part.values[part.weights != 0]
        return set(map(_identity, values[np.unique(first_equal_rows(values))[:count]]))

    first_draws = list(islice(rows := _shuffled(_Unmoved(), len(data), random), 2 * count))
    chosen = list(islice(_distinct(drawn(iter(first_draws), 2 * count), (), True), count))
    if len(chosen) < count:
        wanted = min(count, len(set().union(*data.each(kinds)))) - len(chosen)
        chosen += islice(_distinct(drawn(rows, 8 * count), data.take(chosen).values, True), wanted)
    return chosen


def draw_by_distance(data: Dataset, space: Space, count: int, random: JavaRandom) -> list[int]:
    """Weka's k-means++, in which a row's chance is its distance to the nearest centre, not the square."""
    while _is_weightless((found := data.take([row := random.next_below(len(data))])).weights[0]):
        pass
    rows, seen = [row], {_identity(found.values[0])}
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
    def __init__(self, data: Dataset, space: Space) -> None:
        self._data, self._space, self._chances = data, space, np.full(len(data), np.inf)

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
        self._data, self._space = data, space
        self._centres: list[Floats] = []
        self._barred: list[int] = []

    def add_centre(self, centre: Floats) -> None:
        self._centres.append(centre)

    def bar(self, row: int) -> None:
        self._barred.append(row)

    def draw(self, random: JavaRandom) -> int | None:
        space, centres, barred = self._space, np.concatenate(self._centres), self._barred

        def chances(part: Dataset, first: int) -> Floats:
            distances = space.to_distances(space.nearest(centres, part).reduced)
            distances[[row - first for row in barred if first <= row < first + len(part)]] = 0
            return distances

        totals = np.array(self._data.each_from(lambda part, first: ordered_sum(chances(part, first))))
        if not (total := ordered_sum(totals)):
            return None
        point = random.next_double()
        place = min(_row_at(totals / total, point), np.flatnonzero(totals)[-1])
        start, point = sum(self._data.part_sizes()[:place]), point - ordered_sum(totals[:place]) / total

        def row_in(part: Dataset, first: int) -> int:
            return first + _row_at(chances(part, first) / total, point) if first == start and len(part) else 0

        return max(self._data.each_from(row_in))


class _Unmoved(dict[int, int]):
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
        if (identity := _identity(values)) not in seen and not (use_weights and _is_weightless(weight)):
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
