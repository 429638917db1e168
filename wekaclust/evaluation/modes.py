"""The Explorer's four test modes, and `apply`, for rows in memory or in parts."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from wekaclust.arrays import Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.matching import match_by_name
from wekaclust.data.ranges import Columns, find_column, find_columns, listed, range_text
from wekaclust.errors import DataError, OptionError
from wekaclust.evaluation.evaluation import Counts, Evaluation, check_class
from wekaclust.evaluation.identifiers import note_identifiers
from wekaclust.fitting.base import Assignment, Clusterer, Model, parse
from wekaclust.progress import note_difference

_SPLIT_SEED = 1
_REMOVE = "-weka.filters.unsupervised.attribute.Remove"


class Mode(NamedTuple):
    """How a model is tested: on a test set, on a split, against a class or, with none of these, on its training data.

    Columns are counted without any index column.
    """

    test: Dataset | None
    split: int | None  # the percentage to train on
    class_column: int | None
    ignored: tuple[int, ...]  # ascending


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
        """The rows that were evaluated, with only the attributes that the model was given."""
        if self.mode.test is None and self.mode.split is None:
            return self.fits[0].rows
        return match_by_name(self.evaluation.rows, self.model.attributes)

    @property
    def left_out(self) -> list[str]:
        """The names of the ignored attributes and the class."""
        columns = {*self.mode.ignored, self.mode.class_column}
        return [name for column, name in enumerate(self.data.names) if column in columns]


class Backend:
    """The steps of a run that depend on where the rows are. These are for memory; `spark` overrides them."""

    def match(self, test: Dataset, attributes: Sequence[Attribute]) -> Dataset:
        """The test rows to give to `assign`. Refuses them if they lack one of the attributes."""
        return match_by_name(test, attributes)

    def check_split(self, row_count: int) -> None:
        """Refuse to split more rows than can be shuffled. Rows that fit in memory always can."""

    def take(self, rows: Dataset, positions: Ints) -> Dataset:
        """These rows in this order, kept where the others are."""
        return rows.take(positions)

    def assign(self, model: Model, rows: Dataset, positions: Ints | None = None) -> Assignment:
        """The clusters of the rows, or of those at `positions`."""
        return model.score(rows if positions is None else rows.take(positions))

    def assign_training(self, fit: Fit) -> Assignment:
        return fit.model.score_training(fit.rows)

    def count(self, model: Model, rows: Dataset, assignment: Assignment, class_column: int | None) -> Counts:
        return Counts.of(rows, assignment, model.cluster_count, class_column)


IN_MEMORY = Backend()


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
    rows = data if isinstance(data, Dataset) else Dataset.from_array(data)
    return run_on(IN_MEMORY, clusterer, rows, test, split, class_attribute, ignore)


def run_on(
    backend: Backend,
    clusterer: Clusterer,
    as_read: Dataset,
    test: Dataset | Any | None,
    split: int | None,
    class_attribute: str | int | None,
    ignore: Columns,
) -> Run:
    """`run` for rows that `backend` keeps, once `check_mode` has passed."""
    as_read = as_read.with_index_named([*listed(ignore), class_attribute])
    data = as_read.without_index()
    if test is not None and not isinstance(test, Dataset):
        test = Dataset.from_array(test, data.attributes)
    ignored = find_columns(listed(ignore), data.names, "--ignore")
    mode = Mode(test, split, _class_column(data, class_attribute), tuple(ignored))
    train = training_rows(data, mode)

    if test is not None:
        test_rows = backend.match(test, train.attributes)  # first, so that a mismatch does not wait for the fit
        fits = [_timed_fit(clusterer, train)]
        assignment = backend.assign(fits[0].model, test_rows)
        evaluated = test
    elif split is not None:
        backend.check_split(len(data))
        for_training, for_test = _split_positions(len(data), split)
        fits = [_timed_fit(clusterer, train)]
        fits.append(_timed_fit(clusterer, backend.take(train, for_training)))
        assignment = backend.assign(fits[1].model, train, for_test)
        evaluated = backend.take(as_read, for_test)
    else:
        fits = [_timed_fit(clusterer, train)]
        assignment = backend.assign_training(fits[0])
        evaluated = as_read

    evaluation = _evaluate(backend, fits[-1].model, evaluated, assignment, mode.class_column)
    result = Run(clusterer, data, mode, tuple(fits), evaluation)
    _give_notes(result)
    return result


def apply(model: Model, rows: Dataset, class_attribute: str | int | None = None) -> Evaluation:
    """Assign new rows, whose attributes are matched by name, and count them."""
    return apply_on(IN_MEMORY, model, rows, class_attribute)


def apply_on(backend: Backend, model: Model, rows: Dataset, class_attribute: str | int | None) -> Evaluation:
    """`apply` for rows that `backend` keeps."""
    rows = rows.with_index_named([class_attribute])
    assignment = backend.assign(model, rows)
    class_column = _class_column(rows.without_index(), class_attribute)
    return _evaluate(backend, model, rows, assignment, class_column)


def check_mode(test: object, split: int | None, class_attribute: object) -> None:
    """Refuse more than one test mode, and a split that is no percentage."""
    by_flag = {"-T": test, "--split": split, "-c": class_attribute}
    chosen = [flag for flag, value in by_flag.items() if value is not None]
    if len(chosen) > 1:
        raise OptionError(f"{' and '.join(chosen)} are different test modes. Choose one; --ignore leaves a class out.")
    if split is not None and split not in range(1, 100):
        raise OptionError(f"--split must be a whole number from 1 to 99, not {split}.")


def training_rows(data: Dataset, mode: Mode) -> Dataset:
    """The data without the ignored attributes and the class, and with the relation name that Weka's Remove leaves."""
    left_out = [column for column in mode.ignored if column != mode.class_column]
    relation = data.relation
    if mode.ignored:
        relation += _REMOVE
    if left_out:
        relation += f"-R{range_text(left_out)}"
    if mode.class_column is not None:
        # The class goes in a second Remove, which counts only the columns that the first has left.
        removed_before = sum(column < mode.class_column for column in left_out)
        relation += f"{_REMOVE}-R{1 + mode.class_column - removed_before}"
        left_out.append(mode.class_column)
    if len(left_out) == len(data.attributes):
        raise OptionError("no attributes are left to cluster: all are ignored or the class.")
    if not left_out:
        return data
    return replace(data.without(left_out), relation=relation)


def _class_column(data: Dataset, wanted: str | int | None) -> int | None:
    if wanted is None:
        return None
    column = find_column(wanted, data.names, "-c")
    check_class(data, column)
    return column


def _split_positions(row_count: int, percent: int) -> tuple[Ints, Ints]:
    """The rows to train on and the rows to test on, shuffled as the Explorer shuffles them."""
    training_count = row_count * int(percent) // 100
    if row_count and not training_count:
        raise DataError(f"--split {percent} leaves no training rows of the {row_count}.")
    order = JavaRandom(_SPLIT_SEED).permutation(row_count)
    return order[:training_count], order[training_count:]


def _timed_fit(clusterer: Clusterer, rows: Dataset) -> Fit:
    start = time.perf_counter()
    model = clusterer.fit(rows)
    return Fit(model, time.perf_counter() - start, rows)


def _evaluate(
    backend: Backend, model: Model, rows: Dataset, assignment: Assignment, class_column: int | None
) -> Evaluation:
    """`rows` have all their columns, for `--save`. As in `Mode`, `class_column` counts no index column."""
    if class_column is not None:
        counted = [column for column, attribute in enumerate(rows.attributes) if not attribute.is_index]
        class_column = counted[class_column]
    counts = backend.count(model, rows, assignment, class_column)
    evaluation = counts.evaluation(rows, assignment, class_column)
    return evaluation._replace(carried=frozenset(rows.names).difference(model.used_names()))


def _give_notes(result: Run) -> None:
    """Say where the run differs from Weka's, and whether it has clustered an identifier."""
    fits = result.fits
    if len(fits) > 1 and result.scheme.inherits_in_weka(fits[0].model, fits[1].model):
        note_difference("the split's model starts from the scheme as given, not from what the first build left behind.")
    note_identifiers(fits[0].model, fits[0].rows)
    if result.evaluation.log_likelihood is not None and result.evaluation.unclustered:
        note_difference("the log likelihood is that of the clustered rows, where Weka's is NaN.")
