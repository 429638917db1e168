"""MakeDensityBasedClusterer, which turns the hard clusters of any clusterer into a mixture."""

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
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.densities import Densities, DensityModel
from wekaclust.fitting.densities_text import density_blocks
from wekaclust.fitting.preparation import Training, prepare
from wekaclust.scheme.base import wrapped_option
from wekaclust.scheme.options import debug_option, option


@dataclass(frozen=True, kw_only=True)
class MakeDensityBasedClusterer(Clusterer):
    """Fit normal and nominal densities to the clusters of another clusterer, which gives it a log likelihood."""

    has_density = True
    min_deviation: float = option(
        "-M",
        1e-6,
        "Least standard deviation in a cluster. One that falls to this is replaced by that of all the rows. "
        "Lower it for attributes in very small units.",
    )
    clusterer: Clusterer = wrapped_option("SimpleKMeans")
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def option_words(self) -> list[str]:
        """Weka prints its two switches after the wrapped scheme's options."""
        words = super().option_words()
        wrapped_at = words.index("--")
        with_values = words[:4]  # -M and -W
        switches = words[4:wrapped_at]
        return with_values + words[wrapped_at:] + switches

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL, DATE), USES_WEIGHTS, self.unchecked, squares=True, deviations=True)

    def fit(self, data: Dataset) -> "DensityBasedModel":
        training = prepare(self, data)
        rows = _rows_for_wrapped_scheme(training)
        inner = self.clusterer.fit(rows)
        if unclustered := np.count_nonzero(inner.labels == UNCLUSTERED):
            raise DataError(
                f"{self.name} needs a cluster for every row, but {inner.scheme.name} left {unclustered} unclustered."
            )
        densities = self._densities(rows, Groups.of(inner.labels, inner.cluster_count))
        return DensityBasedModel(
            scheme=replace(self, clusterer=inner.scheme),
            attributes=data.attributes,
            cluster_count=inner.cluster_count,
            labels=densities.score(rows).labels,
            densities=densities,
            fills=training.fills,
            inner=inner,
        )

    def inherits_in_weka(self, first: Model, second: Model) -> bool:
        assert isinstance(first, DensityBasedModel)
        assert isinstance(second, DensityBasedModel)
        return self.clusterer.inherits_in_weka(first.inner, second.inner)

    def _densities(self, rows: Dataset, groups: Groups) -> Densities:
        """Maximum-likelihood estimates for each cluster. An empty one gets the widest density there is, as in Weka."""
        totals = tally(rows, groups)
        sizes = totals.sizes[:, None]
        is_empty = sizes <= 0
        means = np.where(is_empty, 0, totals.centres())
        variances = _squared_errors(rows, groups, means) / np.where(is_empty, 1, sizes)

        least = self.min_deviation
        overall_deviations = deviations(rows)[0]
        replacements = np.where(overall_deviations <= least, least, overall_deviations)
        spread = np.sqrt(variances)
        spread = np.where(spread <= least, replacements, spread)
        spread = np.where(is_empty, LARGEST_DOUBLE, spread)
        if not (spread[:, rows.columns_of(*NUMBER_KINDS)] > 0).all():
            raise DataError(f"{self.name}: a deviation is 0. Raise -M from {least:g}.")
        priors = (1 + totals.sizes) / ordered_sum(1 + totals.sizes)
        log_root_two_pi = 0.5 * math.log(2 * math.pi)
        return Densities.of_clusters(rows, totals, priors, means, spread, log_root_two_pi)


@dataclass(frozen=True, eq=False, repr=False)
class DensityBasedModel(DensityModel):
    inner: Model

    def clustered_names(self) -> list[str]:
        return self.inner.clustered_names()

    def used_names(self) -> set[str]:
        """The densities cover every attribute, whatever the wrapped scheme looked at."""
        return {attribute.name for attribute in self.attributes}

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        """Without the wrapped model's centres, since the densities may put a row in another cluster than it did."""
        geometry = self.inner.geometry(self.fills.apply(training), self.fills.apply(data))
        return geometry._replace(centres=None)

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"wrapped": self.inner}

    def describe(self) -> str:
        return (
            f"MakeDensityBasedClusterer: \n\nWrapped clusterer: {self.inner.describe()}"
            f"\nFitted estimators (with ML estimates of variance):\n{density_blocks(self.attributes, self.densities)}"
        )


def _rows_for_wrapped_scheme(training: Training) -> Dataset:
    """The filled rows. Weka fills them with a filter, whose name joins the relation's, and a model may print that."""
    replace_missing = ReplaceMissingValues()
    filling = Filling(replace_missing, training.fills)
    return replace_missing.fitted(filling, training.filled).rows


def _squared_errors(rows: Dataset, groups: Groups, means: Floats) -> Floats:
    """Clusters x attributes: the weighted sum of squared differences from the cluster's mean."""
    errors = means[groups.labels] - rows.values
    errors *= rows.weights[:, None] * errors
    return tally(Dataset.from_array(errors), groups).sums
