"""What Weka's own command line does with a clusterer, which is not quite what the Explorer does."""

from typing import NamedTuple

import numpy as np

from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.data.folds import folds
from wekaclust.errors import DataError
from wekaclust.evaluation.evaluation import Evaluation, check_class, evaluate
from wekaclust.evaluation.modes import Mode, training_rows
from wekaclust.fitting.base import Clusterer, Model
from wekaclust.progress import note_difference, track


class Trained(NamedTuple):
    model: Model
    data: Dataset
    rows: Dataset  # what the clusterer saw
    class_column: int | None

    def evaluation(self) -> Evaluation:
        return evaluate(self.data, self.model.score_training(self.rows), self.model.cluster_count, self.class_column)

    def test_evaluation(self, test: Dataset) -> Evaluation:
        return evaluate(test, self.model.score_after_training(self.rows, test), self.model.cluster_count)


def train(clusterer: Clusterer, data: Dataset, class_column: int | None, in_batch: bool) -> Trained:
    if class_column is not None:
        check_class(data, class_column)
    rows = training_rows(data, Mode(None, None, class_column, ()))
    # A filter's ranges count an index column, so a wrapper drops it after filtering.
    rows = rows if clusterer.has_filter() else rows.without_index()
    return Trained(clusterer.fit(rows) if in_batch else clusterer.fit_incrementally(rows), data, rows, class_column)


def cross_validated_likelihood(clusterer: Clusterer, rows: Dataset, count: int, seed: int) -> float:
    if count > len(rows):
        raise DataError(f"-x {count} asks for more folds than the {len(rows)} rows.")
    random = JavaRandom(seed)
    order = random.permutation(len(rows))
    parts = folds(rows, order[random.permutation(len(rows))], count, random)
    log_densities, first = [], None
    for _ in track(range(count), "Cross-validation"):
        train_part, test_part = next(parts)
        model = clusterer.fit(train_part)
        if first and clusterer.inherits_in_weka(first, model):
            note_difference("each fold starts from the scheme as given, not from what the one before left behind.")
        first = model if not first or model.cluster_count < first.cluster_count else first
        scores = model.score(test_part).log_densities
        assert scores is not None
        log_densities.append(scores)
    return ordered_sum(np.concatenate(log_densities)) / len(rows)
