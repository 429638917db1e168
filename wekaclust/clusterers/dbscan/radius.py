"""A radius worth trying, from the sorted distances to each row's k-th neighbour (Ester et al., 1996, section 4.2)."""

import math

import numpy as np

from wekaclust.geometry.blocks import to_distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import kth_nearest

_MOST_ROWS_MEASURED = 2000
_DIGITS = 2


def suggested_radius(tree: KDTree, min_rows: int) -> float | None:
    """A radius just above the knee of the sorted distances, or None if there are too few rows."""
    if min_rows > len(tree.points):
        return None
    stride = math.ceil(len(tree.points) / _MOST_ROWS_MEASURED)
    points = np.ascontiguousarray(tree.points[::stride])
    _, reduced = kth_nearest(tree, points, min_rows)
    distances = np.sort(to_distance(tree.axes, reduced))
    below_chord = np.linspace(distances[0], distances[-1], len(distances)) - distances
    half = len(distances) // 2  # at least half the rows should be core
    knee = float(distances[half + below_chord[half:].argmax()])
    return _round_above(knee)


def _round_above(distance: float) -> float:
    """The next number of few digits that is strictly greater, since DBSCAN's neighbours are strictly nearer."""
    if distance == 0:
        return float(10**-_DIGITS)
    exponent = math.floor(math.log10(distance)) - _DIGITS + 1
    digits = math.floor(distance / 10.0**exponent * (1 + 1e-12))  # the quotient may fall just short of a whole number
    return float(f"{digits + 1}e{exponent}")
