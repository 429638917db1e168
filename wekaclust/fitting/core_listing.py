"""The line for each row that ends the text of DBSCAN and OPTICS."""

from collections.abc import Callable, Iterator, Sequence

from wekaclust.arrays import Ints
from wekaclust.compat.text import left
from wekaclust.data.arff.writer import row_lines
from wekaclust.data.dataset import Dataset


def listing(
    rows: Dataset, numbers: Ints, width: int, ending: str, columns_of: Callable[[Ints], Sequence[Sequence[str]]]
) -> Iterator[str]:
    """The lines of the rows with these numbers, in pieces. A row's text is padded or cut to `width`.

    `ending` is a %-template for what follows the arrow, and `columns_of` gives its texts for some of the numbers.
    """
    number_width = len(str(len(rows)))
    done = 0
    for piece in row_lines(rows.take(numbers)):
        texts = piece.decode().split("\n")[:-1]
        row_format = f"%-{width}.{width}s"
        if not piece.isascii():
            texts = [_fitted(text, width) for text in texts]
            row_format = "%s"
        listed = numbers[done : done + len(texts)]
        columns = [listed.tolist(), texts, *columns_of(listed)]
        # One formatting call for the whole piece takes half the time of one for each line.
        cells: list[object] = [None] * (len(texts) * len(columns))
        for place, column in enumerate(columns):
            cells[place :: len(columns)] = column
        line_format = f"(%{number_width}d.) {row_format}  -->  {ending}\n"
        yield (line_format * len(texts)) % tuple(cells)
        done += len(texts)


def _fitted(text: str, width: int) -> str:
    """Pad or cut text as Java does: it counts UTF-16 units, and prints half a character as a question mark."""
    kept = text.encode("utf-16-le")[: 2 * width].decode("utf-16-le", "surrogatepass")
    return left(kept.encode(errors="replace").decode(), width)
