"""What a kernel's innermost loops are written with.

`for i in lanes(n)` is a loop over 0..n-1 in machine code, where it becomes vector instructions. In plain Python it
runs once, with `i` the slice of all n, so numpy does the work. The body must therefore not branch on a lane, and
must not write to an array while it holds a name for lanes read from it. The functions here take one lane or all,
and give the same bits either way. `compiler.py` has their one-lane forms.

Nor may the body update an array through an index array, as in `sums[labels[i]] += values[i]`: numpy would count a
repeated index once. `source_checks` refuses that, unless the index is wrapped in `distinct`.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from wekaclust.arrays import Floats

CACHE_LINE_BYTES = 64


def aligned_zeros(lines: int, width: int, dtype: Any = np.float64) -> Floats:
    """A matrix of zeros whose rows each start on a cache line, which may make them a little wider than asked."""
    per_cache_line = CACHE_LINE_BYTES // np.dtype(dtype).itemsize
    width += -width % per_cache_line
    buffer = np.zeros(lines * width + per_cache_line, dtype)
    start = -buffer.ctypes.data // buffer.itemsize % per_cache_line
    return buffer[start : start + lines * width].reshape(lines, width)


def lanes(count: int) -> Iterable[Any]:
    """Loop over `range(count)` where no step depends on another, so that all may run at once."""
    return (slice(0, count),)


def where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return np.where(condition, chosen, otherwise)


def as_index(value: Any) -> Any:
    """Convert a double that holds a whole number, such as a label's, to an index. It must not be negative."""
    return np.asarray(value).astype(np.int64)


def unsigned(index: Any) -> Any:
    """Promise that an index is not negative, which spares machine code the test for it."""
    return index


def distinct(index: Any) -> Any:
    """Promise that no two lanes have the same index, so that a loop may update through it. The plain form checks."""
    if isinstance(index, np.ndarray) and len(set(index.tolist())) < len(index):
        raise ValueError("an index that was declared distinct is repeated")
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
    shaped = np.array(results, dtype=np.float64).reshape(np.shape(value))
    return shaped[()]  # a scalar if the value was one
