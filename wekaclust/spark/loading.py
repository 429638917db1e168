"""Reading a file or a folder on the executors."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from wekaclust.data import pieces
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.data.format import Format, carried_names
from wekaclust.data.matching import match_by_name
from wekaclust.data.ranges import find_column
from wekaclust.data.source import STANDARD_INPUT
from wekaclust.errors import DataError, OptionError, ignore_advice, shown
from wekaclust.files import is_stream
from wekaclust.progress import stage
from wekaclust.spark.blocks import Block, new_key
from wekaclust.spark.context import results
from wekaclust.spark.table import Table

MOST_LABELS = 100_000
MOST_ROWS = 2**31 - 1  # Java's Random draws no further
_LARGEST_PIECE, _SMALLEST_PIECE = 1 << 27, 1 << 22


def check_path(path: str) -> None:
    if path == STANDARD_INPUT or is_stream(path) or "://" in path:
        raise OptionError(f"--spark needs a file or folder that every executor has at that path, not {shown(path)}.")
    pieces.files_in(path)


def load(context: Any, path: str, form: Format, class_attribute: str | None, partitions: int | None) -> Table:
    with stage(f"Reading {path}"):
        first = pieces.leading(path, _surveys(context, path, form, partitions))
        names = [each.name for each in first.attributes if not each.is_index]
        used = set(names) - carried_names(names, form)
        if class_attribute is not None:
            used.add(names[find_column(class_attribute, names, "-c")])
        carried, key = {each.name for each in first.attributes} - used, new_key()
        read = partial(pieces.read_piece, form=form, attributes=first.attributes, carried=carried)
        recipes = [Block(number, partial(read, piece), key) for number, piece in enumerate(first.pieces)]
        blocks = context.parallelize(recipes, len(recipes)).cache()
        sizes, by_piece = zip(*results(blocks, partial(_outline, used)), strict=True)
    if sum(sizes) > MOST_ROWS:
        raise DataError(f"{path} has {sum(sizes):,} rows, and the most is {MOST_ROWS:,}.")
    attributes = pieces.joined_attributes(by_piece, pieces.ascending_columns(first, form))
    _check_labels(attributes)
    relabelled = blocks.map(lambda block: block.converted(partial(_relabelled, attributes, used), ""))
    return Table.of(first.relation, attributes, relabelled, list(sizes))


def _surveys(context: Any, path: str, form: Format, partitions: int | None) -> list[pieces.Survey]:
    files = pieces.files_in(os.path.abspath(path))
    total = sum(sizes := list(map(os.path.getsize, files))) or 1
    if partitions is None:  # the same number for each core, unless that makes them tiny
        cores = context.defaultParallelism
        partitions = min(-(-total // (cores * _LARGEST_PIECE)) * cores, -(-total // _SMALLEST_PIECE))
    jobs = [(file, form, max(1, round(partitions * size / total))) for file, size in zip(files, sizes, strict=True)]
    return results(context.parallelize(jobs, len(jobs)), lambda job: pieces.survey(*job))


def _outline(used: set[str], block: Block) -> tuple[int, list[Attribute]]:
    rows = block.rows()
    attributes = [
        each if each.name in used and each.kind == NOMINAL else each._replace(labels=()) for each in rows.attributes
    ]
    _check_labels(attributes)
    return len(rows), attributes


def _check_labels(attributes: Sequence[Attribute]) -> None:
    for each in attributes:
        if len(each.labels) > MOST_LABELS:
            cause = f"{shown(each.name)} has over {MOST_LABELS:,} labels, which is too many for Spark's driver."
            raise DataError(f"{cause} Leave it out with {ignore_advice([each.name])}.")


def _relabelled(attributes: Sequence[Attribute], used: set[str], rows: Dataset) -> Dataset:
    pairs = zip(attributes, rows.attributes, strict=True)
    return match_by_name(rows, [ours if ours.name in used and ours.kind == NOMINAL else own for ours, own in pairs])
