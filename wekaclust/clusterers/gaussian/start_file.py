"""Reading and checking the JSON file of -start, which gives a Gaussian mixture its first parameters."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.gaussian.steps import Form, Parameters, assignment
from wekaclust.data.dataset import Dataset
from wekaclust.data.source import load
from wekaclust.errors import DataError, shown

_KEYS = ("weights", "means", "covariances")


def read_start(form: Form, rows: Dataset, path: str) -> Parameters:
    given = _read_fields(path)
    weights = _finite_array(path, "weights", given["weights"], None)
    if (weights < 0).any() or not 0 < weights.max() < 1e100:
        raise DataError(f"{path}: the weights must be from 0 to below 1e100, and not all 0.")
    clusters = len(weights)
    width = len(rows.attributes)
    listed_means = _means_as_lists(path, given["means"], rows.names)
    means = _finite_array(path, "means", listed_means, (clusters, width))
    covariances = _finite_array(path, f"{form.kind} covariances", given["covariances"], form.shape(clusters, width))
    if not _are_covariances(form, covariances):
        wanted = "symmetric and positive definite" if form.has_correlations else "above 0"
        raise DataError(f"{path}: the covariances must be {wanted}.")
    start = Parameters.of(form, weights / weights.sum(), means, covariances)
    if _would_overflow(start, rows):
        raise DataError(f"{path}: the clusters lie too far from the rows to start from. Check the means and units.")
    return start


def _read_fields(path: str) -> dict[str, Any]:
    """The fields may stand alone, or inside the whole report that --json writes."""
    import json

    content = load(path, "utf-8").text
    try:
        given = json.loads(content)
    except (ValueError, RecursionError) as failure:
        raise DataError(f"{path} is not JSON ({failure}). -start takes what --json writes.") from None
    for wrapper in ("model", "wrapped"):
        if isinstance(given, dict) and wrapper in given:
            given = given[wrapper]
    if not isinstance(given, dict) or not all(key in given for key in _KEYS):
        raise DataError(f'{path} must hold "weights", "means" and "covariances", as --json writes them.')
    return given


def _means_as_lists(path: str, means: Any, names: Sequence[str]) -> Any:
    """A mean may be a list, or give its values by name as --json does."""
    if not isinstance(means, list) or not all(isinstance(mean, dict) for mean in means):
        return means
    for mean in means:
        if list(mean) != list(names):  # the covariances have no names to be reordered by
            raise DataError(f"{path}: each mean must name the attributes in order: {shown(', '.join(names))}.")
    return [list(mean.values()) for mean in means]


def _finite_array(path: str, title: str, given: Any, shape: tuple[int, ...] | None) -> Floats:
    """Without a shape, any flat list that is not empty will do."""
    wanted = " x ".join(map(str, shape)) if shape else "a list of"
    refusal = DataError(f"{path}: the {title} must be {wanted} finite numbers.")
    try:
        array = np.array(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise refusal from None
    has_shape = array.shape == shape if shape else array.ndim == 1 and array.size > 0
    if not has_shape or not np.isfinite(array).all():
        raise refusal
    return array


def _are_covariances(form: Form, given: Floats) -> bool:
    if not form.has_correlations:
        return bool((given > 0).all())
    variances = np.diagonal(given, axis1=-2, axis2=-1)
    if not (variances > 0).all():
        return False
    # The tolerances are put to correlations, so that they do not depend on the attributes' units.
    with np.errstate(all="ignore"):
        correlations = given / np.sqrt(variances[..., None, :]) / np.sqrt(variances[..., None])
        asymmetry = abs(correlations - correlations.swapaxes(-1, -2))
    if not (asymmetry < 1e-6).all():
        return False
    least_eigenvalue = np.linalg.eigvalsh(correlations).min()
    return bool(least_eigenvalue > 1e-14 * given.shape[-1])


def _would_overflow(start: Parameters, rows: Dataset) -> bool:
    """Whether some row has no finite log density, or the sums of squares about the means could not be held."""

    def least_log_density(part: Dataset) -> float:
        log_densities = np.asarray(assignment(start, part).log_densities)
        return np.min(log_densities, initial=0)

    least = np.min(rows.each(least_log_density))
    with np.errstate(over="ignore"):
        squares = np.abs(start.means).max() ** 2 * rows.total_weight
    return not (np.isfinite(least) and np.isfinite(squares))
