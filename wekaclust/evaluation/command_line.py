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
    """A model, and the rows that it was trained on."""

    model: Model
    data: Dataset  # with all its columns
    rows: Dataset  # with the columns that the clusterer was given
    class_column: int | None

    def evaluation(self) -> Evaluation:
        assignment = self.model.score_training(self.rows)
        return evaluate(self.data, assignment, self.model.cluster_count, self.class_column)

    def test_evaluation(self, test: Dataset) -> Evaluation:
        assignment = self.model.score_after_training(self.rows, test)
        return evaluate(test, assignment, self.model.cluster_count)


def train(clusterer: Clusterer, data: Dataset, class_column: int | None, in_batch: bool) -> Trained:
    """Fit to every attribute but the class. Unless `in_batch`, a scheme that can learn row by row does so."""
    if class_column is not None:
        check_class(data, class_column)
    rows = training_rows(data, Mode(test=None, split=None, class_column=class_column, ignored=()))
    # A filter's ranges count an index column, so a wrapper drops it after filtering.
    if not clusterer.has_filter():
        rows = rows.without_index()
    model = clusterer.fit(rows) if in_batch else clusterer.fit_incrementally(rows)
    return Trained(model, data, rows, class_column)


def cross_validated_likelihood(clusterer: Clusterer, rows: Dataset, count: int, seed: int) -> float:
    """The mean log density of the rows, each under a model fitted to the other `count - 1` folds."""
    if count > len(rows):
        raise DataError(f"-x {count} asks for more folds than the {len(rows)} rows.")
    random = JavaRandom(seed)
    # Weka's folds come from two shuffles in a row.
    order = random.permutation(len(rows))
    order = order[random.permutation(len(rows))]
    parts = folds(rows, order, count, random)
    log_densities = []
    smallest: Model | None = None  # the model with the fewest clusters so far
    for _ in track(range(count), "Cross-validation"):
        train_part, test_part = next(parts)
        model = clusterer.fit(train_part)
        if smallest is not None and clusterer.inherits_in_weka(smallest, model):
            note_difference("each fold starts from the scheme as given, not from what the one before left behind.")
        if smallest is None or model.cluster_count < smallest.cluster_count:
            smallest = model
        scores = model.score(test_part).log_densities
        assert scores is not None
        log_densities.append(scores)
    return ordered_sum(np.concatenate(log_densities)) / len(rows)
