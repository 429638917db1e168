"""The dendrogram of a tree of merges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from wekaclust.arrays import Floats, Ints
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.report.plots.columns import label_text
from wekaclust.report.plots.palette import INK, colour_of
from wekaclust.report.plots.parts import DASHED, add_badge, add_remark
from wekaclust.report.wording import counted

USUAL_LEAVES = 50


class _Layout(NamedTuple):
    """Where the nodes are drawn. They are numbered as in `Dendrogram`: the leaves, and then the merges in order."""

    merges: dict[int, tuple[int, int]]  # each merge that is drawn, and its two children
    tips: list[int]  # from top to bottom: leaves, and subtrees that are folded into one
    x: Floats  # each node's height
    y: dict[int, float]


def draw_dendrogram(
    figure: Figure,
    tree: Dendrogram,
    names: Sequence[str],
    cut: int = 1,
    most_leaves: int = USUAL_LEAVES,
    noun: str = "row",
) -> None:
    """`tree` is complete, and `cut` is a number of clusters. Of a large tree, only the last merges are drawn."""
    count = tree.leaf_count
    layout = _lay_out(tree, most_leaves)
    heights = layout.x
    sizes = tree.sizes()
    lowest_rows = tree.lowest_rows()
    first_above_cut = count + max(0, count - cut)
    clusters = tree.cut(cut).labels()[lowest_rows]
    clusters[first_above_cut:] = -1
    level = _cut_level(heights[count:first_above_cut], heights[first_above_cut:])

    figure.set_figheight(max(3.5, 1.3 + 0.15 * len(layout.tips)))
    axes = figure.subplots()
    _number_clusters(axes, layout, clusters, first_above_cut, level)
    _draw_branches(axes, layout, clusters)
    folded = [node for node in layout.tips if node >= count]
    for node in folded:
        y = layout.y[node]
        colour = colour_of(clusters[node])
        axes.fill([0, heights[node], 0], [y - 0.4, y, y + 0.4], color=colour, alpha=0.5, linewidth=0.5)
    if level is not None:
        axes.axvline(level, **DASHED)

    texts = [_tip_text(names[lowest_rows[node]], sizes[node]) for node in layout.tips]
    axes.set_yticks(range(len(texts)), texts, fontsize=8, color=INK)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set(xlim=(heights.min(), 1.04 * heights.max() or 1), ylim=(len(texts) - 0.3, -0.7), xlabel="Height of merge")
    axes.grid(axis="x")

    remarks = []
    if level is not None:
        remarks.append(f"The dashed line cuts the tree into {cut:,} clusters.")
    elif cut > 1:
        remarks.append(f"The {cut:,} clusters are cut by order of merging, not at one height.")
    if folded:
        remarks.append(f"A wedge stands for several of the {counted(count, noun)}.")
    add_remark(figure, *remarks)


def _lay_out(tree: Dendrogram, most_leaves: int) -> _Layout:
    count = tree.leaf_count
    merges = {
        count + merge: (tree.left.item(merge), tree.right.item(merge))
        for merge in range(max(0, count - most_leaves), len(tree.left))
    }
    root = count + len(tree.left) - 1
    tips = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node in merges:
            pending += reversed(merges[node])
        else:
            tips.append(node)
    y = {node: float(place) for place, node in enumerate(tips)}
    for node, (left, right) in merges.items():
        y[node] = (y[left] + y[right]) / 2
    return _Layout(merges, tips, _node_heights(tree), y)


def _number_clusters(axes: Axes, layout: _Layout, clusters: Ints, first_above_cut: int, level: float | None) -> None:
    """A badge on each branch that is cut: at the cut's level or, if it has none, halfway along."""
    for node, children in layout.merges.items():
        for child in children:
            if child < first_above_cut <= node:
                x = (layout.x[child] + layout.x[node]) / 2 if level is None else level
                add_badge(axes, x, layout.y[child], clusters[child])


def _draw_branches(axes: Axes, layout: _Layout, clusters: Ints) -> None:
    lines = []
    colours = []
    for node, children in layout.merges.items():
        for child in children:
            start = (layout.x[child], layout.y[child])
            corner = (layout.x[node], layout.y[child])
            end = (layout.x[node], layout.y[node])
            lines += [[start, corner], [corner, end]]
            colours += [colour_of(clusters[child]), colour_of(clusters[node])]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=1.2, capstyle="projecting"))


def _tip_text(name: str, size: int) -> str:
    text = label_text(name)
    return f"{text} and {size - 1:,} more" if size > 1 else text


def _node_heights(tree: Dendrogram) -> Floats:
    heights = np.concatenate([np.zeros(tree.leaf_count), tree.heights])
    if not np.array_equal(tree.heights, tree.right_heights):  # neighbour joining gives the branches' lengths
        for merge, (left, right) in enumerate(zip(tree.left, tree.right, strict=True)):
            by_left = heights[left] + tree.heights[merge]
            by_right = heights[right] + tree.right_heights[merge]
            heights[tree.leaf_count + merge] = max(by_left, by_right)
    return heights


def _cut_level(below: Floats, above: Floats) -> float | None:
    """A height between the merges that are kept and those that are not, if there is one."""
    if not len(above) or below.max(initial=0) > above.min():
        return None
    return float(below.max(initial=0) + above.min()) / 2
