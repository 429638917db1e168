"""Checks that a loaded model hangs together, so that a bad file is refused rather than failing in use."""

import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wekaclust.data.dataset import NUMBER_KINDS, Dataset
from wekaclust.fitting.base import UNCLUSTERED, Model
from wekaclust.jit.kernels import dry_run
from wekaclust.progress import collected_notes

_ARRAY_KINDS = {np.int64: "iu", np.uint8: "u", np.bool_: "b"}
_MOST_ROWS_DESCRIBED = 10_000


def check_fields(record_type: type, fields: Mapping[str, Any]) -> None:
    annotations = {
        name: kind
        for base in reversed(record_type.__mro__)
        for name, kind in getattr(base, "__annotations__", {}).items()
    }
    for name, value in fields.items():
        if not _conforms(value, annotations[name]):
            raise TypeError(f"{record_type.__name__}.{name} has the wrong type")


def rehearse(model: Model) -> None:
    """Use the model once, with kernels in plain Python, where a wrong index is an exception."""
    if model.labels.ndim != 1 or not 0 <= model.cluster_count < 2**31:
        raise ValueError("its clusters do not add up")
    probe = np.array([[0 if each.labels or each.kind in NUMBER_KINDS else np.nan for each in model.attributes]], float)
    with dry_run(), collected_notes(), np.errstate(all="ignore"):
        labels = model.assign(Dataset("", model.attributes, probe, np.ones(1)))
        if not UNCLUSTERED <= labels[0] < max(1, model.cluster_count):
            raise ValueError("its clusters do not add up")
        if len(model.labels) <= _MOST_ROWS_DESCRIBED:
            with np.errstate(all="raise", under="ignore"):
                model.describe()


def _conforms(value: Any, annotation: Any) -> bool:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (types.UnionType, typing.Union):
        return any(_conforms(value, each) for each in arguments)
    if origin is np.ndarray:
        (element,) = typing.get_args(arguments[1])
        return isinstance(value, np.ndarray) and value.dtype.kind in _ARRAY_KINDS.get(element, "f")
    if origin is Sequence:
        return isinstance(value, tuple) and all(_conforms(each, arguments[0]) for each in value)
    if origin in (list, tuple):
        kinds = arguments if origin is tuple and ... not in arguments else arguments[:1] * len(value)
        return isinstance(value, origin) and len(kinds) == len(value) and all(map(_conforms, value, kinds))
    if annotation is float:
        return isinstance(value, int | float)
    return isinstance(value, annotation) if isinstance(annotation, type) and annotation is not Any else True
