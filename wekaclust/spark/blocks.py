"""A partition's rows on an executor: how to make them, and where they are kept once made.

Spark's own cache would copy every block from Java to Python on every pass. So it holds only the recipe, which keeps
a task near its block, and the arrays are mapped from Spark's scratch folder. A task elsewhere makes them again.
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

_MOST_BLOCKS_OPEN = 256


class Block(NamedTuple):
    number: int
    make: Callable[[], Dataset]
    key: str = ""  # of a table that is worth keeping

    def rows(self) -> Dataset:
        if not self.key:
            return self.make()
        folders = os.environ["SPARK_LOCAL_DIRS"].split(",")
        path = os.path.join(folders[self.number % len(folders)], f"wekaclust-{self.key}-{self.number}")
        if not os.path.exists(path):
            _store(self.make(), path)
        return _load(path)

    def converted(self, convert: Callable[[Dataset], Dataset], key: str) -> "Block":
        return Block(self.number, lambda: convert(self.rows()), key)


def new_key() -> str:
    return os.urandom(8).hex()


def _store(rows: Dataset, path: str) -> None:
    """Each large array is replaced by the name of its file. One that is mapped already is not written again."""
    files: dict[str, Any] = {}
    for name in ("cells", "weights"):
        if isinstance(array := getattr(rows, name), np.ndarray) and array.size:
            if isinstance(array.base, np.memmap) and array.base.shape == array.shape:
                files[name] = array.base.filename
            else:
                with writing(files.setdefault(name, f"{path}-{name}.npy")) as file:
                    np.save(file, array)
    known = {"extremes": rows.extremes, "is_weighted": rows.is_weighted}
    with writing(path) as file:
        pickle.dump((replace(rows, **files), list(files), known), file)


@lru_cache(_MOST_BLOCKS_OPEN)
def _load(path: str) -> Dataset:
    with open(path, "rb") as file:
        rest, mapped, known = pickle.load(file)
    rows = replace(rest, **{name: np.asarray(np.load(getattr(rest, name), mmap_mode="r")) for name in mapped})
    vars(rows).update(known)
    return rows
