"""A whole tree's steps: where a height cuts them, and their table."""

from collections.abc import Sequence

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.linkage.dendrogram import Dendrogram

_PLAIN_FROM, _PLAIN_BELOW = 1e-3, 1e9


def clusters_at(tree: Dendrogram, height: float) -> int:
    """How many are left when merging stops before the first merge above the height."""
    return tree.leaf_count - int(np.append(tree.heights > height, True).argmax())


def schedule(
    tree: Dendrogram,
    names: Sequence[str],
    cut: int,
    most: int,
    is_divisive: bool = False,
    similarities: Floats | None = None,
) -> list[str]:
    """The `most` steps nearest the root, or with 0 all, and a mark at the cut. `similarities` replace the heights."""
    count, total = tree.leaf_count, len(tree.left)
    children, sizes = list(zip(tree.left.tolist(), tree.right.tolist(), strict=True)), tree.sizes()

    def step(merge: int) -> int:
        return total - merge if is_divisive else merge + 1

    def part(node: int) -> str:
        return names[node] if node < count else f"step {step(node - count)} ({sizes[node]})"

    heading, values = ("Height", tree.heights) if similarities is None else ("Similarity", similarities)
    largest = np.abs(values).max()
    form = ".6f" if not largest or _PLAIN_FROM <= largest < _PLAIN_BELOW else ".6e"
    rows = [["Step", "Clusters", "Splits into" if is_divisive else "Joins", "and", "Size", heading]]
    listed = sorted(range(max(0, total - (most or total)), total), key=step)
    for merge in listed:
        after, size = count - merge - (not is_divisive), sizes[count + merge]
        rows.append([str(step(merge)), str(after), *map(part, children[merge]), str(size), f"{values[merge]:{form}}"])
    header, *lines = _aligned(rows, text_columns=(2, 3))
    if 0 < (before_cut := cut - 1 if is_divisive else count - cut - listed[0]) < len(lines):
        lines.insert(before_cut, " cut ".center(len(header), "-"))
    title = "Splits" if is_divisive else "Merges"
    if len(listed) < total:
        title += f", the {'first' if is_divisive else 'last'} {len(listed)} of {total} (-steps 0 lists all)"
    return [f"{title}:", "", header, *lines]


def _aligned(rows: list[list[str]], text_columns: Sequence[int]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = ["<" if place in text_columns else ">" for place in range(len(widths))]
    pattern = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    return [pattern.format(*row) for row in rows]
