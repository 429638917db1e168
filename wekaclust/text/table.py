"""Tables of plain text."""

from collections.abc import Collection, Sequence

from wekaclust.compat.text import left, length, right


def aligned_table(rows: Sequence[Sequence[str]], left_columns: Collection[int] = (0,)) -> list[str]:
    """A line for each row, with two spaces between columns. Columns of figures are set to the right.

    A row may be shorter than the first.
    """
    widths = [max(length(row[place]) for row in rows if place < len(row)) for place in range(len(rows[0]))]
    pads = [left if place in left_columns else right for place in range(len(widths))]
    return ["  ".join(pad(cell, width) for cell, pad, width in zip(row, pads, widths, strict=False)) for row in rows]
