"""A radius worth trying, from the sorted distances to each row's k-th neighbour (Ester et al., 1996, section 4.2)."""

import math

import numpy as np

from wekaclust.geometry.blocks import to_distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import kth_nearest

_MOST_ROWS_MEASURED = 2000
_DIGITS = 2


def suggested_radius(tree: KDTree, min_rows: int) -> float | None:
    """Just above the knee of that curve, so that the rows before it are core. None if there are too few rows."""
    if min_rows > len(tree.points):
        return None
    points = np.ascontiguousarray(tree.points[:: -(-len(tree.points) // _MOST_ROWS_MEASURED)])
    distances = np.sort(to_distance(tree.axes, kth_nearest(tree, points, min_rows)[1]))
    below_chord = np.linspace(distances[0], distances[-1], len(distances)) - distances
    half = len(distances) // 2  # at least half the rows should be core
    knee = float(distances[half + below_chord[half:].argmax()])
    if knee == 0:
        return float(10**-_DIGITS)
    exponent = math.floor(math.log10(knee)) - _DIGITS + 1
    return float(f"{math.floor(knee / 10.0**exponent * (1 + 1e-12)) + 1}e{exponent}")
