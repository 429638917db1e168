"""Fits alone against the libraries, on arrays in memory."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Measured, Target


class AgainstLibrary(NamedTuple):
    title: str
    target: Target
    measure: Callable[[], Measured]


def scaled(values):
    """As Weka's distances see them. The peers get this for free."""
    return (values - values.min(axis=0)) / np.ptp(values, axis=0)
