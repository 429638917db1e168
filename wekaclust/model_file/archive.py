"""Saved models: JSON and `.npy` arrays in a zip. Nothing in one is unpickled or executed."""

import dataclasses
import io
import json
import math
import os
import zipfile
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from wekaclust import __version__
from wekaclust.errors import DataError, WekaclustError
from wekaclust.files import FilePath, failures_reading, writing
from wekaclust.fitting.base import Model
from wekaclust.memory import require_memory
from wekaclust.model_file.checks import check_fields, rehearse
from wekaclust.scheme import registry
from wekaclust.scheme.base import Scheme

FORMAT, VERSION = "wekaclust model", 1
_INDEX = "model.json"
_JAVA_MAGIC, _ZIP_MAGIC = b"\xac\xed", b"PK"
# The packages whose records a model is made of. Nothing else is ever imported or built.
_HOMES = ("clusterers", "filters", "geometry", "data", "fitting", "linkage", "model_file")


class SavedModel(NamedTuple):
    model: Model
    relation: str  # of the training data
    ignored: tuple[str, ...]  # its attributes that were left out, the class included


def save_model(
    model: Model, path: FilePath, relation: str = "", ignored: Sequence[str] = (), keeps_report: bool = False
) -> None:
    arrays: list[Any] = []
    content = _encode(SavedModel(model.for_sharing(keeps_report), relation, tuple(ignored)), arrays)
    index = {"format": FORMAT, "version": VERSION, "written_by": __version__, "content": content}
    with writing(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A ZipInfo has a fixed date, so equal models give equal files.
        archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index, allow_nan=False))
        for number, array in enumerate(arrays):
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
        saved = _decode(index["content"], archive)
        if not isinstance(saved, SavedModel):
            raise TypeError("it holds no model")
        rehearse(saved.model)
    except Exception as failure:
        raise _damaged(name, failure) from None
    return saved


def _damaged(name: str, failure: Exception) -> DataError:
    return DataError(f"{name} is cut short or damaged ({' '.join(str(failure).split())[:80]}). Save the model again.")


def _encode(value: Any, arrays: list[Any]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        number = next((number for number, each in enumerate(arrays) if each is value), len(arrays))
        arrays[number : number + 1] = [value]
        return {"array": number}
    if isinstance(value, Sequence) and not isinstance(value, list | tuple):
        value = tuple(value)
    if type(value) in (list, tuple):
        items = [_encode(item, arrays) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    fields = {name: _encode(getattr(value, name), arrays) for name in _field_names(type(value))}
    if isinstance(value, Scheme):
        return {"scheme": value.full_name, "fields": fields}
    return {"record": f"{type(value).__module__.removeprefix('wekaclust.')}.{type(value).__name__}", "fields": fields}


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if "float" in value:
        return float(value["float"])
    if "tuple" in value:
        return tuple(_decode(list(value["tuple"]), archive))
    if "array" in value:
        return _read_array(archive.read(f"{value['array']}.npy"))
    record_type = registry.load(value["scheme"]) if "scheme" in value else _record_type(value["record"])
    fields = {name: _decode(field, archive) for name, field in value["fields"].items()}
    if "record" in value:  # a scheme checks its own options
        check_fields(record_type, fields)
    return record_type(**fields)


def _read_array(content: bytes) -> Any:
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"an array holds {array.dtype}")
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def _record_type(name: str) -> Any:
    module, _, class_name = name.rpartition(".")
    if module.partition(".")[0] not in _HOMES:
        raise TypeError(f"{name} is no part of a model")
    record_type = getattr(import_module(f"wekaclust.{module}"), class_name)
    if not isinstance(record_type, type) or record_type.__module__ != f"wekaclust.{module}":
        raise TypeError(f"{name} is no part of a model")
    _field_names(record_type)
    return record_type


def _field_names(record_type: Any) -> Sequence[str]:
    """Raises TypeError for anything but a named tuple or a dataclass."""
    return getattr(record_type, "_fields", None) or [
        field.name for field in dataclasses.fields(record_type) if field.metadata.get("stored", True)
    ]
