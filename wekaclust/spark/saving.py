"""`--save` on Spark: a folder with a file from each partition."""

import os
import shutil
from functools import partial

from wekaclust.clusterers.base import Model
from wekaclust.data.dataset import Dataset
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.files import failures_writing, writing
from wekaclust.progress import stage
from wekaclust.report.assignments import write_table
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
    draft = os.path.join(os.path.dirname(folder), f".wekaclust-{os.urandom(6).hex()}.part")
    write = partial(_write_part, model, rows.is_weighted, os.path.join(draft, "part-"), os.path.splitext(folder)[1])
    with stage(f"Writing {path}"), failures_writing(path):
        os.mkdir(draft)
        try:
            results(rows.blocks, write)
            open(os.path.join(draft, "_SUCCESS"), "x").close()
            os.rename(draft, folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write_part(model: Model, is_weighted: bool, prefix: str, ending: str, block: Block) -> None:
    rows, path = block.rows(), f"{prefix}{block.number:06}{ending.lower()}"
    with writing(path) as file:
        write_table(rows, model.score(rows), is_weighted, path, file)
