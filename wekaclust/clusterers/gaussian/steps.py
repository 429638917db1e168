"""An iteration for a Gaussian mixture: `statistics`, which add up over any split of the rows, and `update`."""

import math
from collections.abc import Callable, Iterator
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

FULL, TIED, DIAGONAL, SPHERICAL = KINDS = ("full", "tied", "diagonal", "spherical")
_BLOCK_CELLS, _FEWEST_BLOCK_ROWS, _FEWEST_SPAN_BLOCKS, _MOST_SPANS = 1 << 17, 128, 4, 32
_ROUNDING = 2.0**-42  # well above the relative error of a sum of products


class Form(NamedTuple):
    """What the covariances may be."""

    kind: str
    ridge: float  # added to every variance

    @property
    def has_correlations(self) -> bool:
        return self.kind in (FULL, TIED)

    def shape(self, clusters: int, width: int) -> tuple[int, ...]:
        shapes = {FULL: (clusters, width, width), TIED: (width, width), DIAGONAL: (clusters, width)}
        return shapes.get(self.kind, (clusters,))

    def free_parameters(self, clusters: int, width: int) -> int:
        cells = math.prod(self.shape(clusters, width))
        return (
            clusters - 1 + clusters * width + (cells * (width + 1) // (2 * width) if self.has_correlations else cells)
        )


class Parameters(NamedTuple):
    form: Form
    weights: Floats
    means: Floats  # clusters x attributes
    covariances: Floats  # in the shape of the form
    whiteners: Floats  # inverse Cholesky factors or, without correlations, a row of inverse deviations to a cluster

    @classmethod
    def of(cls, form: Form, weights: Floats, means: Floats, covariances: Floats) -> "Parameters":
        """Matrices must be positive definite, and variances above 0."""
        if form.has_correlations:
            # Factoring correlations keeps attributes in small units from drowning in those in large ones.
            deviations = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1))[..., None, :]
            factors = np.linalg.cholesky(covariances / deviations / deviations.swapaxes(-1, -2))
            whiteners = np.linalg.inv(factors) / deviations
        else:
            whiteners = np.ones(means.shape) / np.sqrt(covariances.reshape(len(means), -1))
        return cls(form, weights, means, covariances, whiteners)

    def variances(self) -> Floats:
        """Clusters x attributes, whatever the form."""
        return np.broadcast_to(self._diagonals(self.covariances), self.means.shape)

    def log_peaks(self) -> Floats:
        """Of each weighted density, at its mean."""
        log_scales = np.log(self._diagonals(self.whiteners)).sum(axis=-1)
        return np.log(self.weights) + log_scales - self.means.shape[1] * math.log(2 * math.pi) / 2

    def _diagonals(self, array: Floats) -> Floats:
        if self.form.has_correlations:
            return np.diagonal(array, axis1=-2, axis2=-1)
        return array.reshape(len(self.means), -1)


class Statistics(NamedTuple):
    """Weighted sums for each cluster. They are taken about its mean so far, so no variance cancels far from 0."""

    form: Form
    origins: Floats
    log_likelihood: float
    sizes: Floats
    sums: Floats
    products: Floats  # outer ones or, without correlations, squares

    def plus(self, other: "Statistics") -> "Statistics":
        """Both must come from the same parameters."""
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


def statistics(parameters: Parameters, rows: Dataset) -> Statistics:
    """The E step, on rows without missing values. There may be none."""
    form, means = parameters.form, parameters.means

    def of_block(block: slice) -> Statistics:
        offsets, weights = _offsets(rows.values[block], means), rows.weights[block]
        shares, log_densities = _responsibilities(parameters, offsets)
        return _moments(form, means, offsets, shares * weights, float((log_densities * weights).sum()))

    with np.errstate(all="ignore"):
        return reduce(Statistics.plus, map(of_block, _blocks(len(rows), means)))


def update(statistics: Statistics) -> Parameters:
    """The M step. A cluster that no row belongs to keeps its mean, with a weight of 0."""
    form, origins, _, sizes, sums, products = statistics
    weights, divisors = sizes / sizes.sum(), np.where(sizes > 0, sizes, 1)[:, None]
    shifts, width = sums / divisors, origins.shape[1]
    if form.has_correlations:
        moments = products / divisors[:, None]
        # Among large values the ridge would be lost in rounding, and the matrix might have no Cholesky factor.
        ridges = np.maximum(form.ridge, _ROUNDING * width * np.diagonal(moments, axis1=1, axis2=2))
        covariances = moments - shifts[:, :, None] * shifts[:, None] + ridges[:, None] * np.eye(width)
        if form.kind == TIED:
            covariances = (weights[:, None, None] * covariances).sum(axis=0)
    else:
        covariances = np.maximum(products / divisors - shifts * shifts, 0) + form.ridge
        if form.kind == SPHERICAL:
            covariances = covariances.mean(axis=1)
    return Parameters.of(form, weights, origins + shifts, covariances)


def converge(start: Parameters, gather: Callable[[Parameters], Statistics], least_gain: float, limit: int) -> Outcome:
    """`gather` gives the statistics of all the rows, wherever they are kept."""
    parameters, before = start, -math.inf
    for iteration in track(range(1, limit + 1), f"Fitting {len(start.weights)} Gaussians"):
        sums = gather(parameters)
        parameters, per_row = update(sums), sums.log_likelihood / sums.sizes.sum()
        if per_row - before < least_gain:
            return Outcome(parameters, iteration, True)
        before = per_row
    return Outcome(parameters, limit, False)


def gathered(rows: Dataset, parameters: Parameters) -> Statistics:
    def of_part(part: Dataset) -> Statistics:
        tasks = [partial(statistics, parameters, span) for span in spans_of(part, parameters.means)]
        return reduce(Statistics.plus, run_all(tasks))

    return reduce(Statistics.plus, rows.each(of_part))


def spans_of(rows: Dataset, means: Floats) -> list[Dataset]:
    """Work for threads. The cuts ignore how many there are, so the sums do too."""
    count = _span_count(len(rows), means.size)
    spans = (slice(*ends) for ends in pairwise(len(rows) * span // count for span in range(count + 1)))
    return [replace(rows, cells=rows.values[span], weights=rows.weights[span], written_sparse=None) for span in spans]


def from_responsibilities(form: Form, rows: Dataset, shares: Callable[[Dataset, int], Floats | Bools]) -> Parameters:
    """`shares` gives clusters x rows, for a part of the rows and the number of its first."""
    # Any point near a cluster will do as its origin, and a row of its own is exact in a constant attribute.
    origins = rows.take(rows.first_greatest(lambda part, first: shares(part, first) * part.weights)).values

    def of_part(part: Dataset, first: int) -> Statistics:
        weighted = shares(part, first) * part.weights
        of_blocks = (
            _moments(form, origins, _offsets(part.values[block], origins), weighted[:, block], 0.0)
            for block in _blocks(len(part), origins)
        )
        return reduce(Statistics.plus, of_blocks)

    return update(reduce(Statistics.plus, rows.each_from(of_part)))


def assignment(parameters: Parameters, rows: Dataset) -> Assignment:
    """A row so far out that its distances overflow is unclustered."""
    means = parameters.means
    shares, log_densities = np.empty((len(rows), len(means))), np.empty(len(rows))
    with np.errstate(all="ignore"):
        for block in _blocks(len(rows), means):
            shares.T[:, block], log_densities[block] = _responsibilities(
                parameters, _offsets(rows.values[block], means)
            )
    return Assignment(np.where(np.isnan(log_densities), UNCLUSTERED, shares.argmax(axis=1)), shares, log_densities)


def bytes_needed(form: Form, count: int, clusters: int, width: int) -> int:
    """Roughly: responsibilities, each span's products and the M step's, and a block's offsets."""
    products = width * width if form.has_correlations else width
    spans, block = _span_count(count, clusters * width), min(count, _block_rows(clusters * width))
    return 8 * clusters * (3 * count + (spans + 8) * products + 3 * block * width)


def _block_rows(cells_per_row: int) -> int:
    return max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // cells_per_row)


def _span_count(count: int, cells_per_row: int) -> int:
    return max(1, min(_MOST_SPANS, count // (_FEWEST_SPAN_BLOCKS * _block_rows(cells_per_row))))


def _blocks(count: int, means: Floats) -> Iterator[slice]:
    """At least one, each small enough for its offsets to stay in the cache."""
    step = _block_rows(means.size)
    return (slice(start, start + step) for start in range(0, max(count, 1), step))


def _offsets(values: Floats, means: Floats) -> Floats:
    """Clusters x attributes x rows: numpy is fast only along a long last axis."""
    return np.ascontiguousarray(values.T) - means[:, :, None]


def _responsibilities(parameters: Parameters, offsets: Floats) -> tuple[Floats, Floats]:
    """Clusters x rows, and each row's log density."""
    whiteners = parameters.whiteners
    white = whiteners @ offsets if parameters.form.has_correlations else whiteners[:, :, None] * offsets
    joint = parameters.log_peaks()[:, None] - 0.5 * np.einsum("kdr,kdr->kr", white, white)
    peaks = joint.max(axis=0)
    shares = np.exp(joint - peaks)
    totals = shares.sum(axis=0)
    return shares / totals, peaks + np.log(totals)


def _moments(form: Form, origins: Floats, offsets: Floats, shares: Floats, log_likelihood: float) -> Statistics:
    """Overwrites the offsets."""
    sums = (offsets @ shares[:, :, None])[..., 0]
    offsets *= np.sqrt(shares)[:, None]  # a matrix times its own transpose takes less work, and is exactly symmetric
    products = offsets @ offsets.swapaxes(1, 2) if form.has_correlations else np.einsum("kdr,kdr->kd", offsets, offsets)
    return Statistics(form, origins, log_likelihood, shares.sum(axis=1), sums, products)
