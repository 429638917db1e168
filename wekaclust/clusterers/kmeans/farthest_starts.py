"""Starting points for k-means from FarthestFirst."""

from typing import Protocol

from wekaclust.arrays import Bools, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.scheme import registry


class _Traversal(Protocol):
    """What k-means needs of FarthestFirst."""

    def traverse(self, data: Dataset, barred: Bools | None = None) -> tuple[Space, list[int], Ints]: ...


def farthest_starts(filled: Dataset, count: int) -> Dataset:
    """Up to `count` rows of a weight above 0. FarthestFirst keeps its default seed, as in Weka."""
    traversal: _Traversal = registry.load("weka.clusterers.FarthestFirst")(clusters=count)
    _, chosen, _ = traversal.traverse(filled, barred=filled.weights == 0)
    return filled.take(chosen)
