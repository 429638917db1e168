"""PrincipalComponents, which projects the rows onto their directions of greatest variance."""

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
        attributes = (*self.components, *classes.attributes)
        cells = np.hstack([values, classes.values])
        return Dataset(f"{data.relation}_principal components", attributes, cells, data.weights, data.written_sparse)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        every_prepared_column = set(range(len(self.vectors)))  # each component is made from all of them
        sources = self.preparation.pruned(header, every_prepared_column).sources
        return Pruned(self, sources.union(self.class_columns))


@dataclass(frozen=True, kw_only=True)
class PrincipalComponents(Filter):
    """Replace the attributes with their principal components (Hotelling, 1933).

    Missing values are filled and nominal attributes made binary first. A component's sign makes its largest
    coefficient positive, the first among equals.
    """

    variance: float = option(
        "-R",
        0.95,
        "Keep enough components to cover this share of the variance. Lower it for fewer.",
        above=0,
        maximum=1,
    )
    name_terms: int = option("-A", 5, "Name a component after this many of its largest terms; all if not positive.")
    most_components: int = option("-M", -1, "Keep at most this many components; no limit if not positive.")
    centre_only: bool = option(
        "-C", False, "Centre the attributes without standardising them. Use it when they share one unit."
    )
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Projection:
        preparation, rows = self._prepare(data, class_column)
        width = len(rows.attributes)
        require_memory(32 * width * width, f"the covariances of {width:,} attributes", "Use fewer attributes.")
        with stage(self.name):
            covariances = rows.values.T @ rows.values / (len(rows) - 1)
            variances, vectors = np.linalg.eigh(covariances)  # in ascending order
        count = self._component_count(variances[::-1])
        vectors = _with_fixed_signs(vectors[:, ::-1][:, :count])
        note_difference("the sign of a principal component makes its largest coefficient positive; Weka's has no rule.")
        names: list[str] = []
        for vector in vectors.T:
            names.append(free_name(self._name(vector, rows.names), names))
        components = [Attribute(name) for name in names]
        class_columns = [] if class_column is None else [class_column]
        return Projection(self, preparation, vectors, components, class_columns)

    def _prepare(self, data: Dataset, class_column: int | None) -> tuple[Chain, Dataset]:
        """The steps that turn the attributes into centred numbers that vary, and the rows that they give."""
        without_class = Selection(self, [column for column in range(len(data.attributes)) if column != class_column])
        rows = without_class.apply(data)
        self._refuse_unusable(rows)
        filling = ReplaceMissingValues().learn(rows, None)
        rows = filling.apply(rows)
        indicators = NominalToBinary().learn(rows, None)
        rows = indicators.apply(rows)
        varies = rows.extremes.highest > rows.extremes.lowest
        without_constants = Selection(self, np.flatnonzero(varies).tolist())
        rows = without_constants.apply(rows)
        if not rows.attributes:
            raise DataError(f"{self.name} needs an attribute that has at least two different values.")
        scaler = Center() if self.centre_only else Standardize()
        scaling = scaler.learn(rows, None)
        steps = (without_class, filling, indicators, without_constants, scaling)
        return Chain(self, steps), scaling.apply(rows)

    def _refuse_unusable(self, rows: Dataset) -> None:
        texts = [rows.names[column] for column in rows.columns_of(STRING, RELATIONAL)]
        if texts:
            raise DataError(
                f"{self.name} cannot use the text in {shown(texts[0])}. Leave it out with {ignore_advice(texts)}."
            )
        refuse_infinite(rows)
        refuse_large(self.name, rows, squared=True)

    def _component_count(self, descending_variances: Floats) -> int:
        covered = np.maximum(descending_variances, 0).cumsum()
        is_enough = covered / covered[-1] >= self.variance
        count = 1 + int(is_enough.argmax())
        return min(count, self.most_components) if self.most_components > 0 else count

    def _name(self, vector: Floats, names: list[str]) -> str:
        """The component's formula, largest terms first, such as `0.956humidity+0.294temperature...`."""
        order = unstable_order((-_magnitudes(vector)).tolist())
        is_cut = 0 < self.name_terms < len(names)
        if is_cut:
            order = order[: self.name_terms]
        parts = []
        for place, column in enumerate(order):
            if place > 0 and vector[column] >= 0:
                parts.append("+")
            parts.append(aligned(vector[column], 5, 3) + names[column])
        if is_cut:
            parts.append("...")
        return "".join(parts)


def _with_fixed_signs(vectors: Floats) -> Floats:
    """Negate each column whose largest coefficient is negative."""
    largest = _magnitudes(vectors).argmax(axis=0)
    signs = np.sign(vectors[largest, np.arange(len(largest))])
    return vectors * signs + 0.0  # adding 0.0 turns -0.0 into 0.0


def _magnitudes(coefficients: Floats) -> Floats:
    return np.abs(coefficients).round(_TIE_DECIMALS)
