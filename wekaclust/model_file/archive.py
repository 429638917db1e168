"""Saved models: JSON and `.npy` arrays in a zip. Nothing in one is unpickled or executed."""

import io
import json
import os
import zipfile
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from wekaclust import __version__
from wekaclust.errors import DataError, WekaclustError
from wekaclust.files import FilePath, failures_reading, writing
from wekaclust.fitting.base import Model
from wekaclust.memory import require_memory
from wekaclust.model_file.checks import try_once
from wekaclust.model_file.codec import Decoder, Encoder
from wekaclust.model_file.migrations import VERSION, migrated
from wekaclust.model_file.saved import SavedModel

FORMAT = "wekaclust model"
_INDEX = "model.json"
_JAVA_MAGIC = b"\xac\xed"
_ZIP_MAGIC = b"PK"


def save_model(
    model: Model, path: FilePath, relation: str = "", ignored: Sequence[str] = (), keeps_report: bool = False
) -> None:
    """Of a column that the model does not use, only the name is written. See `Model.for_sharing`."""
    encoder = Encoder()
    content = encoder.encode(SavedModel(model.for_sharing(keeps_report), relation, tuple(ignored)))
    index = {"format": FORMAT, "version": VERSION, "written_by": __version__, "content": content}
    with writing(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A ZipInfo has a fixed date, so equal models give equal files.
        archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index, allow_nan=False))
        for number, array in enumerate(encoder.arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=array.nbytes > 1 << 30) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load_model(path: FilePath) -> Model:
    return load_saved(path).model


def load_saved(path: FilePath) -> SavedModel:
    with failures_reading(path), open(path, "rb") as file:
        return parse_saved(file.read(), os.fspath(path))


def parse_saved(content: bytes, name: str) -> SavedModel:
    if content.startswith(_JAVA_MAGIC):
        raise DataError(
            f"{name} is a Java model of Weka's, which only Weka can read. Train again with -d or --save-model."
        )
    foreign = DataError(f"{name} is not a wekaclust model. Make one with --save-model or -d.")
    if not content.startswith(_ZIP_MAGIC):
        raise foreign
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        require_memory(2 * sum(each.file_size for each in archive.infolist()), f"loading {name}", "Is it a model?")
        index = json.loads(archive.read(_INDEX)) if _INDEX in archive.namelist() else {}
        if index.get("format") != FORMAT:
            raise foreign
        if index["version"] > VERSION:
            raise DataError(
                f"{name} has model format {index['version']}, and this wekaclust reads up to {VERSION}. Upgrade it."
            )
    except WekaclustError:
        raise
    except Exception as failure:  # zipfile and json have many ways to say so
        raise _damaged(name, failure) from None
    try:
        decoder = Decoder(cache(partial(_read_array, archive)))
        saved = decoder.decode(migrated(index["content"], index["version"]))
        if not isinstance(saved, SavedModel):
            raise TypeError("it holds no model")
        try_once(saved.model)
    except Exception as failure:
        raise _damaged(name, failure) from None
    return saved


def _damaged(name: str, failure: Exception) -> DataError:
    return DataError(f"{name} is cut short or damaged ({' '.join(str(failure).split())[:80]}). Save the model again.")


def _read_array(archive: zipfile.ZipFile, number: int) -> Any:
    array = np.lib.format.read_array(io.BytesIO(archive.read(f"{number}.npy")), allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"an array holds {array.dtype}")
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")
