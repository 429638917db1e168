"""The dendrogram of a tree of merges."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from wekaclust.arrays import Floats
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.report.plots.columns import counted, label_text
from wekaclust.report.plots.palette import INK, colour_of
from wekaclust.report.plots.parts import DASHED, add_badge, add_remark

USUAL_LEAVES = 50


def draw_dendrogram(
    figure: Figure,
    tree: Dendrogram,
    names: Sequence[str],
    cut: int = 1,
    most_leaves: int = USUAL_LEAVES,
    noun: str = "row",
) -> None:
    """`tree` is complete, and `cut` is a number of clusters. Of a large tree, only the last merges are drawn."""
    count, heights = tree.leaf_count, _node_heights(tree)
    first_drawn = count + max(0, count - most_leaves)  # the nodes before it are leaves, or stand as leaves
    first_uncut = count + max(0, count - cut)
    children = list(zip(tree.left.tolist(), tree.right.tolist(), strict=True))
    sizes, lowest = tree.sizes(), tree.lowest_rows()
    clusters = tree.cut(cut).labels()[lowest]
    clusters[first_uncut:] = -1

    ends, pending = [], [len(sizes) - 1]
    while pending:
        if (node := pending.pop()) < first_drawn:
            ends.append(node)
        else:
            pending += children[node - count][::-1]
    places = {node: float(place) for place, node in enumerate(ends)}
    level = _cut_level(heights[count:first_uncut], heights[first_uncut:])

    figure.set_figheight(max(3.5, 1.3 + 0.15 * len(ends)))
    axes, lines, colours = figure.subplots(), [], []
    for node in range(first_drawn, len(sizes)):
        pair = children[node - count]
        places[node] = (places[pair[0]] + places[pair[1]]) / 2
        for child in pair:
            y = places[child]
            lines += [[(heights[child], y), (heights[node], y)], [(heights[node], y), (heights[node], places[node])]]
            colours += [colour_of(clusters[child]), colour_of(clusters[node])]
            if child < first_uncut <= node:
                add_badge(axes, (heights[child] + heights[node]) / 2 if level is None else level, y, clusters[child])
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=1.2, capstyle="projecting"))
    folded = [node for node in ends if node >= count]
    for node in folded:
        corners = [places[node] - 0.4, places[node], places[node] + 0.4]
        axes.fill([0, heights[node], 0], corners, color=colour_of(clusters[node]), alpha=0.5, linewidth=0.5)
    if level is not None:
        axes.axvline(level, **DASHED)

    texts = [label_text(names[lowest[node]]) + f" and {sizes[node] - 1:,} more" * (node >= count) for node in ends]
    axes.set_yticks(range(len(ends)), texts, fontsize=8, color=INK)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set(xlim=(heights.min(), 1.04 * heights.max() or 1), ylim=(len(ends) - 0.3, -0.7), xlabel="Height of merge")
    axes.grid(axis="x")
    add_remark(
        figure,
        f"The dashed line cuts the tree into {cut:,} clusters." * (level is not None),
        f"The {cut:,} clusters are cut by order of merging, not at one height." * (cut > 1 and level is None),
        f"A wedge stands for several of the {counted(count, noun)}." * bool(folded),
    )


def _node_heights(tree: Dendrogram) -> Floats:
    heights = np.concatenate([np.zeros(tree.leaf_count), tree.heights])
    if not np.array_equal(tree.heights, tree.right_heights):  # neighbour joining gives the branches' lengths
        for merge, (left, right) in enumerate(zip(tree.left, tree.right, strict=True)):
            reach = max(heights[left] + tree.heights[merge], heights[right] + tree.right_heights[merge])
            heights[tree.leaf_count + merge] = reach
    return heights


def _cut_level(below: Floats, above: Floats) -> float | None:
    """A height between the merges that are kept and those that are not, if there is one."""
    if not len(above) or below.max(initial=0) > above.min():
        return None
    return float(below.max(initial=0) + above.min()) / 2
