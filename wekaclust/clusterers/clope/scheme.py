"""The CLOPE scheme and its model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.clusterers.clope.items import Vocabulary, confused_in_weka, item_count, itemise
from wekaclust.clusterers.clope.passes import Histograms, best_clusters, cluster
from wekaclust.data.dataset import NUMBER_KINDS, Dataset
from wekaclust.errors import shown
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.checks import IGNORES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.progress import note, note_difference
from wekaclust.scheme.options import debug_option, option, unchecked_option


@dataclass(frozen=True, kw_only=True)
class CLOPE(Clusterer):
    """Group rows that share many labels, or sparse rows that share many attributes (Yang, Guan and You, 2002)."""

    repulsion: float = option(
        "-R",
        2.6,
        "Repulsion: how alike the rows of a cluster must be. Raise it for more and tighter clusters.",
        minimum=0,
    )
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def needs(self) -> Needs:
        return Needs(None, IGNORES_WEIGHTS, filling=False)

    def fit(self, data: Dataset) -> "CLOPEModel":
        prepare(self, data)
        baskets, vocabulary = itemise(data)
        _note_items(data, vocabulary)
        histograms, labels = cluster(baskets, item_count(vocabulary), self.repulsion)
        return CLOPEModel(self, data.attributes, len(histograms.sizes), labels, vocabulary, histograms, self.repulsion)


@dataclass(frozen=True, eq=False, repr=False)
class CLOPEModel(Model):
    """As in Weka, a cluster that the second pass emptied keeps its number."""

    vocabulary: tuple[tuple[str, ...], ...]
    histograms: Histograms
    repulsion: float

    def _score(self, data: Dataset) -> Assignment:
        note_difference("a test row joins the cluster of best profit, not that of the training row in its position.")
        baskets, _ = itemise(data, self.vocabulary)
        return Assignment(best_clusters(self.histograms, baskets, self.repulsion))

    def parameters(self) -> dict[str, Any]:
        histograms = self.histograms
        return {"sizes": histograms.sizes, "item_occurrences": histograms.areas, "distinct_items": histograms.widths}

    def describe(self) -> str:
        return f"CLOPE clustering results\n{'=' * 88}\n\nClustered instances: {len(self.labels)}\n\n"


def _note_items(data: Dataset, vocabulary: Vocabulary) -> None:
    """Say where the items are not what a user would take them to be."""
    many_valued = [column for column in data.columns_of(*NUMBER_KINDS) if len(vocabulary[column]) > 2]
    if many_valued:
        name = shown(data.names[many_valued[0]])
        note(f"CLOPE takes each number of {name} as a label, as in Weka. Discretize it first.")
    is_sparse = data.sparse_flags()
    if is_sparse.any():
        entries = data.take(np.flatnonzero(is_sparse)).sparse_cells().entries
        if ((entries != 0) & (entries != 1)).any():
            note("CLOPE looks only at which attributes a sparse row has, not at their values, as in Weka.")
    if pair := confused_in_weka(vocabulary):
        first, second = (shown(data.names[column]) for column in pair)
        note_difference(f"the values of {first} and {second} are different items, where Weka confuses some.")
