"""The text of clustered attributes: the groups, the merges and a dendrogram."""

from collections.abc import Sequence

import numpy as np

from wekaclust.analysis.variables import COMPONENT, VariableClusters
from wekaclust.compat.numbers import positional
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.schedule import schedule

_COLUMNS = 50  # the width of the dendrogram, in characters
_INTERVALS = 5  # between the figures of its scale


def describe(result: VariableClusters) -> str:
    names = [" ".join(name.splitlines()) for name in result.names]
    tree = result.tree
    count = len(result.groups)
    labels = tree.cut(count).labels().tolist()
    label_width = len(str(count - 1))
    leaves = [f"{label:{label_width}}  {name}" for label, name in zip(labels, names, strict=True)]
    sections = [
        _settings(result),
        _groups(result, names),
        schedule(tree, names, count, 0, similarities=1 - tree.heights),
        ["Dendrogram:"],
        _dendrogram(tree, leaves),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def _settings(result: VariableClusters) -> list[str]:
    measure = "correlation" if result.is_signed else "absolute correlation"
    between = "of first principal components" if result.link == COMPONENT else f"under {result.link} linkage"
    cut = "" if result.threshold is None else f" (cut at similarity {positional(result.threshold)})"
    return [f"Similarity: {measure} {between}", f"Number of groups: {len(result.groups)}{cut}"]


def _groups(result: VariableClusters, names: Sequence[str]) -> list[str]:
    lines = ["Each attribute's correlation with its group's component; * marks the representative:"]
    width = max(map(len, names))
    for number, group in enumerate(result.groups):
        lines += ["", f"Group {number}: the component explains {group.explained:.2%} of the variance"]
        for column, correlation in zip(group.members.tolist(), group.correlations.tolist(), strict=True):
            mark = "*" if column == group.representative else " "
            lines.append(f"  {mark} {names[column]:{width}}  {correlation:9.6f}")
    return lines


def _dendrogram(tree: Dendrogram, names: Sequence[str]) -> list[str]:
    """A line for each leaf, under a scale of similarity. A merged group goes on along the line of its first leaf."""
    span = max(1.0, float(np.ceil(tree.heights.max())))
    leaves_under = [[leaf] for leaf in range(tree.leaf_count)]  # by node, from top to bottom
    columns = [0] * tree.leaf_count  # by node
    drawn = [[" "] * (_COLUMNS + 1) for _ in names]  # by leaf
    for left, right, height in zip(tree.left.tolist(), tree.right.tolist(), tree.heights.tolist(), strict=True):
        column = max(round(height / span * _COLUMNS), columns[left], columns[right])  # lines never turn back
        for leaf in leaves_under[left][1:]:
            if drawn[leaf][column] == " ":
                drawn[leaf][column] = "|"
        for child in (left, right):
            line = drawn[leaves_under[child][0]]
            line[:column] = [mark.replace(" ", "-") for mark in line[:column]]
            line[column] = "+"
        leaves_under.append(leaves_under[left] + leaves_under[right])
        columns.append(column)

    similarities = [1 - span * tick / _INTERVALS for tick in range(_INTERVALS + 1)]
    scale = "".join(f"{similarity:<{_COLUMNS // _INTERVALS}.1f}" for similarity in similarities)
    rows = [("Similarity", scale)]
    rows += [(names[leaf], "".join(drawn[leaf])) for leaf in leaves_under[-1]]
    width = max(len(name) for name, _ in rows)
    return [f"{name:{width}}  {marks}".rstrip() for name, marks in rows]
