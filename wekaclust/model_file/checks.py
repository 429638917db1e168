"""Checks that a loaded model hangs together, so that a bad file is refused rather than giving wrong clusters.

Kernels check no bounds, so they must never meet an array that is too short or an index that is too large.
"""

import types
import typing
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from wekaclust.data.dataset import NUMBER_KINDS, Dataset
from wekaclust.data.sparse import SparseRows
from wekaclust.fitting.base import UNCLUSTERED, Model
from wekaclust.jit.kernels import dry_run
from wekaclust.model_file.derived import AttributeLayout
from wekaclust.model_file.tags import RECORDS, class_of
from wekaclust.progress import collected_notes

_ARRAY_KINDS = {np.int64: "iu", np.uint8: "u", np.bool_: "b"}
_MOST_ROWS_DESCRIBED = 10_000


def check_types(tag: str, fields: Mapping[str, Any]) -> None:
    annotations = _annotations(tag)
    for name, value in fields.items():
        if not _conforms(value, annotations.get(name)):
            raise TypeError(f"the {name} of its {tag} has the wrong type")


@cache
def _annotations(tag: str) -> dict[str, Any]:
    bases = reversed(class_of(tag).__mro__)
    return {name: kind for base in bases for name, kind in getattr(base, "__annotations__", {}).items()}


def _conforms(value: Any, annotation: Any) -> bool:
    origin = typing.get_origin(annotation)
    arguments = typing.get_args(annotation)
    if origin in (types.UnionType, typing.Union):
        return any(_conforms(value, each) for each in arguments)
    if origin is np.ndarray:
        (element,) = typing.get_args(arguments[1])
        return isinstance(value, np.ndarray) and value.dtype.kind in _ARRAY_KINDS.get(element, "f")
    if origin in (list, tuple, Sequence):
        if not isinstance(value, list if origin is list else tuple):
            return False
        has_fixed_length = origin is tuple and ... not in arguments
        kinds = arguments if has_fixed_length else arguments[:1] * len(value)
        return len(kinds) == len(value) and all(map(_conforms, value, kinds))
    if annotation is float:
        return isinstance(value, int | float)
    is_plain_class = isinstance(annotation, type) and annotation is not Any and not hasattr(annotation, "_is_protocol")
    return isinstance(value, annotation) if is_plain_class else True


def check_record(tag: str, record: Any) -> None:
    """Its arrays against each other, by the shapes in `RECORDS`, and then what shapes cannot say."""
    sizes = _sizes_of_model(record) if isinstance(record, Model) else {}
    limited = []
    for path, shape in RECORDS[tag].shapes.items():
        value = _follow(record, path)
        if value is None:
            continue
        dimensions, _, limit = shape.partition(" <")
        if not _fits(_shape_of(value), dimensions.split(), sizes):
            raise ValueError(f"the shape of {path} does not fit the rest of its {tag}")
        if limit:
            limited.append((path, value, limit))
    for path, indices, limit in limited:
        if indices.size and not UNCLUSTERED <= indices.min() <= indices.max() < sizes[limit]:
            raise ValueError(f"a number in {path} of its {tag} is out of range")
    if check := _FURTHER_CHECKS.get(tag):
        check(record)
    if isinstance(record, Model):
        record.check()


def _sizes_of_model(model: Model) -> dict[str, int]:
    if not 0 <= model.cluster_count < 2**31:
        raise ValueError("its clusters do not add up")
    layout = AttributeLayout.of(model.attributes)
    return {
        "k": model.cluster_count,
        "d": len(model.attributes),
        "numeric": len(layout.numeric),
        "nominal": len(layout.nominal),
        "slots": int(layout.slots[-1]),
    }


def _follow(record: Any, path: str) -> Any:
    for name in path.split("."):
        record = None if record is None else getattr(record, name)
    return record


def _shape_of(value: Any) -> tuple[int, ...]:
    """A whole number stands for a size."""
    if isinstance(value, Dataset):
        return len(value), len(value.attributes)
    if isinstance(value, SparseRows):
        return value.height, value.width
    if isinstance(value, int):
        return (value,)
    return value.shape if isinstance(value, np.ndarray) else (len(value),)


def _fits(shape: tuple[int, ...], dimensions: list[str], sizes: dict[str, int]) -> bool:
    """A word that is new to `sizes` takes its size from this shape."""
    if len(shape) != len(dimensions):
        return False
    pairs = zip(shape, dimensions, strict=True)
    return all(size == (int(word) if word.isdigit() else sizes.setdefault(word, size)) for size, word in pairs)


def _check_dendrogram(tree: Any) -> None:
    """Each merge joins two earlier nodes, and no node is merged twice."""
    children = np.stack([tree.left, tree.right])
    are_earlier = (children >= 0) & (children < tree.leaf_count + np.arange(len(tree.left)))
    if not are_earlier.all() or len(set(children.ravel().tolist())) < children.size:
        raise ValueError("its merges make no tree")


def _check_sparse_rows(rows: SparseRows) -> None:
    if rows.starts[0] != 0 or rows.starts[-1] != len(rows.entries) or (np.diff(rows.starts) < 0).any():
        raise ValueError("its sparse rows do not add up")


def _check_binning(binning: Any) -> None:
    """A column becomes one attribute with a label for each bin, or an attribute for each cut."""
    for _, attributes, cuts in binning.replaced:
        label_count = len(attributes[0].labels)  # 0 if the model does not use it
        is_one = len(attributes) == 1 and label_count in (0, len(cuts) + 1)
        if cuts.ndim != 1 or not (is_one or len(attributes) == len(cuts) > 1):
            raise ValueError("its cuts do not fit its bins")


def _check_histograms(histograms: Any) -> None:
    starts = histograms.starts
    ends = histograms.ends
    if ((starts < 0) | (starts > ends) | (ends > len(histograms.holders))).any():
        raise ValueError("its histograms do not add up")


_FURTHER_CHECKS: dict[str, Callable[[Any], None]] = {
    "binning": _check_binning,
    "clope histograms": _check_histograms,
    "dendrogram": _check_dendrogram,
    "sparse rows": _check_sparse_rows,
}


def try_once(model: Model) -> None:
    """Assign a row and describe the model, with kernels in plain Python, where a wrong index is an exception."""
    has_values = [bool(each.labels) or each.kind in NUMBER_KINDS for each in model.attributes]
    probe = np.where([has_values], 0.0, np.nan)
    with dry_run(), collected_notes(), np.errstate(all="ignore"):
        labels = model.assign(Dataset("", model.attributes, probe, np.ones(1)))
        if not UNCLUSTERED <= labels[0] < max(1, model.cluster_count):
            raise ValueError("its clusters do not add up")
        if len(model.labels) <= _MOST_ROWS_DESCRIBED:
            with np.errstate(all="raise", under="ignore"):
                model.describe()
