"""The fields that a file does not hold as they are in memory, because they follow from others or serve only kernels."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wekaclust.data.dataset import NUMBER_KINDS, Attribute, Dataset
from wekaclust.data.statistics import label_slots
from wekaclust.geometry.norms import NORMS, norm_of
from wekaclust.model_file.tags import class_of

Fields = dict[str, Any]
Attributes = Sequence[Attribute]

LEFT_OUT = {
    "attribute": ("infinite_at",),  # a place in the training file
    "axes": ("metric",),
    "cobweb layout": ("starts", "label_counts"),
    "densities": ("numeric", "nominal", "slots"),
    "gaussian parameters": ("whiteners",),
    "rows": ("as_read",),
    "tally": ("nominal", "slots"),
}


class AttributeLayout(NamedTuple):
    """Where the figures of a model's attributes lie in its arrays."""

    numeric: Any
    nominal: Any
    slots: Any

    @classmethod
    def of(cls, attributes: Attributes) -> "AttributeLayout":
        header = Dataset("", tuple(attributes), np.zeros((0, len(attributes))), np.zeros(0))
        return cls(np.array(header.columns_of(*NUMBER_KINDS), dtype=np.int64), *label_slots(header))


def stored_fields(tag: str, record: Any, fields: Fields, model_attributes: Attributes | None) -> Fields:
    stored = {name: value for name, value in fields.items() if name not in LEFT_OUT.get(tag, ())}
    if tag == "axes":
        stored["norm"] = norm_of(record).name
    if tag == "rows" and record.attributes == model_attributes:
        del stored["attributes"]
    return stored


def built(tag: str, fields: Fields, model_attributes: Attributes) -> Any:
    """The record, from its stored fields and the attributes of the model that it is part of."""
    if build := _BUILDERS.get(tag):
        return build(class_of(tag), fields, model_attributes)
    return class_of(tag)(**fields)


def _axes(axes_type: Any, fields: Fields, _: Attributes) -> Any:
    codes = {norm.name: norm.code for norm in NORMS}
    name = fields.pop("norm")
    return axes_type(**fields, metric=codes[name])


def _cobweb_layout(layout_type: Any, fields: Fields, attributes: Attributes) -> Any:
    return layout_type.of(attributes, **fields)


def _densities(densities_type: Any, fields: Fields, attributes: Attributes) -> Any:
    return densities_type(**fields, **AttributeLayout.of(attributes)._asdict())


def _gaussian_parameters(parameters_type: Any, fields: Fields, _: Attributes) -> Any:
    if fields["covariances"].shape != fields["form"].shape(*fields["means"].shape):
        raise ValueError("its covariances do not fit its means")
    with np.errstate(all="raise", under="ignore"):
        return parameters_type.of(**fields)


def _rows(dataset_type: Any, fields: Fields, attributes: Attributes) -> Any:
    return dataset_type(**{"attributes": attributes, **fields})


def _tally(tally_type: Any, fields: Fields, attributes: Attributes) -> Any:
    layout = AttributeLayout.of(attributes)
    return tally_type(**fields, nominal=layout.nominal, slots=layout.slots)


_BUILDERS: dict[str, Callable[[Any, Fields, Attributes], Any]] = {
    "axes": _axes,
    "cobweb layout": _cobweb_layout,
    "densities": _densities,
    "gaussian parameters": _gaussian_parameters,
    "rows": _rows,
    "tally": _tally,
}
