"""Where a Gaussian mixture starts: k-means, random responsibilities, or parameters in a file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.gaussian.steps import Form, Parameters, assignment, from_responsibilities
from wekaclust.clusterers.kmeans.scheme import PLUS_PLUS, SimpleKMeans
from wekaclust.data.dataset import Dataset
from wekaclust.data.source import load
from wekaclust.errors import DataError, shown

_KMEANS_ITERATIONS = 50  # EM goes on from there, so the slow last moves would be wasted
_KEYS = ("weights", "means", "covariances")


def from_kmeans(form: Form, rows: Dataset, clusters: int, seeds: range) -> Parameters:
    """From the best run, on scaled attributes so that units do not matter. It may fill fewer clusters than asked."""
    kmeans = SimpleKMeans(clusters=clusters, init=PLUS_PLUS, max_iterations=_KMEANS_ITERATIONS)
    space = kmeans.distance.fit(rows)
    centres = min(kmeans.partitions(rows, space, seeds), key=lambda run: run.error).converged.centres
    filled = np.unique(np.concatenate(rows.each(lambda part: np.unique(space.nearest(centres, part).labels))))
    return from_responsibilities(form, rows, lambda part, _: filled[:, None] == space.nearest(centres, part).labels)


def from_random(form: Form, rows: Dataset, clusters: int, seed: int) -> Parameters:
    count = len(rows)

    def shares(part: Dataset, first: int) -> Floats:
        """The part's columns of one stream that fills clusters x rows."""
        streams = (np.random.PCG64(seed % 2**32).advance(cluster * count + first) for cluster in range(clusters))
        drawn = np.array([np.random.Generator(stream).random(len(part)) for stream in streams])
        return drawn / drawn.sum(axis=0)

    return from_responsibilities(form, rows, shares)


def from_file(form: Form, rows: Dataset, path: str) -> Parameters:
    given = _read_fields(path)
    weights = _array(path, "weights", given["weights"], None)
    if (weights < 0).any() or not 0 < weights.max() < 1e100:
        raise DataError(f"{path}: the weights must be from 0 to below 1e100, and not all 0.")
    shape = (len(weights), len(rows.attributes))
    means = _array(path, "means", _in_order(path, given["means"], rows.names), shape)
    covariances = _array(path, f"{form.kind} covariances", given["covariances"], form.shape(*shape))
    if not _are_covariances(form, covariances):
        wanted = "symmetric and positive definite" if form.has_correlations else "above 0"
        raise DataError(f"{path}: the covariances must be {wanted}.")
    start = Parameters.of(form, weights / weights.sum(), means, covariances)
    least = np.min(rows.each(lambda part: np.min(np.asarray(assignment(start, part).log_densities), initial=0)))
    with np.errstate(over="ignore"):
        reach = np.abs(means).max() ** 2 * rows.total_weight + least
    if not np.isfinite(reach):
        raise DataError(f"{path}: the clusters lie too far from the rows to start from. Check the means and units.")
    return start


def _read_fields(path: str) -> dict[str, Any]:
    import json

    content = load(path, "utf-8").text
    try:
        given = json.loads(content)
    except (ValueError, RecursionError) as failure:
        raise DataError(f"{path} is not JSON ({failure}). -start takes what --json writes.") from None
    for wrapper in ("model", "wrapped"):
        given = given.get(wrapper, given) if isinstance(given, dict) else given
    if not isinstance(given, dict) or not all(key in given for key in _KEYS):
        raise DataError(f'{path} must hold "weights", "means" and "covariances", as --json writes them.')
    return given


def _in_order(path: str, means: Any, names: Sequence[str]) -> Any:
    """A mean may be a list, or give its values by name as --json does."""
    if not isinstance(means, list) or not all(isinstance(mean, dict) for mean in means):
        return means
    for mean in means:
        if list(mean) != list(names):  # the covariances have no names to be reordered by
            raise DataError(f"{path}: each mean must name the attributes in order: {shown(', '.join(names))}.")
    return [list(mean.values()) for mean in means]


def _array(path: str, title: str, given: Any, shape: tuple[int, ...] | None) -> Floats:
    """Without a shape, any list that is not empty will do."""
    refusal = DataError(f"{path}: the {title} must be {' x '.join(map(str, shape or ['a list of']))} finite numbers.")
    try:
        array = np.array(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise refusal from None
    if array.shape != (shape or (max(array.size, 1),)) or not np.isfinite(array).all():
        raise refusal
    return array


def _are_covariances(form: Form, given: Floats) -> bool:
    variances = np.diagonal(given, axis1=-2, axis2=-1) if form.has_correlations else given
    if not (is_positive := bool((variances > 0).all())) or not form.has_correlations:
        return is_positive
    with np.errstate(all="ignore"):
        correlations = given / np.sqrt(variances[..., None, :]) / np.sqrt(variances[..., None])
        is_symmetric = (abs(correlations - correlations.swapaxes(-1, -2)) < 1e-6).all()
    return bool(is_symmetric and np.linalg.eigvalsh(correlations).min() > 1e-14 * given.shape[-1])
