"""Cobweb's tree of concepts."""

import numpy as np
from matplotlib.figure import Figure

from wekaclust.clusterers.cobweb.concept_tree import ConceptTree
from wekaclust.report.plots.palette import COLOURS
from wekaclust.report.plots.parts import add_remark, left_out
from wekaclust.report.wording import counted

_DEEPEST = 12


def draw_concepts(figure: Figure, tree: ConceptTree, most_tips: int) -> None:
    """Draw the largest nodes, with the root on the left."""
    sizes = tree.sizes.tolist()
    children = tree.children()
    depths, tips = _largest_nodes(tree, most_tips)
    levels = max(depths.values()) + 1
    places = {node: float(place) for place, node in enumerate(sorted(tips))}

    axes = figure.subplots()
    figure.set_size_inches(max(7, 1.45 * levels), max(2.5, 1 + 0.26 * len(tips)))
    for node in sorted(depths, reverse=True):  # children first, as a parent stands midway between them
        drawn = [child for child in children[node] if child in depths]
        if drawn:
            places[node] = (places[drawn[0]] + places[drawn[-1]]) / 2
        x = depths[node]
        y = places[node]
        for child in drawn:
            axes.plot([x, x + 0.5, x + 0.5, x + 1], [y, y, places[child], places[child]], color="#888888", linewidth=1)
        is_leaf = not children[node]
        text = f"{'leaf' if is_leaf else 'node'} {node} ({sizes[node]:,})"
        if drawn != children[node]:
            text += " +"
        box = {"boxstyle": "round", "facecolor": "#dcebf9" if is_leaf else "white", "edgecolor": COLOURS[0]}
        axes.text(x, y, text, ha="center", va="center", fontsize=7.5, bbox=box)
    axes.set(xlim=(-0.5, levels - 0.5), ylim=(len(tips) - 0.4, -0.6))
    axes.set_axis_off()
    hidden = left_out(len(depths), len(sizes), "nodes; + marks those with more children")
    add_remark(figure, f"In brackets: how many of the {counted(sizes[0])} a node holds.", hidden)


def _largest_nodes(tree: ConceptTree, most_tips: int) -> tuple[dict[int, int], set[int]]:
    """The depth of each node to draw, and the tips: those of them with no child drawn.

    No child is larger than its parent, so taking the nodes by size reaches a parent before its children.
    """
    parents = tree.parents.tolist()
    depths = {0: 0}
    tips = {0}
    by_size = 1 + np.argsort(-tree.sizes[1:], kind="stable")
    for node in by_size.tolist():
        parent = parents[node]
        if parent not in depths or depths[parent] >= _DEEPEST:
            continue
        if parent in tips or len(tips) < most_tips:  # a first child takes over its parent's line
            depths[node] = depths[parent] + 1
            tips.discard(parent)
            tips.add(node)
    return depths, tips
