"""Weka's plain sort, whose order among equal values shows in results."""

from collections.abc import Iterable

from wekaclust.compat.numbers import LARGEST_DOUBLE


def unstable_order(values: Iterable[float]) -> list[int]:
    """The positions by ascending value, as a median-of-three quicksort leaves them. NaN counts as the largest."""
    keys = [value if value == value else LARGEST_DOUBLE for value in values]
    order = list(range(len(keys)))

    def exchange(one: int, other: int) -> None:
        order[one], order[other] = order[other], order[one]

    spans = [(0, len(keys) - 1)]
    while spans:
        left, right = spans.pop()
        if right <= left:
            continue
        middle = (left + right) // 2
        for one, other in ((left, middle), (left, right), (middle, right)):
            if keys[order[one]] > keys[order[other]]:
                exchange(one, other)
        if right - left < 3:
            continue
        exchange(middle, right - 1)
        pivot = keys[order[right - 1]]
        up = left
        down = right - 1
        while True:
            up += 1
            down -= 1
            while keys[order[up]] < pivot:
                up += 1
            while keys[order[down]] > pivot:
                down -= 1
            if up >= down:
                break
            exchange(up, down)
        exchange(up, right - 1)
        spans += [(left, up - 1), (up + 1, right)]
    return order
