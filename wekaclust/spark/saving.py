"""`--save` on Spark: a folder with a file from each partition."""

import os
from functools import partial

from wekaclust.data.dataset import Dataset
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.files import draft_beside, failures_writing, writing
from wekaclust.fitting.base import Model
from wekaclust.progress import stage
from wekaclust.report.assignments import save_format, with_clusters, write_table
from wekaclust.spark.blocks import Block
from wekaclust.spark.context import results
from wekaclust.spark.table import Table

_ENDINGS = (".csv", ".parquet")


def check_folder(path: str) -> None:
    if not (folder := os.path.abspath(path)).lower().endswith(_ENDINGS):
        raise OptionError(f"--save on Spark needs a folder name that ends in .csv or .parquet, not {shown(path)}.")
    if os.path.lexists(folder):
        raise DataError(f"{path} exists, and --save on Spark makes a new folder. Remove it, or choose another name.")
    with failures_writing(path):
        os.mkdir(folder)
        os.rmdir(folder)


def save_parts(model: Model, rows: Dataset, path: str) -> None:
    """The folder takes its name only once it is whole."""
    assert isinstance(rows, Table)
    folder = os.path.abspath(path)
    carried = frozenset(rows.names).difference(model.used_names())
    with stage(f"Writing {path}"), failures_writing(path), draft_beside(folder) as draft:
        os.mkdir(draft)
        pattern = os.path.join(draft, "part-*" + os.path.splitext(folder)[1].lower())
        results(rows.blocks, partial(_write_part, model, rows.is_weighted, carried, pattern))
        open(os.path.join(draft, "_SUCCESS"), "x").close()
        os.rename(draft, folder)


def _write_part(model: Model, is_weighted: bool, carried: frozenset[str], pattern: str, block: Block) -> None:
    prefix, _, ending = pattern.rpartition("*")
    path = f"{prefix}{block.number:06}{ending}"
    rows = block.rows()
    table = with_clusters(rows, model.score(rows), is_weighted)
    with writing(path) as file:
        write_table(table, len(rows.attributes), carried, save_format(path), file, is_part=True)
