"""What a clusterer asks of its data before it starts."""

from collections.abc import Sequence
from typing import NamedTuple

from wekaclust.arrays import Bools
from wekaclust.data.dataset import DATE, NUMBER_KINDS, Dataset
from wekaclust.data.finite import refuse_infinite, refuse_large
from wekaclust.errors import DataError, ignore_advice, shown
from wekaclust.progress import note

# What a scheme does with the weights of rows.
USES_WEIGHTS = "uses"
IGNORES_WEIGHTS = "ignores"
REFUSES_WEIGHTS = "refuses"


class Needs(NamedTuple):
    """What a scheme asks of its training rows."""

    kinds: Sequence[str] | None  # the attribute types that it takes; None stands for all
    weights: str
    unchecked: bool = False  # Weka's -do-not-check-capabilities, which lets dates and weights through
    filling: bool = True  # whether missing values are replaced by means and modes
    squares: bool = False  # whether it squares the values in their own units, which must then not overflow
    deviations: bool = False  # whether it needs at least two rows, to find a deviation
    means: bool = False  # whether its distance must be one under which a mean is a centre


def check_training_data(scheme: str, data: Dataset, needs: Needs) -> None:
    kinds = needs.kinds
    weights = needs.weights
    unchecked = needs.unchecked
    if not data.attributes:
        raise DataError(f"{scheme} has no attributes left to cluster.")
    if not len(data):
        raise DataError(f"{scheme} has no training rows.")
    if kinds is not None:
        _check_kinds(scheme, data, (*kinds, DATE) if unchecked else kinds)
    if weighted := [attribute for attribute in data.attributes if attribute.weight != 1]:
        if kinds is not None and not unchecked:
            fix = "Take it out of the header, or add -do-not-check-capabilities to disregard it."
            raise DataError(f"{scheme} cannot use the weight of the attribute {shown(weighted[0].name)}. {fix}")
        note(f"{scheme} disregards the weights of attributes, as in Weka.")
    if data.is_weighted:
        _check_row_weights(scheme, data, IGNORES_WEIGHTS if unchecked and weights == REFUSES_WEIGHTS else weights)
    refuse_infinite(data)
    refuse_large(scheme, data, squared=False)


def refuse_single_row(scheme: str, data: Dataset) -> None:
    if data.total_weight <= 1 and data.columns_of(*NUMBER_KINDS):
        raise DataError(f"{scheme} needs at least 2 rows, or weights that add up to more than 1, to find a deviation.")


def _check_kinds(scheme: str, data: Dataset, kinds: Sequence[str]) -> None:
    if refused := [attribute for attribute in data.attributes if attribute.kind not in kinds]:
        others = f" or {len(refused) - 1} more" if len(refused) > 1 else ""
        raise DataError(
            f"{scheme} cannot use the {refused[0].kind} attribute {shown(refused[0].name)}{others}. "
            f"Leave {'them' if others else 'it'} out with {ignore_advice([each.name for each in refused])}."
        )


def _check_row_weights(scheme: str, data: Dataset, treatment: str) -> None:
    def is_refused(part: Dataset, _: int = 0) -> Bools:
        return part.weights != 1 if treatment == REFUSES_WEIGHTS else ~((part.weights >= 0) & (part.weights < 1e100))

    (row,) = data.first_greatest(is_refused)
    found = data.take([row])
    if is_refused(found).any():
        if treatment == REFUSES_WEIGHTS:
            raise DataError(f"{scheme} takes no row weights, but row {row + 1} has {found.weights[0]:g}. Remove them.")
        raise DataError(f"row {row + 1} has the weight {found.weights[0]:g}. A weight must be from 0 to below 1e100.")
    if treatment == IGNORES_WEIGHTS:
        note(f"{scheme} gives every row the same weight in its clusters, as in Weka.")
    elif not data.total_weight:
        raise DataError(f"{scheme} has no training rows of a weight above 0.")
