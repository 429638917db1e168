"""java.util.Random, and Weka's shuffle."""

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.jit import inline, kernel

_MULTIPLIER = 0x5DEECE66D
_STATE_MASK = (1 << 48) - 1


class JavaRandom:
    def __init__(self, seed: int, discard: int = 0) -> None:
        """`discard` skips so many steps of the generator. Drawing an int takes one step, and a double two."""
        self._state = (seed ^ _MULTIPLIER) & _STATE_MASK
        for _ in range(discard):
            self._state = _advanced(self._state)

    def next_int(self) -> int:
        bits = self._bits(32)
        return bits - (1 << 32) if bits >> 31 else bits

    def next_below(self, bound: int) -> int:
        self._state, drawn = _draw_below(self._state, int(bound))
        return drawn

    def next_double(self) -> float:
        high = self._bits(26)
        low = self._bits(27)
        return ((high << 27) + low) / (1 << 53)

    def permutation(self, count: int) -> Ints:
        """The order in which Weka's shuffle leaves `count` rows."""
        order = np.arange(count)
        self._state = _shuffle.run(count, order, self._state)
        return order

    def _bits(self, count: int) -> int:
        self._state = _advanced(self._state)
        return self._state >> (48 - count)


@inline
def _advanced(state: int) -> int:
    return (state * _MULTIPLIER + 11) & _STATE_MASK


@inline
def _draw_below(state: int, bound: int) -> tuple[int, int]:
    """Java's `nextInt(bound)`. Return the generator's new state and the number."""
    while True:
        state = _advanced(state)
        bits = state >> 17
        if bound & (bound - 1) == 0:  # a power of two
            return state, (bound * bits) >> 31
        drawn = bits % bound
        if bits - drawn + bound - 1 < 1 << 31:  # otherwise the draw would favour small numbers
            return state, drawn


@kernel
def _shuffle(order: Ints, state: int) -> int:
    for last in range(len(order) - 1, 0, -1):
        state, other = _draw_below(state, last + 1)
        order[last], order[other] = order[other], order[last]
    return state
