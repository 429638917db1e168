"""Arrow arrays as numpy arrays, read from their buffers: `to_numpy` imports pandas wherever it is installed."""

from typing import Any

import numpy as np

from wekaclust.arrays import Floats


def doubles(array: Any) -> Floats:
    """Nulls become NaN."""
    validity, data = array.buffers()
    values = np.frombuffer(data, np.float64, len(array), 8 * array.offset)
    if not array.null_count:
        return values
    is_valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[array.offset :][: len(array)]
    return np.where(is_valid, values, np.nan)


def indices_of(dictionary_array: Any) -> Any:
    """For each row, its place in the dictionary. There must be no nulls."""
    indices = dictionary_array.indices
    return np.frombuffer(indices.buffers()[1], np.int32, len(indices), 4 * indices.offset)
