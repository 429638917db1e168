"""PrincipalComponents."""

from dataclasses import dataclass

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import aligned
from wekaclust.compat.sorting import unstable_order
from wekaclust.data.dataset import RELATIONAL, STRING, Attribute, Dataset, free_name
from wekaclust.data.finite import refuse_infinite, refuse_large
from wekaclust.errors import DataError, ignore_advice, shown
from wekaclust.filters.base import Filter, Pruned, Transform, unchecked_option
from wekaclust.filters.binary import NominalToBinary
from wekaclust.filters.multi import Chain
from wekaclust.filters.remove import Selection
from wekaclust.filters.replace_missing import ReplaceMissingValues
from wekaclust.filters.scaling import Center, Standardize
from wekaclust.memory import require_memory
from wekaclust.progress import note_difference, stage
from wekaclust.scheme.options import debug_option, option

# Coefficients that agree to so many decimals count as equal, so that no solver's rounding decides a sign or a name.
_TIE_DECIMALS = 10


@dataclass(frozen=True, eq=False)
class Projection(Transform):
    preparation: Chain
    vectors: Floats  # prepared attributes x components
    components: list[Attribute]
    class_columns: list[int]

    def apply(self, data: Dataset) -> Dataset:
        values = self.preparation.apply(data).values @ self.vectors
        classes = data.select(self.class_columns)
        attributes, cells = (*self.components, *classes.attributes), np.hstack([values, classes.values])
        return Dataset(f"{data.relation}_principal components", attributes, cells, data.weights, data.written_sparse)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        sources = self.preparation.pruned(header, set(range(len(self.vectors)))).sources
        return Pruned(self, sources.union(self.class_columns))


@dataclass(frozen=True, kw_only=True)
class PrincipalComponents(Filter):
    """Replace the attributes with their principal components (Hotelling, 1933).

    Missing values are filled and nominal attributes made binary first. A component's sign makes its largest
    coefficient positive, the first among equals.
    """

    variance: float = option("-R", 0.95, "Share of the variance to cover.", above=0, maximum=1)
    name_terms: int = option("-A", 5, "Terms in a component's name; all if not positive.")
    most_components: int = option("-M", -1, "Most components; no limit if not positive.")
    centre_only: bool = option("-C", False, "Centre the attributes without standardising them.")
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Projection:
        preparation, rows = self._prepare(data, class_column)
        width = len(rows.attributes)
        require_memory(32 * width * width, f"the covariances of {width:,} attributes", "Use fewer attributes.")
        with stage(self.name):
            variances, vectors = np.linalg.eigh(rows.values.T @ rows.values / (len(rows) - 1))
        covered = np.maximum(variances[::-1], 0).cumsum()
        count = 1 + int((covered / covered[-1] >= self.variance).argmax())
        vectors = vectors[:, ::-1][:, : min(count, self.most_components) if self.most_components > 0 else count]
        largest = np.abs(vectors).round(_TIE_DECIMALS).argmax(axis=0)
        vectors = vectors * np.sign(vectors[largest, np.arange(len(largest))]) + 0.0
        note_difference("the sign of a principal component makes its largest coefficient positive; Weka's has no rule.")
        names: list[str] = []
        for vector in vectors.T:
            names.append(free_name(self._name(vector, rows.names), names))
        classes = [] if class_column is None else [class_column]
        return Projection(self, preparation, vectors, list(map(Attribute, names)), classes)

    def _prepare(self, data: Dataset, class_column: int | None) -> tuple[Chain, Dataset]:
        steps: list[Transform] = [Selection(self, [j for j in range(len(data.attributes)) if j != class_column])]
        rows = steps[0].apply(data)
        if texts := [rows.names[column] for column in rows.columns_of(STRING, RELATIONAL)]:
            raise DataError(
                f"{self.name} cannot use the text in {shown(texts[0])}. Leave it out with {ignore_advice(texts)}."
            )
        refuse_infinite(rows)
        refuse_large(self.name, rows, squared=True)
        for each in (ReplaceMissingValues(), NominalToBinary()):
            steps.append(each.learn(rows, None))
            rows = steps[-1].apply(rows)
        steps.append(Selection(self, np.flatnonzero(rows.extremes.highest > rows.extremes.lowest).tolist()))
        if not (rows := steps[-1].apply(rows)).attributes:
            raise DataError(f"{self.name} needs an attribute that has at least two different values.")
        steps.append((Center() if self.centre_only else Standardize()).learn(rows, None))
        return Chain(self, tuple(steps)), steps[-1].apply(rows)

    def _name(self, vector: Floats, names: list[str]) -> str:
        is_cut = 0 < self.name_terms < len(names)
        order = unstable_order((-np.abs(vector).round(_TIE_DECIMALS)).tolist())[: self.name_terms if is_cut else None]
        terms = (
            "+" * (place > 0 and bool(vector[j] >= 0)) + aligned(vector[j], 5, 3) + names[j]
            for place, j in enumerate(order)
        )
        return "".join(terms) + "..." * is_cut
