"""The steps of a test mode for rows that stay on the executors."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.matching import match_by_name
from wekaclust.evaluation.evaluation import Counts
from wekaclust.evaluation.modes import Backend, Fit
from wekaclust.fitting.base import Assignment, Model
from wekaclust.memory import require_memory
from wekaclust.progress import stage
from wekaclust.spark.table import Table

_BYTES_PER_SHUFFLED_ROW = 24
_NO_LABELS = Assignment(np.zeros(0, dtype=np.int64))


class SparkBackend(Backend):
    """A label for every row might not fit on the driver. So assignments are empty, and `count` scores each part."""

    def match(self, test: Dataset, attributes: Sequence[Attribute]) -> Dataset:
        match_by_name(test.take([]), attributes)  # only the header; each part is matched when it is scored
        return test

    def check_split(self, row_count: int) -> None:
        purpose = f"the order of {row_count:,} rows for --split"
        require_memory(_BYTES_PER_SHUFFLED_ROW * row_count, purpose, "Split the files yourself, and use -T.")

    def take(self, rows: Dataset, positions: Ints) -> Dataset:
        assert isinstance(rows, Table)
        return rows.shuffled(positions)

    def assign(self, model: Model, rows: Dataset, positions: Ints | None = None) -> Assignment:
        return _NO_LABELS

    def assign_training(self, fit: Fit) -> Assignment:
        return _NO_LABELS

    def count(self, model: Model, rows: Dataset, assignment: Assignment, class_column: int | None) -> Counts:
        with stage("Assigning rows"):
            by_part = rows.each(partial(_count_part, model, class_column))
        return reduce(Counts.plus, by_part)


def _count_part(model: Model, class_column: int | None, part: Dataset) -> Counts:
    return Counts.of(part, model.score(part), model.cluster_count, class_column)
