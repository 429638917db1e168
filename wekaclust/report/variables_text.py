"""The text of clustered attributes: the groups, the merges and a dendrogram."""

from collections.abc import Sequence

import numpy as np

from wekaclust.analysis.variables import COMPONENT, VariableClusters
from wekaclust.compat.numbers import positional
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.schedule import schedule

_COLUMNS = 50
_INTERVALS = 5


def describe(result: VariableClusters) -> str:
    names, count = [" ".join(name.splitlines()) for name in result.names], len(result.groups)
    measure = "correlation" if result.is_signed else "absolute correlation"
    between = "of first principal components" if result.link == COMPONENT else f"under {result.link} linkage"
    cut = "" if result.threshold is None else f" (cut at similarity {positional(result.threshold)})"
    lines = [f"Similarity: {measure} {between}", f"Number of groups: {count}{cut}", ""]
    lines += ["Each attribute's correlation with its group's component; * marks the representative:"]
    width = max(map(len, names))
    for number, group in enumerate(result.groups):
        lines += ["", f"Group {number}: the component explains {group.explained:.2%} of the variance"]
        for column, correlation in zip(group.members.tolist(), group.correlations.tolist(), strict=True):
            lines.append(
                f"  {'*' if column == group.representative else ' '} {names[column]:{width}}  {correlation:9.6f}"
            )
    lines += ["", *schedule(result.tree, names, count, 0, similarities=1 - result.tree.heights), "", "Dendrogram:", ""]
    labels = result.tree.cut(count).labels().tolist()
    leaves = [f"{label:{len(str(count - 1))}}  {name}" for label, name in zip(labels, names, strict=True)]
    return "\n".join([*lines, *_dendrogram(result.tree, leaves), ""])


def _dendrogram(tree: Dendrogram, names: Sequence[str]) -> list[str]:
    """A line for each leaf, under a scale of similarity. A union goes on along the line of its first leaf."""
    span = max(1.0, float(np.ceil(tree.heights.max())))
    members, columns = [[leaf] for leaf in range(tree.leaf_count)], [0] * tree.leaf_count
    drawn = [[" "] * (_COLUMNS + 1) for _ in names]
    for left, right, height in zip(tree.left.tolist(), tree.right.tolist(), tree.heights.tolist(), strict=True):
        column = max(round(height / span * _COLUMNS), columns[left], columns[right])  # lines never turn back
        for leaf in members[left][1:]:
            drawn[leaf][column] = "|" if drawn[leaf][column] == " " else drawn[leaf][column]
        for child in (left, right):
            line = drawn[members[child][0]]
            line[: column + 1] = [*(mark.replace(" ", "-") for mark in line[:column]), "+"]
        members.append(members[left] + members[right])
        columns.append(column)
    width = max(len("Similarity"), *map(len, names))
    ticks = (f"{1 - span * tick / _INTERVALS:<{_COLUMNS // _INTERVALS}.1f}" for tick in range(_INTERVALS + 1))
    rows = [("Similarity", ticks), *((names[leaf], drawn[leaf]) for leaf in members[-1])]
    return [f"{name:{width}}  {''.join(marks)}".rstrip() for name, marks in rows]
