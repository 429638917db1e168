"""A model's tree: merges as a dendrogram, or Cobweb's concepts."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from wekaclust.clusterers.cobweb.concept_tree import ConceptTree
from wekaclust.clusterers.hierarchical import HierarchicalModel
from wekaclust.data.dataset import STRING
from wekaclust.errors import DataError, OptionError
from wekaclust.evaluation.modes import Run
from wekaclust.report.plots.columns import Column, PlotTable, is_identifier
from wekaclust.report.plots.concepts import draw_concepts
from wekaclust.report.plots.dendrogram import USUAL_LEAVES, draw_dendrogram
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.structures import held_tree


def draw_tree(figure: Figure, table: PlotTable, choices: Choices) -> None:
    """The tree is that of the full training set, in every test mode."""
    assert table.run
    found = held_tree(table.run.model)
    assert found
    model, tree = found
    most_leaves = choices.leaves or USUAL_LEAVES
    figure.suptitle(table.title)
    if isinstance(tree, ConceptTree):
        if choices.label is not None:
            raise OptionError(f"--label names rows, and the leaves of {model.scheme.name} are concepts. Drop it.")
        draw_concepts(figure, tree, most_leaves)
        return
    names = _leaf_names(table.run, choices.label, tree.leaf_count, table.allowed)
    if isinstance(model, HierarchicalModel):
        cut = len(tree.roots())
        if cut > 1:  # it stopped merging at its clusters, and the plot shows the merges above them too
            tree = replace(model.scheme, clusters=1).grow(model.space, model.training, any_shape=False)
    else:
        cut = len(np.unique(model.labels))
    draw_dendrogram(figure, tree, names, cut, most_leaves)


def _leaf_names(run: Run, wanted: str | None, count: int, allowed: frozenset[str] | None) -> list[str]:
    """Each row's value of the attribute asked for, or of an identifier, or else its number and class."""
    numbers = [str(row + 1) for row in range(count)]
    if len(run.data) != count:
        if wanted is not None:
            raise DataError("--label cannot name the leaves, because the filter changes the number of rows.")
        return numbers
    table = PlotTable(run.data, [])
    if wanted is not None:
        return _texts(table.find(wanted, "--label"))
    for place, attribute in enumerate(run.data.attributes):
        is_allowed = allowed is None or attribute.name in allowed
        if is_allowed and (attribute.kind == STRING or is_identifier(run.data, place)):
            return _texts(table.attribute(place))
    if run.mode.class_column is None:
        return numbers
    classes = _texts(table.attribute(run.mode.class_column))
    return [f"{number} ({label})" for number, label in zip(numbers, classes, strict=True)]


def _texts(column: Column) -> list[str]:
    return [column.text(value) for value in column.values.tolist()]
