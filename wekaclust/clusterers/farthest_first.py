"""FarthestFirst."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.compat.numbers import java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, Dataset
from wekaclust.errors import shown
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.distances import EuclideanDistance
from wekaclust.geometry.space import Space
from wekaclust.progress import note_difference, track
from wekaclust.scheme.options import debug_option, option, seed_option, unchecked_option

_RANGE_THAT_WEKA_MISSES = 1e-6


@dataclass(frozen=True, kw_only=True)
class FarthestFirst(Clusterer):
    """Pick each new centre as far as possible from the earlier ones (Hochbaum and Shmoys, 1985)."""

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    seed: int = seed_option(1)
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL, DATE), REFUSES_WEIGHTS, self.unchecked)

    def fit(self, data: Dataset) -> "FarthestFirstModel":
        training = prepare(self, data)
        fills = training.fills
        filled = training.filled
        space, rows, labels = self.traverse(filled)
        scheme = replace(self, clusters=len(rows))
        return FarthestFirstModel(scheme, data.attributes, len(rows), labels, filled.values[rows], fills, space)

    def traverse(self, data: Dataset, barred: Bools | None = None) -> tuple[Space, list[int], Ints]:
        """On filled data: the space, the rows chosen (none of them `barred`), and each row's nearest."""
        lowest, highest, _ = data.extremes
        narrow = np.flatnonzero((highest > lowest) & (highest - lowest < _RANGE_THAT_WEKA_MISSES))
        if len(narrow):
            note_difference(f"{shown(data.attributes[narrow[0]].name)} counts although its range is below 1e-6.")
        # Not `fit`, whose note on zeros that Weka overlooks in sparse rows does not apply to this scheme.
        space = EuclideanDistance().space(data, lowest, highest)
        is_free = np.ones(len(data), dtype=bool) if barred is None else ~barred
        free_rows = np.flatnonzero(is_free)
        row = int(free_rows[JavaRandom(self.seed).next_below(len(free_rows))])
        rows = []
        labels = np.zeros(len(data), dtype=np.int64)
        nearest = np.full(len(data), np.inf)
        for number in track(range(min(self.clusters, len(free_rows))), self.name):
            rows.append(row)
            is_free[row] = False
            squared_distances = space.reduced_distances(data.values[[row]], data)[0]
            distances = _distance(len(data.attributes), squared_distances)
            np.putmask(labels, distances < nearest, number)
            np.minimum(nearest, distances, out=nearest)
            row = int(np.where(is_free, nearest, -1).argmax())
        return space, rows, labels


@dataclass(frozen=True, eq=False, repr=False)
class FarthestFirstModel(Model):
    centres: Floats
    fills: Fills
    space: Space

    def _score(self, data: Dataset) -> Assignment:
        rows = self.fills.apply(data)
        found = self.space.nearest(self.centres, rows)
        return Assignment(self.space.settle(found, self.centres, rows, partial(_distance, len(self.attributes))))

    def centre_values(self) -> Floats:
        return self.centres

    def parameters(self) -> dict[str, Any]:
        return {"centres": self.by_attribute(self.centres)}

    def describe(self) -> str:
        lines = ["", "FarthestFirst", "==============", "", "Cluster centroids:", ""]
        for number, centre in enumerate(self.centres.tolist()):
            values = (
                attribute.labels[int(value)] if attribute.kind == NOMINAL and value == value else java_double(value)
                for attribute, value in zip(self.attributes, centre, strict=True)
            )
            lines += [f"Cluster {number}", "\t " + " ".join(values)]
        return "\n".join(lines) + "\n\n"


def _distance(attribute_count: int, squared_distances: Floats) -> Floats:
    return np.sqrt(squared_distances / attribute_count)
