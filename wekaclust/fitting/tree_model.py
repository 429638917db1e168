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
    return optional_number(
        "-height",
        "Cut the tree at this height, in place of -N, so that the distances decide how many clusters there are.",
        minimum=0,
    )


def steps_option() -> int:
    return option("-steps", 30, "How many steps at the top of the tree are listed; 0 lists all.", minimum=0)


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(Model):
    is_divisive: ClassVar[bool]
    tree: Dendrogram  # all the merges; a split is the merge that undoes it
    training: Dataset  # with missing values filled in
    space: Space
    fills: Fills

    @classmethod
    def of(cls, scheme: Clusterer, training: Training, tree: Dendrogram, clusters: int, height: float | None) -> Self:
        """Cut the tree at the height or, without one, into so many clusters."""
        if height is None:
            # Equal rows are never parted, as a new row could reach only one of their clusters.
            count = min(clusters, clusters_at(tree, 0))
            note_shortfall(scheme.name, count, clusters)
        else:
            count = clusters_at(tree, height)
        labels = tree.cut(count).labels()
        filled = training.filled
        return cls(scheme, filled.attributes, count, labels, tree, filled, training.space, training.fills)

    @property
    def leaf_names(self) -> list[str]:
        return [str(row + 1) for row in range(self.tree.leaf_count)]

    def coefficient(self) -> float | None:
        """Kaufman and Rousseeuw's measure of how clear the structure is, from 0 to 1. None if all rows are equal.

        It is the mean over the rows of 1 - (the height at which the row first merges) / (the greatest height).
        """
        tree = self.tree
        if not tree.heights.any():
            return None
        of_left_rows = tree.heights[tree.left < tree.leaf_count]
        of_right_rows = tree.heights[tree.right < tree.leaf_count]
        first_heights = np.concatenate([of_left_rows, of_right_rows])
        return float(1 - first_heights.mean() / tree.heights.max())

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        return Geometry(self.space, self.fills.apply(data), None)

    def parameters(self) -> dict[str, Any]:
        return {"coefficient": self.coefficient(), "merges": self.tree.merge_list()}

    def graph(self) -> str:
        (text,) = self.tree.newick(self.tree.roots().tolist(), self.leaf_names)
        return f"Newick:{text}"

    def framed(self, settings: list[str], height: float | None, steps: int) -> str:
        """The model's text: its name, the lines of `settings`, the cut, and a schedule of so many steps."""
        title = self.scheme.name
        count_line = f"Number of clusters: {self.cluster_count}"
        if height is not None:
            count_line += f" (cut at height {java_double(height)})"
        lines = ["", title, "=" * len(title), "", *settings, count_line]
        coefficient = self.coefficient()
        if coefficient is not None:
            kind = "Divisive" if self.is_divisive else "Agglomerative"
            lines.append(f"{kind} coefficient: {coefficient:.6f}")
        lines += ["", "Missing values globally replaced with mean/mode", ""]
        if len(self.tree.left):
            names = [f"row {name}" for name in self.leaf_names]
            lines += schedule(self.tree, names, self.cluster_count, steps, is_divisive=self.is_divisive)
            lines.append("")
        return "\n".join(lines)

    def _score(self, data: Dataset) -> Assignment:
        nearest = nearest_rows(self.space, self.training, self.fills.apply(data))
        return Assignment(np.where(nearest == NO_ROW, UNCLUSTERED, self.labels[nearest]))
