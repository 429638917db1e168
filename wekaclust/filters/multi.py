"""AllFilter, which applies no filter, and MultiFilter, which applies several."""

from dataclasses import dataclass, replace

from wekaclust.data.dataset import Dataset
from wekaclust.filters.base import Filter, Fitted, Pruned, Transform, unchecked_option
from wekaclust.scheme.base import NestedList
from wekaclust.scheme.options import debug_option, option
from wekaclust.scheme.registry import FILTER


@dataclass(frozen=True, kw_only=True)
class AllFilter(Filter):
    """Pass the rows through unchanged."""

    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Transform:
        return Transform(self)


@dataclass(frozen=True, kw_only=True)
class MultiFilter(Filter):
    """Apply several filters in turn, each learning from the output of the one before."""

    debug: bool = debug_option()
    unchecked: bool = unchecked_option()
    filters: tuple[Filter, ...] = NestedList(
        "-F", "AllFilter", "A filter with its options. Repeat it for each filter, in the order to apply them.", FILTER
    ).as_field()
    seed: int = option("-S", 1, "Accepted as in Weka; none of these filters is random.")

    def fit(self, data: Dataset, class_column: int | None = None) -> Fitted:
        class_name = None if class_column is None else data.names[class_column]
        steps = []
        for member in self.filters:
            # An earlier filter may have moved the class or dropped it.
            class_column = data.names.index(class_name) if class_name in data.names else None
            step, data = member.fit(data, class_column)
            steps.append(step)
        after_learning = replace(self, filters=tuple(step.scheme for step in steps))
        return self.fitted(Chain(after_learning, tuple(steps)), data)


@dataclass(frozen=True, eq=False)
class Chain(Transform):
    """Transforms that are applied one after another."""

    steps: tuple[Transform, ...]

    def apply(self, data: Dataset) -> Dataset:
        for step in self.steps:
            data = step.apply(data)
        return data

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        headers = [header]
        for step in self.steps[:-1]:
            headers.append(step.apply(headers[-1]))
        steps: list[Transform] = []
        for step, step_header in zip(reversed(self.steps), reversed(headers), strict=False):
            pruned_step, needed = step.pruned(step_header, needed)
            steps.insert(0, pruned_step)
        return Pruned(replace(self, steps=tuple(steps)), needed)
