"""`--save` on Spark: a folder with a file from each partition."""

import os
from functools import partial

from wekaclust.errors import DataError, OptionError, shown
from wekaclust.evaluation.evaluation import Evaluation
from wekaclust.files import draft_beside, failures_writing, writing
from wekaclust.fitting.base import Model
from wekaclust.progress import stage
from wekaclust.report.assignments import save_format, with_clusters, write_table
from wekaclust.spark.context import results
from wekaclust.spark.partitions import LazyPartition
from wekaclust.spark.table import Table

_ENDINGS = (".csv", ".parquet")


def check_folder(path: str) -> None:
    """Refuse, before the run, a folder that could not be made after it."""
    folder = os.path.abspath(path)
    if not folder.lower().endswith(_ENDINGS):
        raise OptionError(f"--save on Spark needs a folder name that ends in .csv or .parquet, not {shown(path)}.")
    if os.path.lexists(folder):
        raise DataError(f"{path} exists, and --save on Spark makes a new folder. Remove it, or choose another name.")
    with failures_writing(path):
        os.mkdir(folder)
        os.rmdir(folder)


def save_parts(model: Model, evaluation: Evaluation, path: str) -> None:
    """Have each executor write its rows with their clusters. The folder takes its name only once it is whole."""
    rows = evaluation.rows
    assert isinstance(rows, Table)
    folder = os.path.abspath(path)
    ending = os.path.splitext(folder)[1].lower()
    with stage(f"Writing {path}"), failures_writing(path), draft_beside(folder) as draft:
        os.mkdir(draft)
        results(rows.rdd, partial(_write_part, model, rows.is_weighted, evaluation.carried, draft, ending))
        open(os.path.join(draft, "_SUCCESS"), "x").close()  # Spark's own mark of a complete folder
        os.rename(draft, folder)


def _write_part(
    model: Model, is_weighted: bool, carried: frozenset[str], folder: str, ending: str, partition: LazyPartition
) -> None:
    path = os.path.join(folder, f"part-{partition.number:06}{ending}")
    rows = partition.rows()
    table = with_clusters(rows, model.score(rows), is_weighted)
    with writing(path) as file:
        write_table(table, len(rows.attributes), carried, save_format(path), file, is_part=True)
