"""Joining the rows of several files, or of the pieces of one."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from wekaclust.data.as_read import AsRead, Cells, Originals, is_arrow, listed_cells
from wekaclust.data.cell_text import PLAIN_STYLE, cell_text
from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.formats import ARFF, CSV, PARQUET
from wekaclust.data.labels import LabelIndex
from wekaclust.data.matching import match_by_name
from wekaclust.data.original_text import texts_of
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import DataError, shown


def joined_attributes(
    by_piece: Sequence[Sequence[Attribute]], ascending: Collection[int] = ()
) -> tuple[Attribute, ...]:
    """With the labels of all the pieces in order of appearance or, in some columns, of their numbers."""
    joined = []
    for column, versions in enumerate(zip(*by_piece, strict=True)):
        kinds = sorted({each.kind for each in versions})
        if len(kinds) > 1:
            raise DataError(f"{shown(versions[0].name)} is {kinds[0]} in one file and {kinds[1]} in another.")
        labels = versions[0].labels
        if any(each.labels != labels for each in versions):
            index = LabelIndex(labels)
            for label in chain.from_iterable(each.labels for each in versions[1:]):
                index.add(label)
            labels = tuple(sorted(index.labels, key=float) if column in ascending else index.labels)
        infinite_at = next((each.infinite_at for each in versions if each.infinite_at), "")
        joined.append(versions[0]._replace(labels=labels, infinite_at=infinite_at))
    return tuple(joined)


def stacked(parts: Sequence[Dataset], ascending: Collection[int] = ()) -> Dataset:
    attributes = joined_attributes([part.attributes for part in parts], ascending)
    parts = [match_by_name(part, attributes) for part in parts]
    weights = np.concatenate([part.weights for part in parts])
    flags = np.concatenate([part.sparse_flags() for part in parts])
    if flags.any():
        whole = Dataset(
            parts[0].relation, attributes, SparseRows.stack([p.sparse_cells() for p in parts]), weights, flags
        )
    else:
        whole = Dataset(parts[0].relation, attributes, np.concatenate([part.values for part in parts]), weights)
    formats = [part.as_read.format for part in parts if part.as_read]
    return replace(whole, as_read=AsRead(formats[0], partial(_originals_of, parts))) if formats else whole


def _originals_of(parts: Sequence[Dataset]) -> Originals:
    """A column that one part has spelled out and another has not is spelled from that one's values."""
    found = [part.as_read.originals if part.as_read else Originals(ARFF, {}) for part in parts]
    names = [name for name in parts[0].names if any(name in each.columns for each in found)]
    filled = []
    for part, originals in zip(parts, found, strict=True):
        columns = {name: originals.columns.get(name) for name in names}
        for name in (name for name, cells in columns.items() if cells is None):
            column = part.names.index(name)
            values = part.select([column]).values[:, 0].tolist()
            columns[name] = [cell_text(part.attributes[column], value, PLAIN_STYLE) for value in values]
        filled.append(originals._replace(columns=columns))
    return stacked_originals(filled)


def stacked_originals(parts: Sequence[Originals]) -> Originals:
    """Of the same columns. Where the formats or a column's types differ, the cells become text."""
    first = parts[0]
    if len(parts) == 1:
        return first
    is_alike = all(each.format == first.format for each in parts)
    columns = {}
    for name in first.columns:
        cells = [each.columns[name] if is_alike else texts_of(each.columns[name], each.format) for each in parts]
        columns[name] = _joined_values(cells) if is_alike and first.format == PARQUET else _joined_cells(cells)
    return first._replace(columns=columns) if is_alike else Originals(CSV, columns)


def _joined_cells(parts: Sequence[Cells]) -> Cells:
    if not any(map(is_arrow, parts)):
        return list(chain.from_iterable(parts))
    import pyarrow as pa

    from wekaclust.data.arrow import chunks_of, from_texts

    arrays = (part if is_arrow(part) else from_texts(listed_cells(part)) for part in parts)
    return pa.chunked_array([chunk.cast(pa.string()) for each in arrays for chunk in chunks_of(each)], pa.string())


def _joined_values(parts: Sequence[Cells]) -> Cells:
    """Of Parquet columns. A wider type is taken only if it holds every value."""
    import pyarrow as pa

    try:
        tables = [pa.table([part], ["column"]) for part in parts]
        return pa.concat_tables(tables, promote_options="permissive").column(0)
    except pa.ArrowException:
        return _joined_cells([texts_of(part, PARQUET) for part in parts])
