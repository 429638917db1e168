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
from wekaclust.memory import require_memory
from wekaclust.progress import note

INTERNAL = ("sse", "silhouette", "calinski_harabasz", "davies_bouldin")
EXTERNAL = Agreement._fields


class Metrics(NamedTuple):
    """An index that is not defined, as with a single cluster, is None."""

    indices: dict[str, float | None]
    clusters: Ints  # those that have rows
    centre_distances: Floats  # between those
    silhouettes: Silhouettes | None  # its rows are places among the evaluated rows
    rows: int  # that the indices cover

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
    clusters, kept = np.flatnonzero(evaluation.counts), np.flatnonzero(evaluation.labels != UNCLUSTERED)
    if not len(kept):
        return Metrics(indices, clusters, np.zeros((0, 0)), None, 0)
    space, rows, own_centres = geometry_of(run)
    rows = rows.take(kept) if evaluation.unclustered else rows
    refuse_large("the indices", rows, squared=True)
    require_memory(32 * len(clusters) ** 2, f"comparing {len(clusters):,} centres", "Ask for fewer clusters.")
    if rows.is_weighted:
        note("the indices count every row once, whatever its weight.")
        rows = replace(rows, weights=np.ones(len(rows)))
    labels, sizes = np.searchsorted(clusters, evaluation.labels[kept]), evaluation.counts[clusters]

    def as_rows(centres: Floats) -> Dataset:
        return Dataset(rows.relation, rows.attributes, centres, np.ones(len(centres)))

    means = as_rows(tally(rows, Groups.of(labels, len(clusters))).centres())
    to_own_mean = space.paired_distances(means.values, rows, labels)
    between = space.distances(means.values, means)
    indices["sse"] = within = float(to_own_mean @ to_own_mean)
    found = None
    if 1 < len(clusters) < len(rows):
        to_overall = space.distances(whole_tally(rows).centres(), means)[0]
        spread = float(sizes @ to_overall**2) / (len(clusters) - 1)
        indices["calinski_harabasz"] = spread / (within / (len(rows) - len(clusters))) if within else 1.0
        indices["davies_bouldin"] = _davies_bouldin(np.bincount(labels, to_own_mean) / sizes, between)
        found = silhouettes(space, rows, labels)
        indices["silhouette"], found = float(found.values.mean()), found._replace(rows=kept[found.rows])
    if own_centres is not None:
        between = space.distances(own_centres[clusters], as_rows(own_centres[clusters]))
    np.fill_diagonal(between, 0)
    return Metrics(indices, clusters, between, found, len(rows))


def _davies_bouldin(radii: Floats, between: Floats) -> float:
    """A pair of clusters whose centres coincide does not count."""
    apart = np.where(between > 0, between, np.inf)
    np.fill_diagonal(apart, np.inf)
    return float(((radii[:, None] + radii) / apart).max(axis=1).mean())
