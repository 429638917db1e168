"""The steps that build a whole tree: where a height cuts them, and the table that lists them."""

from collections.abc import Sequence

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.text.table import aligned_table

# If the largest figure is outside this range, all are written with an exponent.
_PLAIN_FROM = 1e-3
_PLAIN_BELOW = 1e9
_NAME_COLUMNS = (2, 3)


def clusters_at(tree: Dendrogram, height: float) -> int:
    """How many clusters are left when merging stops before the first merge above the height."""
    above = np.flatnonzero(tree.heights > height)
    merges_made = int(above[0]) if len(above) else len(tree.heights)
    return tree.leaf_count - merges_made


def schedule(
    tree: Dendrogram,
    names: Sequence[str],
    cut: int,
    most: int,
    is_divisive: bool = False,
    similarities: Floats | None = None,
) -> list[str]:
    """Lines that list the `most` steps nearest the root, or with 0 all, and mark where `cut` clusters exist.

    A divisive tree's steps are splits, counted from the root. `similarities` are shown in place of the heights.
    """
    leaf_count = tree.leaf_count
    merge_count = len(tree.left)
    sizes = tree.sizes()
    values = tree.heights if similarities is None else similarities
    value_format = _value_format(values)

    def step_of(merge: int) -> int:
        return merge_count - merge if is_divisive else merge + 1

    def name_of(node: int) -> str:
        if node < leaf_count:
            return names[node]
        return f"step {step_of(node - leaf_count)} ({sizes[node]})"

    def clusters_after(merge: int) -> int:
        return leaf_count - merge if is_divisive else leaf_count - merge - 1

    lowest_listed = max(0, merge_count - most) if most else 0
    listed = sorted(range(lowest_listed, merge_count), key=step_of)
    verb = "Splits into" if is_divisive else "Joins"
    value_heading = "Height" if similarities is None else "Similarity"
    rows = [["Step", "Clusters", verb, "and", "Size", value_heading]]
    for merge in listed:
        left = name_of(tree.left.item(merge))
        right = name_of(tree.right.item(merge))
        size = sizes[leaf_count + merge]
        value = format(values[merge], value_format)
        rows.append([str(step_of(merge)), str(clusters_after(merge)), left, right, str(size), value])
    header, *lines = aligned_table(rows, left_columns=_NAME_COLUMNS)

    lines_before_cut = cut - 1 if is_divisive else leaf_count - cut - lowest_listed
    if 0 < lines_before_cut < len(lines):
        lines.insert(lines_before_cut, " cut ".center(len(header), "-"))
    return [_title(len(listed), merge_count, is_divisive), "", header, *lines]


def _value_format(values: Floats) -> str:
    largest = np.abs(values).max()
    if largest == 0 or _PLAIN_FROM <= largest < _PLAIN_BELOW:
        return ".6f"
    return ".6e"


def _title(listed_count: int, step_count: int, is_divisive: bool) -> str:
    steps = "Splits" if is_divisive else "Merges"
    if listed_count == step_count:
        return f"{steps}:"
    end = "first" if is_divisive else "last"
    return f"{steps}, the {end} {listed_count} of {step_count} (-steps 0 lists all):"
