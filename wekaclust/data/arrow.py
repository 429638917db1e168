"""Arrow arrays as numpy arrays, read from their buffers: `to_numpy` imports pandas wherever it is installed."""

from typing import Any

import numpy as np

from wekaclust.arrays import Floats


def copy_numbers(array: Any, target: Floats) -> bool:
    """Nulls become NaN. False if pyarrow took a word, such as `nan` or `inf`, for a number."""
    validity, data = array.buffers()
    target[:] = np.frombuffer(data, np.float64, len(array), 8 * array.offset)
    if array.null_count:
        is_null = np.unpackbits(~np.frombuffer(validity, np.uint8), bitorder="little").view(np.bool_)
        target[is_null[array.offset :][: len(array)].nonzero()] = np.nan
    return bool(np.count_nonzero(np.isfinite(target)) + array.null_count == len(array))


def indices_of(dictionary_array: Any) -> Any:
    """For each row, its place in the dictionary. There must be no nulls."""
    indices = dictionary_array.indices
    return np.frombuffer(indices.buffers()[1], np.int32, len(indices), 4 * indices.offset)
