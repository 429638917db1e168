"""The things that a tree is built over: rows under a distance, or anything else with a matrix of distances."""

from typing import Protocol

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.linkage.pair_table import PairTable


class Leaves(Protocol):
    """All that a link may know if it is to work from pairs alone."""

    weights: Floats

    def table(self) -> PairTable:
        """A new table of the distances between all the leaves."""
        ...

    def between(self, leaves: Ints, others: Ints) -> Floats:
        """A new matrix of distances, leaves x others."""
        ...


class RowLeaves:
    def __init__(self, space: Space, data: Dataset) -> None:
        self.space = space
        self.data = data
        self.weights = data.weights

    def table(self) -> PairTable:
        return PairTable.of_distances(self.space, self.data)

    def between(self, leaves: Ints, others: Ints) -> Floats:
        return self.space.distances(self.data.values[leaves], self.data, others)


class MatrixLeaves:
    def __init__(self, distances: Floats) -> None:
        self.weights: Floats = np.ones(len(distances))
        self._distances = distances

    def table(self) -> PairTable:
        return PairTable.of_matrix(self._distances)

    def between(self, leaves: Ints, others: Ints) -> Floats:
        return self._distances[np.ix_(leaves, others)]
