"""Rows as CLOPE sees them: sets of items.

A dense row has an item for each value present, and values that ARFF prints alike are one item. A sparse row has an item
for each attribute that it stores, whatever the value. Those items come first, numbered as the attributes are.
"""

import math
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
    """One for each attribute, one for each value, and a last that stands for every value that training never saw."""
    value_count = sum(len(texts) for texts in vocabulary)
    return len(vocabulary) + value_count + 1


def itemise(data: Dataset, known: Vocabulary | None = None) -> tuple[Baskets, Vocabulary]:
    """The rows' items, and the vocabulary that numbers them. That is learnt from the rows, unless one is known."""
    is_sparse = data.sparse_flags()
    dense_rows = data.take(np.flatnonzero(~is_sparse)) if is_sparse.any() else data
    table, vocabulary = _dense_items(dense_rows, known)
    is_present = table != _MISSING
    dense_items = table[is_present]
    lengths = np.zeros(len(data), dtype=np.int64)
    lengths[~is_sparse] = is_present.sum(axis=1)
    if is_sparse.any():
        cells = data.take(np.flatnonzero(is_sparse)).sparse_cells()
        is_stored = cells.entries != 0
        lengths[is_sparse] = np.bincount(cells.row_of_entries()[is_stored], minlength=cells.height)
        is_of_sparse_row = np.repeat(is_sparse, lengths)
        items = np.empty(len(is_of_sparse_row), dtype=np.int64)
        items[is_of_sparse_row] = cells.columns[is_stored]
        items[~is_of_sparse_row] = dense_items
    else:
        items = dense_items
    starts = np.concatenate([[0], lengths.cumsum()])
    return Baskets(starts, items), vocabulary


def confused_in_weka(vocabulary: Vocabulary) -> tuple[int, int] | None:
    """The first two attributes, if any, that would share an item in Weka.

    Weka names an item by joining position and value, so 10 in attribute 1 and 0 in attribute 11 are both "110".
    """
    owners: dict[str, int] = {}
    for column, texts in enumerate(vocabulary):
        for text in texts:
            owner = owners.setdefault(f"{column}{text}", column)
            if owner != column:
                return owner, column
    return None


def _dense_items(data: Dataset, known: Vocabulary | None) -> tuple[Ints, Vocabulary]:
    """Rows x attributes: the item of each value, or _MISSING. And the vocabulary."""
    width = len(data.attributes)
    table = np.empty((width, len(data)), dtype=np.int64)
    if not len(data):
        no_values = ((),) * width
        return table.T, known or no_values
    vocabulary = []
    first_item = width
    unseen_item = item_count(known or ()) - 1
    for column, attribute in enumerate(data.attributes):
        texts, places = _distinct_texts(attribute, np.ascontiguousarray(data.values[:, column]))
        known_texts = known[column] if known else tuple(dict.fromkeys(texts))
        vocabulary.append(known_texts)
        item_of_text = {text: item for item, text in enumerate(known_texts, first_item)}
        items = [item_of_text.get(text, unseen_item) for text in texts]
        items.append(_MISSING)
        table[column] = np.array(items)[places]
        first_item += len(item_of_text)
    return table.T, tuple(vocabulary)


def _distinct_texts(attribute: Attribute, values: Floats) -> tuple[list[str], Ints]:
    """The text of each distinct value, and each row's place among them. A missing value's place is after the last."""
    if attribute.kind in NUMBER_KINDS:
        distinct, places = np.unique(values, return_inverse=True)
    else:  # counting is quicker than sorting
        missing_label = len(attribute.labels)
        labels = np.fmin(values, missing_label).astype(np.int64)
        is_used = np.bincount(labels, minlength=missing_label + 1) > 0
        distinct = np.flatnonzero(is_used[:missing_label]).astype(np.float64)
        place_of_label = is_used.cumsum() - 1
        places = place_of_label[labels]
    texts = [cell_text(attribute, value, ARFF_STYLE) for value in distinct.tolist() if not math.isnan(value)]
    return texts, places
