"""Validity indices of a run, in the scheme's own distance. Unclustered rows are left out, and each row counts once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wekaclust.analysis.agreement import Agreement, agreement
from wekaclust.analysis.silhouette import Silhouettes, silhouettes
from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.data.finite import refuse_large
from wekaclust.data.statistics import Groups, tally, whole_tally
from wekaclust.evaluation.modes import Run
from wekaclust.fitting.base import UNCLUSTERED, Geometry
from wekaclust.fitting.variance_ratio import calinski_harabasz
from wekaclust.memory import require_memory
from wekaclust.progress import note

INTERNAL = ("sse", "silhouette", "calinski_harabasz", "davies_bouldin")
EXTERNAL = Agreement._fields


class Metrics(NamedTuple):
    """An index that is not defined, as with a single cluster, is None."""

    indices: dict[str, float | None]
    clusters: Ints  # the numbers of the clusters that have rows
    centre_distances: Floats  # between those clusters
    silhouettes: Silhouettes | None  # its rows are places among the evaluated rows
    rows: int  # how many rows the indices cover

    @property
    def is_sampled(self) -> bool:
        return self.silhouettes is not None and len(self.silhouettes.rows) < self.rows


def geometry_of(run: Run) -> Geometry:
    """The evaluated rows as the evaluated model sees them."""
    fit = run.fits[-1]
    return fit.model.geometry(fit.rows, run.evaluated_rows())


def measure(run: Run) -> Metrics:
    indices: dict[str, float | None] = dict.fromkeys((*INTERNAL, *EXTERNAL))
    evaluation = run.evaluation
    if evaluation.classes and evaluation.classes.counts.any():
        indices |= agreement(evaluation.classes.counts)._asdict()
    clusters = np.flatnonzero(evaluation.counts)
    clustered = np.flatnonzero(evaluation.labels != UNCLUSTERED)
    if not len(clustered):
        return Metrics(indices, clusters, np.zeros((0, 0)), None, 0)

    space, rows, model_centres = geometry_of(run)
    if evaluation.unclustered:
        rows = rows.take(clustered)
    refuse_large("the indices", rows, squared=True)
    require_memory(32 * len(clusters) ** 2, f"comparing {len(clusters):,} centres", "Ask for fewer clusters.")
    if rows.is_weighted:
        note("the indices count every row once, whatever its weight.")
        rows = replace(rows, weights=np.ones(len(rows)))
    labels = np.searchsorted(clusters, evaluation.labels[clustered])  # renumbered to skip the empty clusters
    sizes = evaluation.counts[clusters]

    means = _as_rows(tally(rows, Groups.of(labels, len(clusters))).centres(), rows)
    to_own_mean = space.paired_distances(means.values, rows, labels)
    centre_distances = space.distances(means.values, means)
    within = float(to_own_mean @ to_own_mean)
    indices["sse"] = within

    row_silhouettes = None
    if 1 < len(clusters) < len(rows):
        to_overall_mean = space.distances(whole_tally(rows).centres(), means)[0]
        between = float(sizes @ to_overall_mean**2)
        indices["calinski_harabasz"] = calinski_harabasz(between, within, len(rows), len(clusters)) if within else 1.0
        radii = np.bincount(labels, to_own_mean) / sizes
        indices["davies_bouldin"] = _davies_bouldin(radii, centre_distances)
        found = silhouettes(space, rows, labels)
        indices["silhouette"] = float(found.values.mean())
        row_silhouettes = Silhouettes(clustered[found.rows], found.values)

    # The indices are defined on means, but the distances that are reported are between the model's own centres.
    if model_centres is not None:
        centres = _as_rows(model_centres[clusters], rows)
        centre_distances = space.distances(centres.values, centres)
    np.fill_diagonal(centre_distances, 0)
    return Metrics(indices, clusters, centre_distances, row_silhouettes, len(rows))


def _as_rows(centres: Floats, like: Dataset) -> Dataset:
    return Dataset(like.relation, like.attributes, centres, np.ones(len(centres)))


def _davies_bouldin(radii: Floats, centre_distances: Floats) -> float:
    """A pair of clusters whose centres coincide does not count."""
    separations = np.where(centre_distances > 0, centre_distances, np.inf)
    np.fill_diagonal(separations, np.inf)
    similarities = (radii[:, None] + radii) / separations
    return float(similarities.max(axis=1).mean())
