"""What a model makes of some rows: counts, the log likelihood, and classes against clusters."""

from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.compat.numbers import fixed
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NOMINAL, NUMERIC, Attribute, Dataset
from wekaclust.errors import DataError, shell_word, shown
from wekaclust.evaluation.class_mapping import NO_CLASS, map_classes
from wekaclust.fitting.base import UNCLUSTERED, Assignment
from wekaclust.progress import note


class ClassesToClusters(NamedTuple):
    attribute: Attribute
    counts: Ints  # clusters x classes
    mapping: list[int]  # each cluster's class, or -1
    incorrect: int  # the rows whose class is not that of their cluster


class Evaluation(NamedTuple):
    rows: Dataset  # as they were read, with the ignored attributes and the class
    assignment: Assignment
    counts: Ints  # of rows, whatever their weights
    unclustered: int
    log_likelihood: float | None  # the mean over the clustered rows
    classes: ClassesToClusters | None
    carried: frozenset[str] = frozenset()  # the names of the columns that no cluster depends on

    @property
    def labels(self) -> Ints:
        return self.assignment.labels


def check_class(data: Dataset, column: int) -> None:
    """Refuse a column that clusters cannot be compared with."""
    attribute = data.attributes[column]
    if attribute.kind != NOMINAL:
        message = f"the class must be nominal, but {shown(attribute.name)} is {attribute.kind}."
        if attribute.kind == NUMERIC:
            message += f" If its values are labels, add --nominal {shell_word(attribute.name)}."
        raise DataError(message)
    if len(data) and np.isnan(data.select([column]).extremes.lowest[0]):
        raise DataError(f"no row has a value for the class {shown(attribute.name)}.")


class Counts(NamedTuple):
    """The sums behind an `Evaluation`. They can be taken for each part of the rows and then added."""

    clusters: Ints  # the rows in each
    log_density: float | None  # summed over the clustered rows
    classes: Ints | None  # clusters x classes

    @classmethod
    def of(cls, rows: Dataset, assignment: Assignment, cluster_count: int, class_column: int | None) -> "Counts":
        labels = assignment.labels
        is_clustered = labels != UNCLUSTERED
        log_density = None
        if assignment.log_densities is not None:
            log_density = ordered_sum(assignment.log_densities[is_clustered])
        classes = None
        if class_column is not None and cluster_count:
            values = rows.select([class_column]).values[:, 0]
            class_count = len(rows.attributes[class_column].labels)
            is_scored = is_clustered & ~np.isnan(values)
            pairs = labels[is_scored] * class_count + values[is_scored].astype(np.int64)
            classes = np.bincount(pairs, minlength=cluster_count * class_count).reshape(cluster_count, -1)
        clusters = np.bincount(labels[is_clustered], minlength=cluster_count)
        return cls(clusters, log_density, classes)

    def plus(self, other: "Counts") -> "Counts":
        return Counts(
            self.clusters + other.clusters,
            _optional_sum(self.log_density, other.log_density),
            _optional_sum(self.classes, other.classes),
        )

    def evaluation(self, rows: Dataset, assignment: Assignment, class_column: int | None) -> Evaluation:
        clustered = int(self.clusters.sum())
        log_likelihood = None
        if self.log_density is not None:
            log_likelihood = float(self.log_density) / clustered if clustered else np.nan
        classes = None
        if class_column is not None and self.classes is not None:
            classes = _classes_to_clusters(rows.attributes[class_column], self.classes, len(rows))
        return Evaluation(rows, assignment, self.clusters, len(rows) - clustered, log_likelihood, classes)


def evaluate(rows: Dataset, assignment: Assignment, cluster_count: int, class_column: int | None = None) -> Evaluation:
    """Count an assignment of rows that are in memory."""
    counts = Counts.of(rows, assignment, cluster_count, class_column)
    return counts.evaluation(rows, assignment, class_column)


def _optional_sum(first: Any, second: Any) -> Any:
    return None if first is None else first + second


def _classes_to_clusters(attribute: Attribute, counts: Ints, row_count: int) -> ClassesToClusters:
    mapping = map_classes(counts)
    scored = int(counts.sum())
    correct = sum(int(counts[cluster, label]) for cluster, label in enumerate(mapping) if label != NO_CLASS)
    incorrect = scored - correct
    if 0 < scored < row_count:
        note(
            f"as in Weka, the error rate is over all {row_count} rows. Only {scored} have a class and a cluster, "
            f"and of those {fixed(incorrect / scored * 100, 4)} % are incorrect."
        )
    return ClassesToClusters(attribute, counts, mapping, incorrect)
