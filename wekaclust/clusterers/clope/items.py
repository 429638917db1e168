"""Rows as CLOPE sees them: sets of items.

A dense row has an item for each value present, and values that ARFF prints alike are one item. A sparse row has an item
for each attribute that it stores, whatever the value. Those items come first, numbered as the attributes are.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.arff.writer import ARFF_STYLE
from wekaclust.data.cell_text import cell_text
from wekaclust.data.dataset import NUMBER_KINDS, Attribute, Dataset

Vocabulary = tuple[tuple[str, ...], ...]  # for each attribute, the texts of its values in dense rows
_MISSING = -1


class Baskets(NamedTuple):
    """Row i has `items[starts[i]:starts[i + 1]]`."""

    starts: Ints
    items: Ints


def item_count(vocabulary: Vocabulary) -> int:
    """The last item stands for every value that training never saw."""
    return len(vocabulary) + sum(map(len, vocabulary)) + 1


def itemise(data: Dataset, known: Vocabulary | None = None) -> tuple[Baskets, Vocabulary]:
    """Without a vocabulary, one is learnt."""
    is_sparse = data.sparse_flags()
    dense = data.take(np.flatnonzero(~is_sparse)) if is_sparse.any() else data
    table, vocabulary = _dense_items(dense, known)
    is_present = table != _MISSING
    lengths = np.zeros(len(data), dtype=np.int64)
    lengths[~is_sparse], items = is_present.sum(axis=1), table[is_present]
    if is_sparse.any():
        cells = data.take(np.flatnonzero(is_sparse)).sparse_cells()
        is_stored = cells.entries != 0
        lengths[is_sparse] = np.bincount(cells.row_of_entries()[is_stored], minlength=cells.height)
        is_of_sparse_row, dense_items = np.repeat(is_sparse, lengths), items
        items = np.empty(len(is_of_sparse_row), dtype=np.int64)
        items[is_of_sparse_row], items[~is_of_sparse_row] = cells.columns[is_stored], dense_items
    return Baskets(np.concatenate([[0], lengths.cumsum()]), items), vocabulary


def confused_in_weka(vocabulary: Vocabulary) -> Iterator[tuple[int, int]]:
    """Pairs of attributes with an item in common for Weka, which joins position and value: 1 and 10, 11 and 0."""
    owners: dict[str, int] = {}
    for column, texts in enumerate(vocabulary):
        for text in texts:
            if (owner := owners.setdefault(f"{column}{text}", column)) != column:
                yield owner, column


def _dense_items(data: Dataset, known: Vocabulary | None) -> tuple[Ints, Vocabulary]:
    width = len(data.attributes)
    table = np.empty((width, len(data)), dtype=np.int64)
    if not len(data):
        return table.T, known or ((),) * width
    vocabulary, first_item, unseen = [], width, item_count(known or ()) - 1
    for column, (attribute, values) in enumerate(zip(data.attributes, data.values.T, strict=True)):
        texts, places = _distinct_texts(attribute, np.ascontiguousarray(values))
        vocabulary.append(known[column] if known else tuple(dict.fromkeys(texts)))
        items = {text: item for item, text in enumerate(vocabulary[-1], first_item)}
        table[column] = np.array([*(items.get(text, unseen) for text in texts), _MISSING])[places]
        first_item += len(items)
    return table.T, tuple(vocabulary)


def _distinct_texts(attribute: Attribute, values: Floats) -> tuple[list[str], Ints]:
    """The text of each distinct value, and each row's place among them. A missing value's place is after the last."""
    if attribute.kind in NUMBER_KINDS:
        distinct, places = np.unique(values, return_inverse=True)
    else:  # counting is quicker than sorting
        labels = np.fmin(values, len(attribute.labels)).astype(np.int64)
        is_used = np.bincount(labels, minlength=len(attribute.labels) + 1) > 0
        distinct, places = np.flatnonzero(is_used[:-1]).astype(np.float64), (is_used.cumsum() - 1)[labels]
    return [cell_text(attribute, value, ARFF_STYLE) for value in distinct.tolist() if value == value], places
