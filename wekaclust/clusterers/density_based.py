"""MakeDensityBasedClusterer."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import DATE, NOMINAL, NUMBER_KINDS, NUMERIC, Dataset
from wekaclust.data.statistics import Groups, deviations, tally
from wekaclust.errors import DataError
from wekaclust.filters.base import unchecked_option
from wekaclust.filters.replace_missing import Filling, ReplaceMissingValues
from wekaclust.fitting.base import UNCLUSTERED, Clusterer, Geometry, Model
from wekaclust.fitting.checks import (
    USES_WEIGHTS,
    Needs,
)
from wekaclust.fitting.densities import Densities, DensityModel
from wekaclust.fitting.densities_text import density_blocks
from wekaclust.fitting.preparation import prepare
from wekaclust.scheme.base import wrapped_option
from wekaclust.scheme.options import debug_option, option


@dataclass(frozen=True, kw_only=True)
class MakeDensityBasedClusterer(Clusterer):
    """Fit normal and nominal densities to the clusters of another clusterer, which gives it a log likelihood."""

    has_density = True
    min_deviation: float = option("-M", 1e-6, "A deviation that falls to this is reset to that of all the rows.")
    clusterer: Clusterer = wrapped_option("SimpleKMeans")
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def option_words(self) -> list[str]:
        """Weka prints its two switches after the wrapped scheme's options."""
        words = super().option_words()
        end = words.index("--")
        return [*words[:4], *words[end:], *words[4:end]]

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL, DATE), USES_WEIGHTS, self.unchecked, squares=True, deviations=True)

    def fit(self, data: Dataset) -> "DensityBasedModel":
        prepare(self, data)
        filling, rows = ReplaceMissingValues().fit(data)
        assert isinstance(filling, Filling)
        inner = self.clusterer.fit(rows)
        if unclustered := np.count_nonzero(inner.labels == UNCLUSTERED):
            raise DataError(
                f"{self.name} needs a cluster for every row, but {inner.scheme.name} left {unclustered} unclustered."
            )
        densities = self._densities(rows, Groups.of(inner.labels, inner.cluster_count))
        scheme, labels = replace(self, clusterer=inner.scheme), densities.score(rows).labels
        return DensityBasedModel(scheme, data.attributes, inner.cluster_count, labels, densities, filling.fills, inner)

    def inherits_in_weka(self, first: Model, second: Model) -> bool:
        assert isinstance(first, DensityBasedModel)
        assert isinstance(second, DensityBasedModel)
        return self.clusterer.inherits_in_weka(first.inner, second.inner)

    def _densities(self, rows: Dataset, groups: Groups) -> Densities:
        totals = tally(rows, groups)
        is_empty = totals.sizes[:, None] <= 0
        means = np.where(is_empty, 0, totals.centres())
        spread = np.sqrt(_squared_errors(rows, groups, means) / np.where(is_empty, 1, totals.sizes[:, None]))
        least, overall = self.min_deviation, deviations(rows)[0]
        spread = np.where(spread <= least, np.where(overall <= least, least, overall), spread)
        spread = np.where(is_empty, LARGEST_DOUBLE, spread)
        if not (spread[:, rows.columns_of(*NUMBER_KINDS)] > 0).all():
            raise DataError(f"{self.name}: a deviation is 0. Raise -M from {least:g}.")
        priors = (1 + totals.sizes) / ordered_sum(1 + totals.sizes)
        return Densities.of_clusters(rows, totals, priors, means, spread, 0.5 * math.log(2 * math.pi))


@dataclass(frozen=True, eq=False, repr=False)
class DensityBasedModel(DensityModel):
    inner: Model

    def clustered_names(self) -> list[str]:
        return self.inner.clustered_names()

    def used_names(self) -> set[str]:
        """The densities cover every attribute, whatever the wrapped scheme looked at."""
        return {attribute.name for attribute in self.attributes}

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        return self.inner.geometry(self.fills.apply(training), self.fills.apply(data))._replace(centres=None)

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"wrapped": self.inner}

    def describe(self) -> str:
        return (
            f"MakeDensityBasedClusterer: \n\nWrapped clusterer: {self.inner.describe()}"
            f"\nFitted estimators (with ML estimates of variance):\n{density_blocks(self.attributes, self.densities)}"
        )


def _squared_errors(rows: Dataset, groups: Groups, means: Floats) -> Floats:
    errors = means[groups.labels] - rows.values
    errors *= rows.weights[:, None] * errors
    return tally(Dataset.from_array(errors), groups).sums
