"""What a kernel's innermost loops are written with.

`for i in lanes(n)` is a loop over 0..n-1 in machine code, where it becomes vector instructions. In plain Python it
runs once, with `i` the slice of all n, so numpy does the work. The body must therefore not branch on a lane, and
must not write to an array while it holds a name for lanes read from it. The functions here take one lane or all,
and give the same bits either way. `compiler.py` has their one-lane forms.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from wekaclust.arrays import Floats

CACHE_LINE_BYTES = 64


def aligned_zeros(lines: int, width: int, dtype: Any = np.float64) -> Floats:
    """Scratch lines that each start on a cache line, which may make them a few lanes wider than asked."""
    per_cache_line = CACHE_LINE_BYTES // np.dtype(dtype).itemsize
    width += -width % per_cache_line
    room = np.zeros(lines * width + per_cache_line, dtype)
    start = -room.ctypes.data // room.itemsize % per_cache_line
    return room[start : start + lines * width].reshape(lines, width)


def lanes(count: int) -> Iterable[Any]:
    return (slice(0, count),)


def where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return np.where(condition, chosen, otherwise)


def as_index(value: Any) -> Any:
    return np.asarray(value).astype(np.int64)


def unsigned(index: Any) -> Any:
    """Promise that an index is not negative, which spares machine code the test for it."""
    return index


def prefetch(values: Floats, row: Any) -> None:
    """Ask the processor to fetch a row that will be read soon."""


def sqrt(value: Any) -> Any:
    return np.sqrt(value)


def exp(value: Any) -> Any:
    return _by_c_library(math.exp, np.exp, value)


def log(value: Any) -> Any:
    return _by_c_library(math.log, np.log, value)


def power(value: Any, exponent: float) -> Any:
    return _by_c_library(lambda base: math.pow(base, exponent), lambda base: np.power(base, exponent), value)


def _by_c_library(exact: Callable[[float], float], at_limits: Callable[[float], Any], value: Any) -> Any:
    """numpy's last bit depends on the processor, so it only supplies the infinities and NaN that `math` refuses."""
    results = []
    for number in np.ravel(value).tolist():
        try:
            results.append(exact(number))
        except (ValueError, OverflowError):
            with np.errstate(all="ignore"):
                results.append(at_limits(number))
    return np.array(results, dtype=np.float64).reshape(np.shape(value))[()]
