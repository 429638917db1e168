"""A model as JSON values and a list of arrays, and back."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wekaclust.data.dataset import Attribute, Notation
from wekaclust.fitting.base import Model
from wekaclust.model_file import derived
from wekaclust.model_file.checks import check_record, check_types
from wekaclust.model_file.tags import class_of, tag_of
from wekaclust.scheme import registry
from wekaclust.scheme.base import Scheme, options_of
from wekaclust.scheme.options import Option

# A wide table has many attributes, so they leave out the fields that have these usual values.
_USUAL = {
    "attribute": {"labels": (), "pattern": "", "children": (), "weight": 1.0, "is_index": False, "is_unused": False},
    "notation": {
        "separator": "",
        "has_header": True,
        "decimal_mark": "",
        "unit": "",
        "missing": (),
        "missing_words": (),
    },
}


class Encoder:
    def __init__(self) -> None:
        self.arrays: list[Any] = []

    def encode(self, value: Any, attributes: Sequence[Attribute] | None = None) -> Any:
        """`attributes` are those of the model that the value is part of."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            return {"array": self._number_of(value), "shape": value.shape}
        if isinstance(value, Scheme):
            return _scheme_words(value)
        if isinstance(value, Sequence) and not hasattr(value, "_fields"):
            items = [self.encode(item, attributes) for item in value]
            return items if isinstance(value, list) else {"tuple": items}
        return self._record(value, attributes)

    def _number_of(self, array: Any) -> int:
        """An array that several fields share is stored once."""
        for number, stored in enumerate(self.arrays):
            if stored is array:
                return number
        self.arrays.append(array)
        return len(self.arrays) - 1

    def _record(self, record: Any, attributes: Sequence[Attribute] | None) -> dict[str, Any]:
        tag = tag_of(record)
        names = getattr(record, "_fields", None) or [field.name for field in dataclasses.fields(record)]
        fields = derived.stored_fields(tag, record, {name: getattr(record, name) for name in names}, attributes)
        if isinstance(record, Model):
            attributes = record.attributes
        usual = _USUAL.get(tag, {})
        encoded = {
            name: self.encode(value, attributes)
            for name, value in fields.items()
            if name not in usual or value != usual[name]
        }
        if isinstance(record, Attribute) and dataclasses.astuple(record.notation) == dataclasses.astuple(Notation()):
            del encoded["notation"]
        return {"tag": tag, "fields": encoded}


class Decoder:
    def __init__(self, read_array: Callable[[int], Any]) -> None:
        self._read_array = read_array

    def decode(self, value: Any, attributes: Sequence[Attribute] = ()) -> Any:
        """Raises any exception if the value is not what `Encoder` makes."""
        if isinstance(value, list):
            return [self.decode(item, attributes) for item in value]
        if not isinstance(value, dict):
            return value
        if "float" in value:
            return float(value["float"])
        if "tuple" in value:
            return tuple(self.decode(list(value["tuple"]), attributes))
        if "array" in value:
            array = self._read_array(value["array"])
            if value["shape"] is not None and list(array.shape) != value["shape"]:
                raise ValueError(f"an array of shape {tuple(value['shape'])} has the shape {array.shape}")
            return array
        if "scheme" in value:
            return _scheme_from_words(value)
        return self._record(value["tag"], dict(value["fields"]), attributes)

    def _record(self, tag: str, encoded: dict[str, Any], attributes: Sequence[Attribute]) -> Any:
        fields = dict(_USUAL.get(tag, {}))
        if issubclass(class_of(tag), Model):  # its other fields are laid out by its attributes
            attributes = self.decode(encoded.pop("attributes"))
            fields["attributes"] = attributes
        fields.update((name, self.decode(value, attributes)) for name, value in encoded.items())
        check_types(tag, fields)
        record = derived.built(tag, fields, attributes)
        check_record(tag, record)
        return record


def _scheme_words(scheme: Scheme) -> dict[str, Any]:
    """Every option by its flag, so that a later default changes nothing. The Scheme line leaves some out."""
    options = {}
    for name, option in options_of(type(scheme)).items():
        options[option.flag] = _option_words(option, getattr(scheme, name))
    return {"scheme": scheme.full_name, "options": options}


def _option_words(option: Option, value: Any) -> Any:
    """A word; True or False for a switch; None for a number that is absent; or one or several schemes."""
    if isinstance(value, Scheme):
        return _scheme_words(value)
    if isinstance(value, tuple):
        return list(map(_scheme_words, value))
    return value if value is None or not option.placeholder else option.text(value)


def _scheme_from_words(stored: dict[str, Any]) -> Any:
    scheme_type = registry.load(stored["scheme"])
    by_flag = {option.flag: (name, option) for name, option in options_of(scheme_type).items()}
    values = {}
    for flag, words in stored["options"].items():
        name, option = by_flag[flag]
        if isinstance(words, dict):
            values[name] = _scheme_from_words(words)
        elif isinstance(words, list):
            values[name] = tuple(map(_scheme_from_words, words))
        else:
            values[name] = option.read(words) if isinstance(words, str) else words
    return scheme_type(**values)  # which checks its own options
