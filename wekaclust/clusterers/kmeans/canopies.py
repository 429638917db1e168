"""Canopies, as k-means uses them: for starting points, and to limit which centres a row is compared with."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from wekaclust.arrays import Bools, Floats
from wekaclust.clusterers.kmeans.lloyd import Restriction
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.base import Clusterer
from wekaclust.scheme import registry

_SHARED_OPTIONS = ("clusters", "max_candidates", "pruning_period", "min_density", "t1", "t2", "seed", "debug")


@runtime_checkable  # loading a saved model checks each field against its type
class Canopies(Protocol):
    """What k-means needs of Canopy's model."""

    @property
    def cluster_count(self) -> int: ...

    @property
    def centres(self) -> Dataset: ...

    def memberships(self, data: Dataset) -> Bools: ...

    def describe_centres(self) -> str: ...

    def describe_radii(self, prefix: str = "") -> str: ...


def fit_canopies(kmeans: Clusterer, rows: Dataset) -> Canopies:
    """Run Canopy with the options that it shares with k-means."""
    options: dict[str, Any] = {name: getattr(kmeans, name) for name in _SHARED_OPTIONS}
    canopy = registry.load("weka.clusterers.Canopy")(**options)
    canopies: Canopies = canopy.fit(rows)
    return canopies


def restriction_by(canopies: Canopies, rows: Dataset) -> Restriction:
    """Let a centre compete only for the rows with which it shares a canopy."""
    memberships = canopies.memberships(rows)
    # Rows in the same canopies are of one kind. Packing each row's flags into one value makes them quick to sort.
    packed = np.ascontiguousarray(np.packbits(memberships, axis=0).T)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
    canopies_of_kind = memberships[:, examples]

    def competitors(centres: Floats) -> Bools:
        as_rows = Dataset(rows.relation, rows.attributes, centres, np.ones(len(centres)))
        return canopies.memberships(as_rows).T @ canopies_of_kind

    return Restriction(kinds, competitors)
