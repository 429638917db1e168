"""Rows and distances that try the neighbour search, and the schemes built on it."""

import numpy as np

from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.scheme.base import parse_scheme
from wekaclust.scheme.registry import DISTANCE

KINDS = ["smooth", "grid", "skewed", "mixed", "unlabelled"]
DISTANCES = ["EuclideanDistance", "ManhattanDistance -D", "ChebyshevDistance", "MinkowskiDistance -P 1.5"]
COLOUR = Attribute("colour", NOMINAL, tuple("abcde"))


def rows_of(kind, count, seed):
    draw = np.random.default_rng(seed)
    if kind == "smooth":
        return Dataset.from_array(draw.normal(size=(count, 5)))
    if kind == "grid":
        return Dataset.from_array(draw.integers(4, size=(count, 2)))
    if kind == "skewed":
        return Dataset.from_array(2.0 ** draw.integers(-40, 40, size=(count, 1)))
    if kind == "unlabelled":  # no label can fill this attribute, so it differs even from itself
        values = np.column_stack([draw.random(count), np.full(count, np.nan)])
        return Dataset.from_array(values, ["x", Attribute("empty", NOMINAL)])
    values = np.column_stack([draw.normal(size=count).round(1), draw.integers(5, size=count), np.ones(count)])
    return Dataset.from_array(values, ["x", COLOUR, "constant"])


def distances_of(distance, data):
    """The matrix of distances, and a small, a middling and a large radius on each of which some pairs lie."""
    distances = parse_scheme(distance, DISTANCE).fit(data).distances(data.values, data)
    return distances, np.quantile(distances, [0.02, 0.08, 0.7], method="lower").tolist()
