"""Reading a file or a folder on the executors."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.data import pieces
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.data.declared import ascending_columns
from wekaclust.data.format import Format, carried_names
from wekaclust.data.formats import ARFF, PARQUET
from wekaclust.data.matching import match_by_name
from wekaclust.data.ranges import find_column
from wekaclust.data.reading import checked
from wekaclust.data.stacking import joined_attributes
from wekaclust.errors import DataError, OptionError, ignore_advice, shown
from wekaclust.files import STANDARD_STREAM, files_in, is_stream
from wekaclust.progress import stage
from wekaclust.spark.blocks import Block, new_key
from wekaclust.spark.context import results
from wekaclust.spark.table import Table
from wekaclust.spark.totals import Edges, refuse_summaries

MOST_LABELS = 100_000
MOST_ROWS = 2**31 - 1  # Java's Random draws no further
_LARGEST_PIECE, _SMALLEST_PIECE = 1 << 27, 1 << 22


def check_path(path: str) -> None:
    if path == STANDARD_STREAM or is_stream(path) or "://" in path:
        raise OptionError(f"--spark needs a file or folder that every executor has at that path, not {shown(path)}.")
    files_in(path)


class _Outline(NamedTuple):
    """What the driver learns of one piece."""

    size: int
    attributes: list[Attribute]
    edges: Edges | None


def load(
    context: Any, path: str, form: Format, class_attribute: str | None, partitions: int | None, is_saved: bool
) -> Table:
    form = checked(form)._replace(companion=form.companion and os.path.abspath(form.companion))
    with stage(f"Reading {path}"):
        first = pieces.leading(path, _surveys(context, path, form, partitions))
        header = Dataset("", first.attributes, np.zeros((0, len(first.attributes))), np.zeros(0))
        header = header.with_index_named([*form.ignored, class_attribute])
        names = header.without_index().names
        used = set(names) - carried_names(names, form)
        if class_attribute is not None:
            used.add(names[find_column(class_attribute, names, "-c")])
        read = partial(_read, context, first.pieces, form, used, is_saved)
        blocks, outlines = read(first.attributes)
        if settled := pieces.with_all_evidence(first.attributes, [each.attributes for each in outlines], form.known):
            blocks, outlines = read(settled)
    sizes = [each.size for each in outlines]
    if sum(sizes) > MOST_ROWS:
        raise DataError(f"{path} has {sum(sizes):,} rows, and the most is {MOST_ROWS:,}.")
    if not form.all_rows:
        refuse_summaries(first.pieces, [each.edges for each in outlines])
    ascending = ascending_columns(first.attributes, form) if first.pieces[0].format in (ARFF, PARQUET) else []
    attributes = joined_attributes([each.attributes for each in outlines], ascending)
    _check_labels(attributes)
    relabelled = blocks.map(lambda block: block.converted(partial(_relabelled, attributes, used), ""))
    return Table.of(first.relation, attributes, relabelled, sizes)


def _read(
    context: Any,
    all_pieces: list[pieces.Piece],
    form: Format,
    used: set[str],
    is_saved: bool,
    attributes: Sequence[Attribute],
) -> tuple[Any, list[_Outline]]:
    carried = {each.name for each in attributes} - used
    key = new_key()

    def read(piece: pieces.Piece) -> Dataset:
        rows = pieces.read_piece(piece, form, attributes, carried)
        return rows if is_saved else replace(rows, as_read=None)

    recipes = [Block(number, partial(read, piece), key) for number, piece in enumerate(all_pieces)]
    blocks = context.parallelize(recipes, len(recipes)).cache()
    return blocks, results(blocks, partial(_outline, used))


def _surveys(context: Any, path: str, form: Format, partitions: int | None) -> list[pieces.Survey]:
    files = files_in(os.path.abspath(path))
    total = sum(sizes := list(map(os.path.getsize, files))) or 1
    if partitions is None:  # the same number for each core, unless that makes them tiny
        cores = context.defaultParallelism
        partitions = min(-(-total // (cores * _LARGEST_PIECE)) * cores, -(-total // _SMALLEST_PIECE))
    jobs = [(file, form, max(1, round(partitions * size / total))) for file, size in zip(files, sizes, strict=True)]
    return results(context.parallelize(jobs, len(jobs)), lambda job: pieces.survey(*job))


def _outline(used: set[str], block: Block) -> _Outline:
    rows = block.rows()
    attributes = [
        each if each.name in used and each.kind == NOMINAL else each._replace(labels=()) for each in rows.attributes
    ]
    _check_labels(attributes)
    return _Outline(len(rows), attributes, Edges.of(rows))


def _check_labels(attributes: Sequence[Attribute]) -> None:
    for each in attributes:
        if len(each.labels) > MOST_LABELS:
            cause = f"{shown(each.name)} has over {MOST_LABELS:,} labels, which is too many for Spark's driver."
            raise DataError(f"{cause} Leave it out with {ignore_advice([each.name])}.")


def _relabelled(attributes: Sequence[Attribute], used: set[str], rows: Dataset) -> Dataset:
    pairs = zip(attributes, rows.attributes, strict=True)
    return match_by_name(rows, [ours if ours.name in used and ours.kind == NOMINAL else own for ours, own in pairs])
