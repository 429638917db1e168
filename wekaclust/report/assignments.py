"""The evaluated rows, every cell as it was read, with their clusters: as ARFF, CSV, Parquet or a workbook."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data import formats
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset, free_name
from wekaclust.errors import OptionError, shown
from wekaclust.evaluation.evaluation import Evaluation
from wekaclust.files import FilePath, is_standard_output, writing
from wekaclust.fitting.base import UNCLUSTERED, Assignment
from wekaclust.progress import note

_ROW_NUMBER = "Instance_number"


def save_assignments(evaluation: Evaluation, path: FilePath) -> None:
    """Write each evaluated row with its cluster.

    The ending, `.arff`, `.csv`, `.parquet` or `.xlsx`, chooses the format. `-` is CSV on standard output.
    """
    file_format = save_format(path)
    rows = evaluation.rows
    with writing(path) as file:
        if file_format == formats.ARFF:
            file.writelines(_arff_lines(evaluation))
        else:
            table = with_clusters(rows, evaluation.assignment, rows.is_weighted)
            write_table(table, len(rows.attributes), evaluation.carried, file_format, file)


def save_format(path: FilePath) -> str:
    """The format that the name given to `--save` asks for."""
    file_format = formats.CSV if is_standard_output(path) else formats.written_format(path)
    if file_format is None:
        wanted = "a file name that ends in .arff, .csv, .parquet or .xlsx, or - for standard output"
        raise OptionError(f"--save needs {wanted}, not {shown(os.fspath(path))}.")
    return file_format


def write_table(
    table: Dataset,
    cluster_column: int,
    carried: Collection[str],
    file_format: str,
    file: BinaryIO,
    is_part: bool = False,
) -> None:
    """Write the result of `with_clusters` as CSV, Parquet or a workbook. Only the writer in use is imported."""
    if file_format == formats.CSV:
        from wekaclust.data.csv.writer import standard_lines

        file.writelines(standard_lines(table))
    elif file_format == formats.PARQUET:
        from wekaclust.data.parquet.writer import write_parquet

        write_parquet(table, file, [table.names[cluster_column]], carried, is_part)
    else:
        from wekaclust.data.workbook.writer import write_workbook

        write_workbook(table, file)


def with_clusters(rows: Dataset, assignment: Assignment, has_weights: bool) -> Dataset:
    """The rows with their cluster and, where there are any, their probabilities, role and weight."""
    added = [Attribute("cluster")]
    columns = [_clusters(assignment)]
    if assignment.probabilities is not None:
        added += [Attribute(f"probability_{number}") for number in range(assignment.probabilities.shape[1])]
        columns.append(assignment.probabilities)
    if assignment.is_core is not None:
        added.append(Attribute("role", NOMINAL, ("noise", "border", "core")))
        border_or_core = np.where(assignment.is_core, 2.0, 1.0)
        columns.append(np.where(assignment.labels == UNCLUSTERED, 0.0, border_or_core))
    if has_weights:
        added.append(Attribute("weight"))
        columns.append(rows.weights)
    taken = {*rows.names, *rows.originals().columns}
    renamed = [each._replace(name=free_name(each.name, taken)) for each in added]
    if renamed[0].name != "cluster":
        note(f"the data has a column called cluster, so the new one is {renamed[0].name}.")
    return rows.beside(renamed, np.column_stack(columns))


def _arff_lines(evaluation: Evaluation) -> Iterator[bytes]:
    """The ARFF file of assignments that the Explorer saves, but with every digit of each number."""
    from wekaclust.data.arff.carried import with_carried_cells
    from wekaclust.data.arff.writer import header_text, row_lines

    declared, rows = with_carried_cells(evaluation.rows, evaluation.carried)
    labels = tuple(f"cluster{number}" for number in range(len(evaluation.counts)))
    before = () if _ROW_NUMBER in rows.names else (Attribute(_ROW_NUMBER),)
    after = (Attribute(free_name("Cluster", rows.names), NOMINAL, labels),)
    columns = [rows.values, _clusters(evaluation.assignment)]
    if before:
        columns.insert(0, np.arange(len(rows), dtype=np.float64))
    attributes = (*before, *rows.attributes, *after)
    values = np.column_stack(columns)
    table = Dataset(f"{rows.relation}_clustered", attributes, values, rows.weights, None, rows.as_read)
    as_declared = replace(table, attributes=(*before, *declared, *after))
    yield header_text(as_declared).encode()
    # The Explorer puts no line end after the last row.
    for number, lines in enumerate(row_lines(table, decimals=None)):
        if number:
            yield b"\n"
        yield lines[:-1]


def _clusters(assignment: Assignment) -> Floats:
    """Each row's cluster as a column of values, in which an unclustered row has a missing value."""
    return np.where(assignment.labels == UNCLUSTERED, np.nan, assignment.labels)
