"""The evaluated rows with their clusters: ARFF as the Explorer saves it, CSV or Parquet. All keep every digit."""

import os
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.base import UNCLUSTERED, Assignment
from wekaclust.data.arff.writer import header_text, row_lines
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset, free_name
from wekaclust.errors import OptionError, shown
from wekaclust.evaluation.evaluation import Evaluation
from wekaclust.files import FilePath, writing
from wekaclust.progress import note

_ROW_NUMBER = "Instance_number"


def save_assignments(evaluation: Evaluation, path: FilePath) -> None:
    """Write each evaluated row with its cluster. The ending, `.arff`, `.csv` or `.parquet`, chooses the format."""
    check_save_path(path)
    rows = evaluation.rows
    with writing(path) as file:
        if os.fspath(path).lower().endswith(".arff"):
            file.writelines(_arff_lines(evaluation))
        else:
            write_table(rows, evaluation.assignment, rows.is_weighted, path, file)


def check_save_path(path: FilePath) -> None:
    if not (name := os.fspath(path)).lower().endswith((".arff", ".csv", ".parquet")):
        raise OptionError(f"--save needs a file name that ends in .arff, .csv or .parquet, not {shown(name)}.")


def _arff_lines(evaluation: Evaluation) -> Iterator[bytes]:
    rows = evaluation.rows
    labels = tuple(f"cluster{number}" for number in range(len(evaluation.counts)))
    attributes = [*rows.attributes, Attribute(free_name("Cluster", rows.names), NOMINAL, labels)]
    columns = [rows.values, _clusters(evaluation.assignment)]
    if _ROW_NUMBER not in rows.names:
        attributes.insert(0, Attribute(_ROW_NUMBER))
        columns.insert(0, np.arange(len(rows), dtype=np.float64))
    table = Dataset(f"{rows.relation}_clustered", tuple(attributes), np.column_stack(columns), rows.weights)
    yield header_text(table).encode()
    # The Explorer puts no line end after the last row.
    for number, lines in enumerate(row_lines(table, decimals=None)):
        yield b"\n" * (number > 0)
        yield lines[:-1]


def write_table(rows: Dataset, assignment: Assignment, has_weights: bool, path: FilePath, file: BinaryIO) -> None:
    """As CSV or Parquet, by the path's ending."""
    table = _with_clusters(rows, assignment, has_weights)
    if os.fspath(path).lower().endswith(".csv"):
        from wekaclust.data.csv.writer import standard_lines

        file.writelines(standard_lines(table))
    else:
        from wekaclust.data.parquet import write_parquet

        write_parquet(table, file, whole_numbers=[table.names[len(rows.attributes)]])


def _with_clusters(rows: Dataset, assignment: Assignment, has_weights: bool) -> Dataset:
    added, columns = [Attribute("cluster")], [_clusters(assignment)]
    if assignment.probabilities is not None:
        added += [Attribute(f"probability_{number}") for number in range(assignment.probabilities.shape[1])]
        columns.append(assignment.probabilities)
    if assignment.is_core is not None:
        added.append(Attribute("role", NOMINAL, ("noise", "border", "core")))
        columns.append((assignment.labels != UNCLUSTERED) * (1.0 + assignment.is_core))
    if has_weights:
        added.append(Attribute("weight"))
        columns.append(rows.weights)
    renamed = [each._replace(name=free_name(each.name, rows.names)) for each in added]
    if renamed[0].name != "cluster":
        note(f"the data has a column called cluster, so the new one is {renamed[0].name}.")
    return rows.beside(renamed, np.column_stack(columns))


def _clusters(assignment: Assignment) -> Floats:
    return np.where(assignment.labels == UNCLUSTERED, np.nan, assignment.labels)
