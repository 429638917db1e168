"""A model's tree: merges as a dendrogram, or Cobweb's concepts."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from wekaclust.clusterers.cobweb.concept_tree import ConceptTree
from wekaclust.clusterers.hierarchical import HierarchicalModel
from wekaclust.data.dataset import STRING
from wekaclust.errors import DataError, OptionError
from wekaclust.evaluation.modes import Run
from wekaclust.report.plots.columns import Table, counted, names_rows
from wekaclust.report.plots.dendrogram import USUAL_LEAVES, draw_dendrogram
from wekaclust.report.plots.kinds import Choices, held_tree
from wekaclust.report.plots.palette import COLOURS
from wekaclust.report.plots.parts import add_remark, left_out

_DEEPEST = 12


def draw_tree(figure: Figure, table: Table, choices: Choices) -> None:
    """That of the full training set, in every test mode."""
    assert table.run
    found, most = held_tree(table.run.model), choices.leaves or USUAL_LEAVES
    assert found
    model, tree = found
    figure.suptitle(table.title)
    if isinstance(tree, ConceptTree):
        if choices.label is not None:
            raise OptionError(f"--label names rows, and the leaves of {model.scheme.name} are concepts. Drop it.")
        return _draw_concepts(figure, tree, most)
    names = _leaf_names(table.run, choices.label, tree.leaf_count, table.allowed)
    cut = len(np.unique(model.labels))
    if isinstance(model, HierarchicalModel) and (cut := len(tree.roots())) > 1:  # it stopped merging there
        tree = replace(model.scheme, clusters=1).grow(model.space, model.training, any_shape=False)
    return draw_dendrogram(figure, tree, names, cut, most)


def _leaf_names(run: Run, wanted: str | None, count: int, allowed: frozenset[str] | None) -> list[str]:
    """By the attribute asked for, or one that names the rows, or else by number and class."""
    data, numbers = run.data, [str(row + 1) for row in range(count)]
    if len(data) != count:
        if wanted is not None:
            raise DataError("--label cannot name the leaves, because the filter changes the number of rows.")
        return numbers
    table = Table(data, [])
    naming = [place for place, each in enumerate(data.attributes) if each.kind == STRING or names_rows(data, place)]
    naming = [place for place in naming if allowed is None or data.names[place] in allowed]
    if wanted is not None or naming:
        column = table.attribute(naming[0]) if wanted is None else table.find(wanted, "--label")
        return list(map(column.text, column.values.tolist()))
    if run.mode.class_column is None:
        return numbers
    classes = table.attribute(run.mode.class_column)
    return [f"{number} ({classes.text(value)})" for value, number in zip(classes.values.tolist(), numbers, strict=True)]


def _draw_concepts(figure: Figure, tree: ConceptTree, most: int) -> None:
    """The largest nodes, from left to right. No child is larger than its parent, so they hang together."""
    parents, sizes, children = tree.parents.tolist(), tree.sizes.tolist(), tree.children()
    depths, ends = {0: 0}, {0}
    for node in (1 + np.argsort(-tree.sizes[1:], kind="stable")).tolist():
        parent = parents[node]
        if depths.get(parent, _DEEPEST) < _DEEPEST and (len(ends) < most or parent in ends):
            depths[node] = depths[parent] + 1
            ends ^= {node, parent} if parent in ends else {node}
    places = {node: float(place) for place, node in enumerate(sorted(ends))}
    levels, axes = max(depths.values()) + 1, figure.subplots()
    figure.set_size_inches(max(7, 1.45 * levels), max(2.5, 1 + 0.26 * len(ends)))
    for node in sorted(depths, reverse=True):
        drawn, x = [child for child in children[node] if child in depths], depths[node]
        y = places[node] = (places[drawn[0]] + places[drawn[-1]]) / 2 if drawn else places[node]
        for child in drawn:
            axes.plot([x, x + 0.5, x + 0.5, x + 1], [y, y, places[child], places[child]], color="#888888", linewidth=1)
        text = f"{'node' if children[node] else 'leaf'} {node} ({sizes[node]:,}){' +' * (drawn != children[node])}"
        box = {"boxstyle": "round", "facecolor": "white" if children[node] else "#dcebf9", "edgecolor": COLOURS[0]}
        axes.text(x, y, text, ha="center", va="center", fontsize=7.5, bbox=box)
    axes.set(xlim=(-0.5, levels - 0.5), ylim=(len(ends) - 0.4, -0.6))
    axes.set_axis_off()
    hidden = left_out(len(depths), len(parents), "nodes; + marks those with more children")
    add_remark(figure, f"In brackets: how many of the {counted(sizes[0])} a node holds.", hidden)
