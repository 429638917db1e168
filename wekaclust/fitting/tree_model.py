"""What AGNES and DIANA share: their options, and a model that is a whole tree with a cut."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from wekaclust.compat.numbers import java_double
from wekaclust.data.dataset import Dataset
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import UNCLUSTERED, Assignment, Clusterer, Geometry, Model
from wekaclust.fitting.centre_model import note_shortfall
from wekaclust.fitting.preparation import Training
from wekaclust.geometry.nearest import nearest_rows
from wekaclust.geometry.search import NO_ROW
from wekaclust.geometry.space import Space
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.schedule import clusters_at, schedule
from wekaclust.scheme.options import option, optional_number


def height_option() -> float | None:
    return optional_number("-height", "Cut the tree at this height, in place of -N.", minimum=0)


def steps_option() -> int:
    return option("-steps", 30, "How many steps at the top of the tree are listed; 0 lists all.", minimum=0)


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(Model):
    is_divisive: ClassVar[bool]
    tree: Dendrogram  # all the merges; a split is the merge that undoes it
    training: Dataset  # filled
    space: Space
    fills: Fills

    @classmethod
    def of(cls, scheme: Clusterer, rows: Training, tree: Dendrogram, clusters: int, height: float | None) -> Self:
        """Equal rows are never parted, as a new row could reach only one of their clusters."""
        count = clusters_at(tree, height or 0)
        if height is None:
            note_shortfall(scheme.name, count := min(count, clusters), clusters)
        labels = tree.cut(count).labels()
        return cls(scheme, rows.filled.attributes, count, labels, tree, rows.filled, rows.space, rows.fills)

    @property
    def leaf_names(self) -> list[str]:
        return [str(row + 1) for row in range(self.tree.leaf_count)]

    def coefficient(self) -> float | None:
        """Kaufman and Rousseeuw's: the mean over the rows of 1 - the height where the row joins / the greatest."""
        tree = self.tree
        if not tree.heights.any():
            return None
        joining = np.concatenate([tree.heights[side < tree.leaf_count] for side in (tree.left, tree.right)])
        return float(1 - joining.mean() / tree.heights.max())

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        return Geometry(self.space, self.fills.apply(data), None)

    def parameters(self) -> dict[str, Any]:
        return {"coefficient": self.coefficient(), "merges": self.tree.merge_list()}

    def graph(self) -> str:
        return "Newick:" + self.tree.newick(self.tree.roots().tolist(), self.leaf_names)[0]

    def framed(self, settings: list[str], height: float | None, steps: int) -> str:
        """The model's text: its name, these lines, the cut and the schedule."""
        name, cut = self.scheme.name, "" if height is None else f" (cut at height {java_double(height)})"
        lines = ["", name, "=" * len(name), "", *settings, f"Number of clusters: {self.cluster_count}{cut}"]
        if (coefficient := self.coefficient()) is not None:
            lines.append(f"{'Divisive' if self.is_divisive else 'Agglomerative'} coefficient: {coefficient:.6f}")
        lines += ["", "Missing values globally replaced with mean/mode", ""]
        if len(self.tree.left):
            names = [f"row {name}" for name in self.leaf_names]
            lines += [*schedule(self.tree, names, self.cluster_count, steps, is_divisive=self.is_divisive), ""]
        return "\n".join(lines)

    def _score(self, data: Dataset) -> Assignment:
        nearest = nearest_rows(self.space, self.training, self.fills.apply(data))
        return Assignment(np.where(nearest == NO_ROW, UNCLUSTERED, self.labels[nearest]))
