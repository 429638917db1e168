"""A partition's rows on an executor: how to make them, and where they are kept once made.

Spark's own cache would copy the rows from Java to Python on every pass. So it holds only the function that makes
them, which keeps a partition's tasks on one executor, and the arrays are mapped from Spark's scratch folder. A task
that runs elsewhere makes them again.
"""

import os
import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.files import writing

_MOST_PARTITIONS_OPEN = 256


class LazyPartition(NamedTuple):
    number: int
    make: Callable[[], Dataset]
    key: str = ""  # names the table's files in the scratch folder; without one, the rows are made on every use

    def rows(self) -> Dataset:
        if not self.key:
            return self.make()
        folders = os.environ["SPARK_LOCAL_DIRS"].split(",")
        folder = folders[self.number % len(folders)]
        path = os.path.join(folder, f"wekaclust-{self.key}-{self.number}")
        if not os.path.exists(path):
            _store(self.make(), path)
        return _load(path)

    def converted(self, convert: Callable[[Dataset], Dataset], key: str = "") -> "LazyPartition":
        return LazyPartition(self.number, lambda: convert(self.rows()), key)


def new_key() -> str:
    return os.urandom(8).hex()


def _store(rows: Dataset, path: str) -> None:
    """Pickle the rows, with each large array in a file of its own that can be mapped."""
    files: dict[str, Any] = {}
    for name in ("cells", "weights"):
        array = getattr(rows, name)
        if not isinstance(array, np.ndarray) or not array.size:
            continue
        if isinstance(array.base, np.memmap) and array.base.shape == array.shape:
            files[name] = array.base.filename  # shared with the table that these rows were converted from
        else:
            files[name] = f"{path}-{name}.npy"
            with writing(files[name]) as file:
                np.save(file, array)
    cached_properties = {"extremes": rows.extremes, "is_weighted": rows.is_weighted}
    with writing(path) as file:
        pickle.dump((replace(rows, **files), files, cached_properties), file)


@lru_cache(_MOST_PARTITIONS_OPEN)
def _load(path: str) -> Dataset:
    with open(path, "rb") as file:
        without_arrays, files, cached_properties = pickle.load(file)
    arrays = {name: np.asarray(np.load(array_path, mmap_mode="r")) for name, array_path in files.items()}
    rows = replace(without_arrays, **arrays)
    vars(rows).update(cached_properties)
    return rows
