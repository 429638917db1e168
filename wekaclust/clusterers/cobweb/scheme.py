"""The Cobweb scheme and its model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.clusterers.cobweb.concept_tree import ConceptTree
from wekaclust.clusterers.cobweb.growth import grow
from wekaclust.clusterers.cobweb.text import dot_graph, outline
from wekaclust.clusterers.cobweb.utility import TallyLayout, WeightedRows
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, Dataset
from wekaclust.data.finite import refuse_infinite, refuse_large
from wekaclust.data.matching import match_by_name
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.checks import REFUSES_WEIGHTS, USES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.progress import note, note_difference
from wekaclust.scheme.options import debug_option, option, unchecked_option

_DEFAULT_SEED = 42


@dataclass(frozen=True, kw_only=True)
class Cobweb(Clusterer):
    """Grow a tree of concepts row by row, by category utility (Fisher, 1987; Gennari, Langley and Fisher, 1989)."""

    acuity: float = option(
        "-A",
        1.0,
        "Acuity: the least standard deviation, in each attribute's own units. Lower it to tell closer values apart.",
        above=0,
    )
    cutoff: float = option(
        "-C",
        0.0028209479177387815,
        "Cutoff: the least category utility for which a node keeps its children. Raise it for a smaller tree.",
    )
    save_data: bool = option("-save-data", False, "Put each node's rows into the graph that -g writes.")
    seed: int = option("-S", _DEFAULT_SEED, "Random seed for the order of the rows. A negative one keeps their order.")
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL, DATE), REFUSES_WEIGHTS, self.unchecked, filling=False, squares=True)

    def fit(self, data: Dataset) -> "CobwebModel":
        order = np.arange(len(data)) if self.seed < 0 else JavaRandom(self.seed).permutation(len(data))
        return self._fit(data, order, USES_WEIGHTS if self.unchecked else REFUSES_WEIGHTS)

    def fit_incrementally(self, data: Dataset) -> "CobwebModel":
        if self.seed >= 0 and self.seed != _DEFAULT_SEED:
            note("Cobweb takes the rows in file order, as in Weka. -S counts only with -force-batch-training.")
        return self._fit(data, np.arange(len(data)), USES_WEIGHTS)

    def _fit(self, data: Dataset, order: Ints, weight_treatment: str) -> "CobwebModel":
        prepare(self, data, self.needs()._replace(weights=weight_treatment))
        if data.columns_of(NOMINAL) and (data.weights % 1).any():
            note("Cobweb counts labels in whole numbers, as in Weka, so fractions of weights are lost.")
        layout = TallyLayout.of(data.attributes, self.acuity)
        grown = grow(layout, WeightedRows(data.values, data.weights), order, self.cutoff)
        nodes, parents = grown.tree.preorder()
        child_counts = np.bincount(parents[1:])
        if (child_counts == 1).any():
            note_difference("a node has a single child, after which Weka numbers no more nodes. Raise -C to avoid it.")
        tree = ConceptTree(parents, grown.tree.sizes[nodes], grown.tree.tallies[nodes])
        return CobwebModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=len(nodes),
            labels=tree.assign(layout, data),
            layout=layout,
            tree=tree,
            merges=grown.merges,
            splits=grown.splits,
            saved=data if self.save_data else None,
            members=grown.tree.rows_of(nodes) if self.save_data else np.zeros(0, dtype=np.int64),
        )


@dataclass(frozen=True, eq=False, repr=False)
class CobwebModel(Model):
    """Every node is a cluster. `labels` says where the rows stop in the finished tree, not where they were put."""

    layout: TallyLayout
    tree: ConceptTree
    merges: int
    splits: int
    saved: Dataset | None  # with -save-data, the training rows
    members: Ints  # and which of them each node holds, node after node

    def check(self) -> None:
        """Raise ValueError if the arrays disagree, as those of a damaged file may. The kernel checks no bounds."""
        parents = self.tree.parents
        if self.tree.tallies.shape != (len(parents), self.layout.width):
            raise ValueError("its nodes do not fit its attributes")
        # In pre-order, every node but the root comes after its parent.
        follows_parent = (parents >= 0) & (parents < np.arange(len(parents)))
        if not follows_parent[1:].all():
            raise ValueError("its nodes make no tree")

    def _score(self, data: Dataset) -> Assignment:
        return self._score_last(data)

    def score_after_training(self, training: Dataset, data: Dataset) -> Assignment:
        return self._score_last(training, match_by_name(data, self.attributes))

    def _score_last(self, *data_sets: Dataset) -> Assignment:
        """Score the last set of rows, after the others have gone down the tree."""
        refuse_infinite(data_sets[-1])
        refuse_large(self.scheme.name, data_sets[-1], squared=True)
        return Assignment(self.tree.assign(self.layout, *data_sets))

    def parameters(self) -> dict[str, Any]:
        return {"merges": self.merges, "splits": self.splits, "parents": self.tree.parents, "sizes": self.tree.sizes}

    def graph(self) -> str:
        return dot_graph(self.tree, self.saved, self.members)

    def describe(self) -> str:
        return (
            f"Number of merges: {self.merges}\n"
            f"Number of splits: {self.splits}\n"
            f"Number of clusters: {self.cluster_count}\n"
            f"{outline(self.tree)}\n\n"
        )
