"""Ways to pick rows as starting centres."""

from collections.abc import Iterable

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.distance.space import Space
from wekaclust.progress import note_difference, track


def draw_distinct_rows(
    data: Dataset, order: Ints, count: int, random: JavaRandom, taken: Iterable[Floats] = (), use_weights: bool = True
) -> list[int]:
    """Up to `count` rows that differ from each other and from `taken`. Each draw leaves an exchange in `order`."""
    seen = {_identity(row) for row in taken}
    rows: list[int] = []
    for last in range(len(order) - 1, -1, -1):
        if len(rows) == count:
            break
        drawn = random.next_below(last + 1)
        row = int(order[drawn])
        order[drawn], order[last] = order[last], row
        identity = _identity(data.values[row])
        if identity not in seen and not (use_weights and _is_weightless(data, row)):
            seen.add(identity)
            rows.append(row)
    return rows


def draw_by_distance(data: Dataset, space: Space, count: int, random: JavaRandom) -> list[int]:
    """Weka's k-means++, in which a row's chance is its distance to the nearest centre, not the square."""
    row = random.next_below(len(data))
    while _is_weightless(data, row):
        row = random.next_below(len(data))
    rows, seen = [row], {_identity(data.values[row])}
    chances = np.full(len(data), np.inf)
    for _ in track(range(min(count, len(data)) - 1), "Choosing starting points"):
        np.minimum(chances, space.distances(data.values[rows[-1:]], data)[0], out=chances)
        while total := ordered_sum(chances):
            row = int(np.searchsorted((chances / total).cumsum()[:-1], random.next_double(), side="right"))
            if _identity(data.values[row]) not in seen and not _is_weightless(data, row):
                break
            chances[row] = 0  # so that the draws come to an end
        else:
            note_difference(
                f"k-means++ found only {len(rows)} distinct starting points, where Weka stops with an error."
            )
            break
        rows.append(row)
        seen.add(_identity(data.values[row]))
    return rows


def _identity(row: Floats) -> bytes:
    """Equal for rows whose values are equal, missing matching missing and -0 matching 0."""
    return np.fmin(row + 0.0, np.inf).tobytes()


def _is_weightless(data: Dataset, row: int) -> bool:
    if data.weights[row] == 0:
        note_difference("a row of weight 0 was drawn as a starting point and skipped.")
    return data.weights[row] == 0
