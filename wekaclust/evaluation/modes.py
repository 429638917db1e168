"""The Explorer's four test modes."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from wekaclust.arrays import Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Dataset
from wekaclust.data.matching import match_by_name
from wekaclust.data.ranges import Columns, find_column, find_columns, listed, range_text
from wekaclust.errors import DataError, OptionError
from wekaclust.evaluation.evaluation import Evaluation, check_class, evaluate
from wekaclust.evaluation.identifiers import note_identifiers
from wekaclust.fitting.base import Clusterer, Model, parse
from wekaclust.progress import note_difference

_SPLIT_SEED = 1
_REMOVE = "-weka.filters.unsupervised.attribute.Remove"


class Mode(NamedTuple):
    """At most one of the first three is set. With none, the model is evaluated on the training data."""

    test: Dataset | None
    split: int | None
    class_column: int | None
    ignored: tuple[int, ...]  # ascending

    @classmethod
    def of(
        cls, data: Dataset, test: Dataset | None, split: int | None, class_attribute: str | int | None, ignore: Columns
    ) -> "Mode":
        ignored = find_columns(listed(ignore), data.names, "--ignore")
        return cls(test, split, class_column_of(data, class_attribute), tuple(ignored))


class Fit(NamedTuple):
    model: Model
    seconds: float
    rows: Dataset  # that it was fitted to


class Run(NamedTuple):
    scheme: Clusterer  # as asked for
    data: Dataset
    mode: Mode
    fits: tuple[Fit, ...]  # on all the rows and then, in a split, on its training part
    evaluation: Evaluation  # of the last fit

    @property
    def model(self) -> Model:
        """The model of the full training set."""
        return self.fits[0].model

    def evaluated_rows(self) -> Dataset:
        """With only the attributes that the model was given."""
        is_training = self.mode.test is None and self.mode.split is None
        return self.fits[0].rows if is_training else match_by_name(self.evaluation.rows, self.model.attributes)

    @property
    def left_out(self) -> list[str]:
        """The names of the ignored attributes and the class."""
        columns = {*self.mode.ignored, self.mode.class_column}
        return [name for column, name in enumerate(self.data.names) if column in columns]


def run(
    scheme: Clusterer | str | Sequence[str],
    data: Dataset | Any,
    *,
    test: Dataset | Any | None = None,
    split: int | None = None,
    class_attribute: str | int | None = None,
    ignore: Columns = (),
) -> Run:
    """Fit a scheme to a `Dataset` or an array, and evaluate it as the Explorer does.

    `test`, `split` (a percentage) and `class_attribute` each choose a test mode. Attributes are given by name or,
    as in Weka, by position from 1 or by a range such as `1,3-last`.
    """
    clusterer = scheme if isinstance(scheme, Clusterer) else parse(scheme)
    check_mode(test, split, class_attribute)
    as_read = data if isinstance(data, Dataset) else Dataset.from_array(data)
    as_read = as_read.with_index_named([*listed(ignore), class_attribute])
    data = as_read.without_index()
    if test is not None and not isinstance(test, Dataset):
        test = Dataset.from_array(test, data.attributes)
    mode = Mode.of(data, test, split, class_attribute, ignore)
    train = training_rows(data, mode)
    test_rows = None if test is None else match_by_name(test, train.attributes)  # a mismatch shows before the fit
    if split is not None:
        fits, evaluation = _run_split(clusterer, as_read, train, split)
    else:
        model = (fits := (timed_fit(clusterer, train),))[0].model
        assignment = model.score_training(train) if test_rows is None else model.score(test_rows)
        evaluation = evaluate(data if test is None else test, assignment, model.cluster_count, mode.class_column)
        evaluation = evaluation.of_table(as_read if test is None else test, model)
    return finished_run(clusterer, data, mode, fits, evaluation)


def finished_run(clusterer: Clusterer, data: Dataset, mode: Mode, fits: tuple[Fit, ...], evaluation: Evaluation) -> Run:
    """With the notes that it calls for."""
    if len(fits) > 1 and clusterer.inherits_in_weka(fits[0].model, fits[1].model):
        note_difference("the split's model starts from the scheme as given, not from what the first build left behind.")
    note_identifiers(fits[0].model, fits[0].rows)
    if evaluation.log_likelihood is not None and evaluation.unclustered:
        note_difference("the log likelihood is that of the clustered rows, where Weka's is NaN.")
    return Run(clusterer, data, mode, fits, evaluation)


def apply(model: Model, rows: Dataset, class_attribute: str | int | None = None) -> Evaluation:
    """Assign new rows, whose attributes are matched by name, and count them."""
    rows = rows.with_index_named([class_attribute])
    table = rows.without_index()
    evaluation = evaluate(table, model.score(rows), model.cluster_count, class_column_of(table, class_attribute))
    return evaluation.of_table(rows, model)


def check_mode(test: object, split: int | None, class_attribute: object) -> None:
    chosen = [flag for flag, value in (("-T", test), ("--split", split), ("-c", class_attribute)) if value is not None]
    if len(chosen) > 1:
        raise OptionError(f"{' and '.join(chosen)} are different test modes. Choose one; --ignore leaves a class out.")
    if split is not None and split not in range(1, 100):
        raise OptionError(f"--split must be a whole number from 1 to 99, not {split}.")


def training_rows(data: Dataset, mode: Mode) -> Dataset:
    """Without the ignored attributes and the class, and with the relation name that Weka's Remove leaves."""
    left_out = [column for column in mode.ignored if column != mode.class_column]
    suffix = _REMOVE * bool(mode.ignored) + (f"-R{range_text(left_out)}" if left_out else "")
    if (column := mode.class_column) is not None:
        suffix += f"{_REMOVE}-R{1 + column - sum(each < column for each in left_out)}"
        left_out.append(column)
    if len(left_out) == len(data.attributes):
        raise OptionError("no attributes are left to cluster: all are ignored or the class.")
    return replace(data.without(left_out), relation=data.relation + suffix) if left_out else data


def timed_fit(clusterer: Clusterer, rows: Dataset) -> Fit:
    start = time.perf_counter()
    model = clusterer.fit(rows)
    return Fit(model, time.perf_counter() - start, rows)


def class_column_of(data: Dataset, wanted: str | int | None) -> int | None:
    if wanted is None:
        return None
    check_class(data, column := find_column(wanted, data.names, "-c"))
    return column


def split_rows(count: int, percent: int) -> tuple[Ints, Ints]:
    """Those for training and those for the test."""
    order, training = JavaRandom(_SPLIT_SEED).permutation(count), count * int(percent) // 100
    if count and not training:
        raise DataError(f"--split {percent} leaves no training rows of the {count}.")
    return order[:training], order[training:]


def _run_split(clusterer: Clusterer, data: Dataset, train: Dataset, percent: int) -> tuple[tuple[Fit, ...], Evaluation]:
    for_training, for_test = split_rows(len(data), percent)
    full, part = timed_fit(clusterer, train), timed_fit(clusterer, train.take(for_training))
    assignment = part.model.score(train.take(for_test))
    rows = data.take(for_test)
    return (full, part), evaluate(rows, assignment, part.model.cluster_count).of_table(rows, part.model)
