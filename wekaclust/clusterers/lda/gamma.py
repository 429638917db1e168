"""The digamma and log gamma functions, for arguments above 0. Importing scipy's takes longer than a small fit.

Both raise their argument by 8, where a short asymptotic series is good to about 1e-11, and then correct for the 8
steps. Those are taken in pairs from both ends: x(x + 7), and (x + 1)(x + 6) = x(x + 7) + 6, and so on.
"""

import math
from typing import Any

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.jit import inline


@inline
def raised_exp_digamma(x: Any) -> Any:
    """exp(digamma(x + 8)), which needs neither a logarithm nor an exponential."""
    inverse = 1 / (x + 7.5)
    square = inverse * inverse
    series = 1 / 24 - square * (37 / 5760 - square * (10313 / 2903040 - square * (5509121 / 1393459200)))
    return x + 7.5 + inverse * series


@inline
def digamma_rise(x: Any) -> Any:
    """digamma(x + 8) - digamma(x): the sum of 1 / (x + i) for i from 0 to 7, taken in pairs."""
    ends = x * (x + 7)
    return (2 * x + 7) * (1 / ends + 1 / (ends + 6) + 1 / (ends + 10) + 1 / (ends + 12))


def digamma(x: Floats) -> Floats:
    return np.log(raised_exp_digamma(x)) - digamma_rise(x)


def log_gamma(x: Floats) -> Floats:
    raised = x + 8
    inverse = 1 / raised
    square = inverse * inverse
    series = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))
    ends = x * inverse * (1 - inverse)  # the factors from x to x + 7 are each divided by x + 8, so as not to overflow
    factors = ends * (ends + 6 * square) * (ends + 10 * square) * (ends + 12 * square)
    stirling = (x - 0.5) * np.log(raised) - raised + math.log(2 * math.pi) / 2 + series
    return stirling - np.log(factors)
