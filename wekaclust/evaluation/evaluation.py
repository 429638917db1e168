"""What a model makes of some rows: counts, the log likelihood, and classes against clusters."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.compat.numbers import fixed
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NOMINAL, NUMERIC, Attribute, Dataset
from wekaclust.errors import DataError, shell_word, shown
from wekaclust.evaluation.class_mapping import NO_CLASS, map_classes
from wekaclust.fitting.base import UNCLUSTERED, Assignment, Model
from wekaclust.progress import note


class ClassesToClusters(NamedTuple):
    attribute: Attribute
    counts: Ints  # clusters x classes
    mapping: list[int]  # each cluster's class, or -1
    incorrect: int


class Evaluation(NamedTuple):
    rows: Dataset  # as they were read, with the ignored attributes and the class
    assignment: Assignment
    counts: Ints  # of rows, whatever their weights
    unclustered: int
    log_likelihood: float | None  # the mean over the clustered rows
    classes: ClassesToClusters | None
    carried: frozenset[str] = frozenset()  # the names of the columns that no cluster depends on

    def of_table(self, rows: Dataset, model: Model) -> "Evaluation":
        """For the same rows with all their columns."""
        return self._replace(rows=rows, carried=frozenset(rows.names).difference(model.used_names()))

    @property
    def labels(self) -> Ints:
        return self.assignment.labels


def check_class(data: Dataset, column: int) -> None:
    attribute = data.attributes[column]
    if attribute.kind != NOMINAL:
        fix = f" If its values are labels, add --nominal {shell_word(attribute.name)}." * (attribute.kind == NUMERIC)
        raise DataError(f"the class must be nominal, but {shown(attribute.name)} is {attribute.kind}.{fix}")
    if len(data) and np.isnan(data.select([column]).extremes.lowest[0]):
        raise DataError(f"no row has a value for the class {shown(attribute.name)}.")


class Counts(NamedTuple):
    """Of some rows. Those of separate rows add up."""

    clusters: Ints
    log_density: float | None  # summed over the clustered rows
    classes: Ints | None  # clusters x classes

    @classmethod
    def of(cls, rows: Dataset, assignment: Assignment, cluster_count: int, class_column: int | None) -> "Counts":
        labels, log_density, classes = assignment.labels, None, None
        is_clustered = labels != UNCLUSTERED
        if assignment.log_densities is not None:
            log_density = ordered_sum(assignment.log_densities[is_clustered])
        if class_column is not None and cluster_count:
            values, width = rows.select([class_column]).values[:, 0], len(rows.attributes[class_column].labels)
            is_scored = is_clustered & ~np.isnan(values)
            pairs = labels[is_scored] * width + values[is_scored].astype(np.int64)
            classes = np.bincount(pairs, minlength=cluster_count * width).reshape(cluster_count, -1)
        return cls(np.bincount(labels[is_clustered], minlength=cluster_count), log_density, classes)

    def plus(self, other: "Counts") -> "Counts":
        pairs: Iterable[tuple[Any, Any]] = zip(self, other, strict=True)
        return Counts._make(None if ours is None else ours + theirs for ours, theirs in pairs)

    def evaluation(self, rows: Dataset, assignment: Assignment, class_column: int | None) -> Evaluation:
        clustered, log_likelihood, classes = int(self.clusters.sum()), None, None
        if self.log_density is not None:
            log_likelihood = float(self.log_density) / clustered if clustered else np.nan
        if class_column is not None and self.classes is not None:
            classes = _classes_to_clusters(rows.attributes[class_column], self.classes, len(rows))
        return Evaluation(rows, assignment, self.clusters, len(rows) - clustered, log_likelihood, classes)


def evaluate(rows: Dataset, assignment: Assignment, cluster_count: int, class_column: int | None = None) -> Evaluation:
    return Counts.of(rows, assignment, cluster_count, class_column).evaluation(rows, assignment, class_column)


def _classes_to_clusters(attribute: Attribute, counts: Ints, row_count: int) -> ClassesToClusters:
    mapping = map_classes(counts)
    scored = int(counts.sum())
    incorrect = scored - sum(int(counts[pair]) for pair in enumerate(mapping) if pair[1] != NO_CLASS)
    if 0 < scored < row_count:
        note(
            f"as in Weka, the error rate is over all {row_count} rows. Only {scored} have a class and a cluster, "
            f"and of those {fixed(incorrect / scored * 100, 4)} % are incorrect."
        )
    return ClassesToClusters(attribute, counts, mapping, incorrect)
