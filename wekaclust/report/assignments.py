"""The evaluated rows with their clusters, as the Explorer saves them, but keeping weights and every digit."""

import os
from typing import BinaryIO

import numpy as np

from wekaclust.clusterers.base import UNCLUSTERED
from wekaclust.data.arff.writer import header_text, row_lines
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset, free_name
from wekaclust.errors import OptionError, shown
from wekaclust.evaluation.evaluation import Evaluation
from wekaclust.evaluation.modes import Run
from wekaclust.files import FilePath, writing

_ROW_NUMBER = "Instance_number"


def save_assignments(run: Run, path: FilePath) -> None:
    """Write each evaluated row with its cluster to an `.arff` file."""
    check_save_path(path)
    with writing(path) as file:
        write_assignments(run.evaluation, file)


def check_save_path(path: FilePath) -> None:
    if not os.fspath(path).lower().endswith(".arff"):
        raise OptionError(f"--save needs a file name that ends in .arff, not {shown(os.fspath(path))}.")


def write_assignments(evaluation: Evaluation, file: BinaryIO) -> None:
    table = _with_clusters(evaluation)
    file.write(header_text(table).encode())
    # The Explorer puts no line end after the last row.
    for number, lines in enumerate(row_lines(table, decimals=None)):
        file.write(b"\n" * (number > 0))
        file.write(memoryview(lines)[:-1])


def _with_clusters(evaluation: Evaluation) -> Dataset:
    rows = evaluation.rows
    labels = tuple(f"cluster{number}" for number in range(len(evaluation.counts)))
    attributes = [*rows.attributes, Attribute(free_name("Cluster", rows.names), NOMINAL, labels)]
    columns = [rows.values, np.where(evaluation.labels == UNCLUSTERED, np.nan, evaluation.labels)]
    if _ROW_NUMBER not in rows.names:
        attributes.insert(0, Attribute(_ROW_NUMBER))
        columns.insert(0, np.arange(len(rows), dtype=np.float64))
    return Dataset(f"{rows.relation}_clustered", tuple(attributes), np.column_stack(columns), rows.weights)
