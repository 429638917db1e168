"""What a model makes of some rows: counts, the log likelihood, and classes against clusters."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.clusterers.base import UNCLUSTERED, Assignment
from wekaclust.compat.numbers import fixed
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NOMINAL, NUMERIC, Attribute, Dataset
from wekaclust.errors import DataError, shell_word, shown
from wekaclust.evaluation.class_mapping import NO_CLASS, map_classes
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

    @property
    def labels(self) -> Ints:
        return self.assignment.labels


def check_class(data: Dataset, column: int) -> None:
    attribute = data.attributes[column]
    if attribute.kind != NOMINAL:
        fix = f" If its values are labels, add --nominal {shell_word(attribute.name)}." * (attribute.kind == NUMERIC)
        raise DataError(f"the class must be nominal, but {shown(attribute.name)} is {attribute.kind}.{fix}")
    if len(data) and np.isnan(data.select([column]).values).all():
        raise DataError(f"no row has a value for the class {shown(attribute.name)}.")


def evaluate(rows: Dataset, assignment: Assignment, cluster_count: int, class_column: int | None = None) -> Evaluation:
    is_clustered = assignment.labels != UNCLUSTERED
    clustered = int(np.count_nonzero(is_clustered))
    counts = np.bincount(assignment.labels[is_clustered], minlength=cluster_count)
    log_likelihood = classes = None
    if assignment.log_densities is not None:
        log_likelihood = ordered_sum(assignment.log_densities[is_clustered]) / clustered if clustered else np.nan
    if class_column is not None and cluster_count:
        classes = _classes_to_clusters(rows.select([class_column]), assignment.labels, cluster_count)
    return Evaluation(rows, assignment, counts, len(rows) - clustered, log_likelihood, classes)


def _classes_to_clusters(classes: Dataset, labels: Ints, cluster_count: int) -> ClassesToClusters:
    (attribute,), values = classes.attributes, classes.values[:, 0]
    is_scored = (labels != UNCLUSTERED) & ~np.isnan(values)
    pairs = labels[is_scored] * len(attribute.labels) + values[is_scored].astype(np.int64)
    counts = np.bincount(pairs, minlength=cluster_count * len(attribute.labels)).reshape(cluster_count, -1)
    mapping = map_classes(counts)
    scored = len(pairs)
    incorrect = scored - sum(int(counts[pair]) for pair in enumerate(mapping) if pair[1] != NO_CLASS)
    if 0 < scored < len(labels):
        note(
            f"as in Weka, the error rate is over all {len(labels)} rows. Only {scored} have a class and a cluster, "
            f"and of those {fixed(incorrect / scored * 100, 4)} % are incorrect."
        )
    return ClassesToClusters(attribute, counts, mapping, incorrect)
