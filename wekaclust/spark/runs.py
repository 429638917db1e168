"""The Explorer's four test modes, and `apply`, on rows that stay on the executors."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.data.format import Format
from wekaclust.data.matching import match_by_name
from wekaclust.evaluation import modes
from wekaclust.evaluation.evaluation import Counts, Evaluation
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.memory import require_memory
from wekaclust.progress import stage
from wekaclust.spark.context import check_installation, context_for
from wekaclust.spark.loading import check_path, load
from wekaclust.spark.table import Table

_BYTES_PER_SHUFFLED_ROW = 24


class Spark(NamedTuple):
    master: str
    partitions: int | None

    def check(self, paths: Sequence[str | None], scheme: Clusterer | None = None) -> None:
        """Whatever can be refused before Spark starts."""
        if scheme:
            scheme.check_for_parts()
        for path in filter(None, paths):
            check_path(path)
        check_installation(self.master)

    def load(self, path: str, form: Format, class_attribute: str | None, is_saved: bool = False) -> Table:
        return load(context_for(self.master), path, form, class_attribute, self.partitions, is_saved)


def run(scheme: Clusterer, as_read: Dataset, mode: modes.Mode) -> modes.Run:
    data, test = as_read.without_index(), mode.test
    evaluated = as_read if test is None else test
    train = modes.training_rows(data, mode)
    if test is not None:
        match_by_name(test.take([]), train.attributes)  # a mismatch shows before the fit
    parts = []
    if mode.split is not None:
        advice = "Split the files yourself, and use -T."
        require_memory(_BYTES_PER_SHUFFLED_ROW * len(data), f"the order of {len(data):,} rows for --split", advice)
        for_training, for_test = modes.split_rows(len(data), mode.split)
        assert isinstance(train, Table)
        assert isinstance(as_read, Table)
        parts, evaluated = [train.shuffled(for_training)], as_read.shuffled(for_test)
    fits = tuple(modes.timed_fit(scheme, rows) for rows in (train, *parts))
    return modes.finished_run(scheme, data, mode, fits, evaluate(fits[-1].model, evaluated, mode.class_column))


def evaluate(model: Model, rows: Dataset, class_column: int | None) -> Evaluation:
    """Without an assignment, which stays on the executors."""
    with stage("Assigning rows"):
        counts = reduce(Counts.plus, rows.each(partial(_counts, model, class_column)))
    no_labels = Assignment(np.zeros(0, dtype=np.int64))
    return counts.evaluation(rows.without_index(), no_labels, class_column)._replace(rows=rows)


def _counts(model: Model, class_column: int | None, part: Dataset) -> Counts:
    return Counts.of(part.without_index(), model.score(part), model.cluster_count, class_column)
