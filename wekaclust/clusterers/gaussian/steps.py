"""EM for a Gaussian mixture.

The E step gives `statistics`, which add up over any split of the rows: into parts on Spark, spans for threads, and
blocks for the cache. The M step, `update`, needs only their sum.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.base import UNCLUSTERED, Assignment
from wekaclust.parallel import run_all
from wekaclust.progress import track
from wekaclust.work import spans

FULL = "full"
TIED = "tied"
DIAGONAL = "diagonal"
SPHERICAL = "spherical"
KINDS = (FULL, TIED, DIAGONAL, SPHERICAL)

# These four sizes decide the order of the sums, and so a model's last bits. That is why they are not in work.py.
_BLOCK_CELLS = 1 << 17
_FEWEST_BLOCK_ROWS = 128
_FEWEST_BLOCKS_PER_SPAN = 4
_MOST_SPANS = 32

_ROUNDING = 2.0**-42  # well above the relative error of a sum of products


class Form(NamedTuple):
    """The constraints on a mixture's covariances."""

    kind: str  # one of KINDS
    ridge: float  # added to every variance

    @property
    def has_correlations(self) -> bool:
        return self.kind in (FULL, TIED)

    def shape(self, clusters: int, width: int) -> tuple[int, ...]:
        """Of the array that holds all the covariances."""
        if self.kind == FULL:
            return (clusters, width, width)
        if self.kind == TIED:
            return (width, width)
        if self.kind == DIAGONAL:
            return (clusters, width)
        return (clusters,)

    def free_parameters(self, clusters: int, width: int) -> int:
        weights = clusters - 1
        means = clusters * width
        covariances = math.prod(self.shape(clusters, width))
        if self.has_correlations:  # a symmetric matrix is given by one triangle
            covariances = covariances * (width + 1) // (2 * width)
        return weights + means + covariances


class Parameters(NamedTuple):
    form: Form
    weights: Floats
    means: Floats  # clusters x attributes
    covariances: Floats  # in the shape of the form
    whiteners: Floats  # inverse Cholesky factors or, without correlations, inverse deviations for each cluster

    @classmethod
    def of(cls, form: Form, weights: Floats, means: Floats, covariances: Floats) -> "Parameters":
        """Matrices must be positive definite, and variances above 0."""
        if form.has_correlations:
            # Factoring correlations keeps attributes in small units from drowning in those in large ones.
            deviations = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1))[..., None, :]
            correlations = covariances / deviations / deviations.swapaxes(-1, -2)
            factors = np.linalg.cholesky(correlations)
            whiteners = np.linalg.inv(factors) / deviations
        else:
            whiteners = np.ones(means.shape) / np.sqrt(covariances.reshape(len(means), -1))
        return cls(form, weights, means, covariances, whiteners)

    def variances(self) -> Floats:
        """Clusters x attributes, whatever the form."""
        return np.broadcast_to(self._diagonals(self.covariances), self.means.shape)

    def log_peaks(self) -> Floats:
        """For each cluster, the log of its weight times its density at its own mean."""
        log_scales = np.log(self._diagonals(self.whiteners)).sum(axis=-1)
        return np.log(self.weights) + log_scales - self.means.shape[1] * math.log(2 * math.pi) / 2

    def _diagonals(self, array: Floats) -> Floats:
        if self.form.has_correlations:
            return np.diagonal(array, axis1=-2, axis2=-1)
        return array.reshape(len(self.means), -1)


class OffsetSums(NamedTuple):
    """Weighted sums for each cluster, of the rows' offsets from its origin.

    The origin is a point in or near the cluster. Sums of raw values would cancel in the variance of data far from 0.
    """

    form: Form
    origins: Floats
    log_likelihood: float
    sizes: Floats
    sums: Floats
    products: Floats  # outer products or, without correlations, squares

    def plus(self, other: "OffsetSums") -> "OffsetSums":
        """Both must have the same origins."""
        return self._replace(
            log_likelihood=self.log_likelihood + other.log_likelihood,
            sizes=self.sizes + other.sizes,
            sums=self.sums + other.sums,
            products=self.products + other.products,
        )


class Outcome(NamedTuple):
    parameters: Parameters
    iterations: int
    is_converged: bool


def statistics(parameters: Parameters, rows: Dataset) -> OffsetSums:
    """The E step, on rows without missing values. There may be no rows."""
    means = parameters.means

    def of_block(block: slice) -> OffsetSums:
        offsets = _offsets(rows.values[block], means)
        weights = rows.weights[block]
        responsibilities, log_densities = _responsibilities(parameters, offsets)
        log_likelihood = float((log_densities * weights).sum())
        return _moments(parameters.form, means, offsets, responsibilities * weights, log_likelihood)

    with np.errstate(all="ignore"):
        return reduce(OffsetSums.plus, map(of_block, _blocks(len(rows), means)))


def update(statistics: OffsetSums) -> Parameters:
    """The M step. A cluster that no row belongs to keeps its mean, with a weight of 0."""
    form = statistics.form
    sizes = statistics.sizes
    weights = sizes / sizes.sum()
    divisors = np.where(sizes > 0, sizes, 1)[:, None]
    shifts = statistics.sums / divisors  # from each origin to the new mean
    if form.has_correlations:
        width = shifts.shape[1]
        moments = statistics.products / divisors[:, None]
        # Among large values the ridge would be lost in rounding, and the matrix might have no Cholesky factor.
        rounding = _ROUNDING * width * np.diagonal(moments, axis1=1, axis2=2)
        ridges = np.maximum(form.ridge, rounding)
        covariances = moments - shifts[:, :, None] * shifts[:, None]
        covariances += ridges[:, None] * np.eye(width)
        if form.kind == TIED:
            covariances = (weights[:, None, None] * covariances).sum(axis=0)
    else:
        variances = statistics.products / divisors - shifts * shifts
        covariances = np.maximum(variances, 0) + form.ridge
        if form.kind == SPHERICAL:
            covariances = covariances.mean(axis=1)
    return Parameters.of(form, weights, statistics.origins + shifts, covariances)


def converge(start: Parameters, rows: Dataset, least_gain: float, max_iterations: int) -> Outcome:
    """Iterate until the log likelihood per row gains less than `least_gain`."""
    parameters = start
    previous_likelihood = -math.inf
    for iteration in track(range(1, max_iterations + 1), f"Fitting {len(start.weights)} Gaussians"):
        sums = gathered(rows, parameters)
        parameters = update(sums)
        likelihood = sums.log_likelihood / sums.sizes.sum()
        if likelihood - previous_likelihood < least_gain:
            return Outcome(parameters, iteration, is_converged=True)
        previous_likelihood = likelihood
    return Outcome(parameters, max_iterations, is_converged=False)


def gathered(rows: Dataset, parameters: Parameters) -> OffsetSums:
    """The statistics of all the rows, whether they are in memory or in parts."""

    def of_part(part: Dataset) -> OffsetSums:
        tasks = [partial(statistics, parameters, span) for span in spans_of(part, parameters.means)]
        return reduce(OffsetSums.plus, run_all(tasks))

    return reduce(OffsetSums.plus, rows.each(of_part))


def spans_of(rows: Dataset, means: Floats) -> list[Dataset]:
    """Runs of rows for threads to take. The cuts do not depend on the number of threads, so neither do the sums."""
    count = _span_count(len(rows), means.size)
    cuts = [len(rows) * span // count for span in range(count + 1)]
    return [
        replace(rows, cells=rows.values[start:stop], weights=rows.weights[start:stop], written_sparse=None)
        for start, stop in pairwise(cuts)
    ]


def from_responsibilities(
    form: Form, rows: Dataset, responsibilities: Callable[[Dataset, int], Floats | Bools]
) -> Parameters:
    """An M step. `responsibilities` gives clusters x rows, for a part of the rows and the number of its first row."""

    def weighted_responsibilities(part: Dataset, first_row: int) -> Floats:
        return responsibilities(part, first_row) * part.weights

    # Any point near a cluster will do as its origin, and a row of its own is exact in a constant attribute.
    origins = rows.take(rows.first_greatest(weighted_responsibilities)).values

    def of_part(part: Dataset, first_row: int) -> OffsetSums:
        weights = weighted_responsibilities(part, first_row)

        def of_block(block: slice) -> OffsetSums:
            offsets = _offsets(part.values[block], origins)
            return _moments(form, origins, offsets, weights[:, block], log_likelihood=0.0)

        return reduce(OffsetSums.plus, map(of_block, _blocks(len(part), origins)))

    return update(reduce(OffsetSums.plus, rows.each_from(of_part)))


def assignment(parameters: Parameters, rows: Dataset) -> Assignment:
    """Each row's likeliest cluster. A row so far out that its distances overflow is unclustered."""
    means = parameters.means
    probabilities = np.empty((len(rows), len(means)))
    log_densities = np.empty(len(rows))
    with np.errstate(all="ignore"):
        for block in _blocks(len(rows), means):
            offsets = _offsets(rows.values[block], means)
            probabilities.T[:, block], log_densities[block] = _responsibilities(parameters, offsets)
    labels = np.where(np.isnan(log_densities), UNCLUSTERED, probabilities.argmax(axis=1))
    return Assignment(labels, probabilities, log_densities)


def bytes_needed(form: Form, count: int, clusters: int, width: int) -> int:
    """A rough estimate for a fit to `count` rows, allowing for the temporary copies of each array."""
    cells_per_row = clusters * width
    product_cells = width * width if form.has_correlations else width
    responsibilities = 3 * count
    products = (_span_count(count, cells_per_row) + 8) * product_cells  # each span's, and those of the M step
    offsets = 3 * min(count, _block_rows(cells_per_row)) * width
    return 8 * clusters * (responsibilities + products + offsets)


def _block_rows(cells_per_row: int) -> int:
    return max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // cells_per_row)


def _span_count(count: int, cells_per_row: int) -> int:
    fewest_rows = _FEWEST_BLOCKS_PER_SPAN * _block_rows(cells_per_row)
    return max(1, min(_MOST_SPANS, count // fewest_rows))


def _blocks(count: int, means: Floats) -> list[slice]:
    """Runs of rows whose offsets stay in the cache. There is one even for no rows, so that a sum has a first term."""
    return spans(max(count, 1), _block_rows(means.size))


def _offsets(values: Floats, means: Floats) -> Floats:
    """Each row minus each mean, as clusters x attributes x rows: numpy is fast only along a long last axis."""
    return np.ascontiguousarray(values.T) - means[:, :, None]


def _responsibilities(parameters: Parameters, offsets: Floats) -> tuple[Floats, Floats]:
    """The responsibilities, as clusters x rows, and each row's log density."""
    if parameters.form.has_correlations:
        whitened = parameters.whiteners @ offsets
    else:
        whitened = parameters.whiteners[:, :, None] * offsets
    log_joint = parameters.log_peaks()[:, None] - 0.5 * _squared_lengths(whitened)
    # Densities are taken relative to each row's greatest, so that they cannot all underflow.
    greatest = log_joint.max(axis=0)
    relative = np.exp(log_joint - greatest)
    totals = relative.sum(axis=0)
    return relative / totals, greatest + np.log(totals)


def _squared_lengths(offsets: Floats) -> Floats:
    return np.einsum("kdr,kdr->kr", offsets, offsets)


def _moments(form: Form, origins: Floats, offsets: Floats, weights: Floats, log_likelihood: float) -> OffsetSums:
    """`weights` is clusters x rows. The offsets are overwritten."""
    sums = (offsets @ weights[:, :, None])[..., 0]
    offsets *= np.sqrt(weights)[:, None]  # a matrix times its own transpose takes less work, and is exactly symmetric
    products = offsets @ offsets.swapaxes(1, 2) if form.has_correlations else np.einsum("kdr,kdr->kd", offsets, offsets)
    return OffsetSums(form, origins, log_likelihood, weights.sum(axis=1), sums, products)
