"""Reading a file or a folder on the executors."""

import math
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
from wekaclust.spark.context import results
from wekaclust.spark.partitions import LazyPartition, new_key
from wekaclust.spark.table import Table
from wekaclust.spark.totals import Edges, refuse_summaries

MOST_LABELS = 100_000
MOST_ROWS = 2**31 - 1  # Java's Random draws no further
_LARGEST_PIECE_BYTES = 1 << 27
_SMALLEST_PIECE_BYTES = 1 << 22


def check_path(path: str) -> None:
    if path == STANDARD_STREAM or is_stream(path) or "://" in path:
        raise OptionError(f"--spark needs a file or folder that every executor has at that path, not {shown(path)}.")
    files_in(path)  # for its refusals


class _Outline(NamedTuple):
    """What the driver learns of one piece."""

    size: int
    attributes: list[Attribute]
    edges: Edges | None


def load(
    context: Any, path: str, form: Format, class_attribute: str | None, partitions: int | None, is_saved: bool
) -> Table:
    """Read each piece of the files on an executor, and give all the pieces the same attributes."""
    form = checked(form)
    if form.companion:  # an executor has another current folder
        form = form._replace(companion=os.path.abspath(form.companion))
    with stage(f"Reading {path}"):
        survey = pieces.leading(path, _surveys(context, path, form, partitions))
        used = _used_names(survey.attributes, form, class_attribute)
        read = partial(_read, context, survey.pieces, form, used, is_saved)
        rdd, outlines = read(survey.attributes)
        # A later piece may show a notation, such as a decimal comma, that the first rows did not.
        revised = pieces.with_all_evidence(survey.attributes, [each.attributes for each in outlines], form.known)
        if revised:
            rdd, outlines = read(revised)
    sizes = [each.size for each in outlines]
    if sum(sizes) > MOST_ROWS:
        raise DataError(f"{path} has {sum(sizes):,} rows, and the most is {MOST_ROWS:,}.")
    if not form.all_rows:
        refuse_summaries(survey.pieces, [each.edges for each in outlines])
    ascending = ascending_columns(survey.attributes, form) if survey.pieces[0].format in (ARFF, PARQUET) else []
    attributes = joined_attributes([each.attributes for each in outlines], ascending)
    _check_labels(attributes)
    relabel = partial(_relabelled, attributes, used)
    relabelled = rdd.map(lambda partition: partition.converted(relabel))
    return Table.of(survey.relation, attributes, relabelled, sizes)


def _used_names(attributes: tuple[Attribute, ...], form: Format, class_attribute: str | None) -> set[str]:
    """The columns that are clustered, and the class. The others are only carried along."""
    header = Dataset("", attributes, np.zeros((0, len(attributes))), np.zeros(0))
    header = header.with_index_named([*form.ignored, class_attribute])
    names = header.without_index().names
    used = set(names) - carried_names(names, form)
    if class_attribute is not None:
        used.add(names[find_column(class_attribute, names, "-c")])
    return used


def _read(
    context: Any,
    all_pieces: list[pieces.Piece],
    form: Format,
    used: set[str],
    is_saved: bool,
    attributes: Sequence[Attribute],
) -> tuple[Any, list[_Outline]]:
    """An RDD with a partition for each piece, and their outlines."""
    carried = {each.name for each in attributes} - used
    key = new_key()

    def read(piece: pieces.Piece) -> Dataset:
        rows = pieces.read_piece(piece, form, attributes, carried)
        return rows if is_saved else replace(rows, as_read=None)

    partitions = [LazyPartition(number, partial(read, piece), key) for number, piece in enumerate(all_pieces)]
    rdd = context.parallelize(partitions, len(partitions)).cache()
    return rdd, results(rdd, partial(_outline, used))


def _surveys(context: Any, path: str, form: Format, partitions: int | None) -> list[pieces.Survey]:
    """Cut each file into its share of the partitions."""
    files = files_in(os.path.abspath(path))
    sizes = [os.path.getsize(file) for file in files]
    total_bytes = max(1, sum(sizes))
    if partitions is None:
        partitions = _default_partitions(total_bytes, context.defaultParallelism)
    jobs = []
    for file, size in zip(files, sizes, strict=True):
        piece_count = max(1, round(partitions * size / total_bytes))
        jobs.append((file, form, piece_count))
    return results(context.parallelize(jobs, len(jobs)), lambda job: pieces.survey(*job))


def _default_partitions(total_bytes: int, cores: int) -> int:
    """The same number for each core, unless that would make them tiny."""
    per_core = math.ceil(total_bytes / (cores * _LARGEST_PIECE_BYTES))
    return min(per_core * cores, math.ceil(total_bytes / _SMALLEST_PIECE_BYTES))


def _outline(used: set[str], partition: LazyPartition) -> _Outline:
    rows = partition.rows()
    attributes = [each if _shares_labels(each, used) else each._replace(labels=()) for each in rows.attributes]
    _check_labels(attributes)
    return _Outline(len(rows), attributes, Edges.of(rows))


def _shares_labels(attribute: Attribute, used: set[str]) -> bool:
    """Whether all partitions need one list of its labels. Other texts, which may be one a row, stay where they are."""
    return attribute.name in used and attribute.kind == NOMINAL


def _check_labels(attributes: Sequence[Attribute]) -> None:
    for each in attributes:
        if len(each.labels) > MOST_LABELS:
            cause = f"{shown(each.name)} has over {MOST_LABELS:,} labels, which is too many for Spark's driver."
            raise DataError(f"{cause} Leave it out with {ignore_advice([each.name])}.")


def _relabelled(attributes: Sequence[Attribute], used: set[str], rows: Dataset) -> Dataset:
    """One partition's rows, with their labels numbered as in the whole table."""
    pairs = zip(attributes, rows.attributes, strict=True)
    wanted = [shared if _shares_labels(shared, used) else own for shared, own in pairs]
    return match_by_name(rows, wanted)
