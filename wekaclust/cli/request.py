"""What `run`'s options ask for: which data, in which test mode, and where the results go."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from wekaclust.cli import options as shared
from wekaclust.data.cache import caching
from wekaclust.data.dataset import Dataset
from wekaclust.data.format import Format
from wekaclust.data.formats import WORKBOOK, written_format
from wekaclust.data.long_numbers import without_spare_cells
from wekaclust.data.ranges import find_columns
from wekaclust.data.reading import job_format, read_as
from wekaclust.data.source import input_name
from wekaclust.errors import OptionError, shown
from wekaclust.evaluation.modes import IN_MEMORY, Backend, Run, check_mode, run_on
from wekaclust.files import STANDARD_STREAM, check_outputs
from wekaclust.fitting.base import Clusterer
from wekaclust.scheme.base import Scheme

if TYPE_CHECKING:
    from wekaclust.spark.runs import Spark

data_options = shared.options(
    shared.train_option,
    click.option(
        "-T", "--test", metavar="FILE", type=shared.FILE, help="Evaluate on this file, matching attributes by name."
    ),
    click.option("--split", metavar="PERCENT", help="Train on this share of the rows and evaluate on the rest."),
    shared.class_option,
    shared.ignore_option,
    shared.reading_options,
)


class Request(NamedTuple):
    """The data and the test mode, loaded once for any number of runs."""

    data: Dataset
    test: Dataset | None
    split: int | None
    class_attribute: str | None
    ignore: Sequence[str]
    form: Format

    @classmethod
    def load(cls, given: dict[str, Any], scheme: Scheme | None, outputs: Sequence[str | None]) -> "Request":
        """Check the `data_options` in `given` and the outputs, and only then read the files."""
        train = given["train"]
        test = given["test"]
        split = _percentage(given["split"])
        class_attribute = given["class_attribute"]
        check_mode(test, split, class_attribute)
        if train is None:
            raise OptionError("no data is given. Name a file with -t FILE, or use -t - for standard input.")
        if train == test == STANDARD_STREAM:
            raise OptionError("-t and -T cannot both read standard input.")
        scheme_inputs, scheme_outputs = scheme.files() if scheme else ([], [])
        check_outputs([*outputs, *scheme_outputs], [train, test, *scheme_inputs])
        if spark := spark_of(given):
            spark.check([train, test], scheme if isinstance(scheme, Clusterer) else None)
        form = shared.format_of(given)
        ignore = given["ignore"]
        if test is None:
            data = read_rows(train, given, form._replace(ignored=ignore))
            data = data.with_index_named([*ignore, class_attribute])
            return cls(data, None, split, class_attribute, ignore, form)
        with caching():  # the test file may be needed twice, and standard input can be read only once
            data = read_rows(train, given, form._replace(ignored=ignore, companion=test))
            data = data.with_index_named(ignore)
            table = data.without_index()
            # Positions are those of the training file, and the test file may lack the columns that are ignored.
            ignored = find_columns(ignore, table.names, "--ignore")
            used = [attribute for column, attribute in enumerate(table.attributes) if column not in ignored]
            test_rows = read_rows(test, given, form._replace(like=used, declared=()))
        return cls(data, test_rows, None, None, ignore, form)

    def run(self, scheme: Clusterer) -> Run:
        backend = backend_of(self.data)
        with job_format(self.form):
            return run_on(backend, scheme, self.data, self.test, self.split, self.class_attribute, self.ignore)


def _percentage(word: str | None) -> int | None:
    """The number after --split. `check_mode` checks its range."""
    if word is None:
        return None
    if not (word.isascii() and word.isdigit() and len(word) < 9):
        raise OptionError(f"--split must be a whole number from 1 to 99, not {shown(word)}.")
    return int(word)


def backend_of(rows: Dataset) -> Backend:
    if not rows.is_in_parts:
        return IN_MEMORY
    from wekaclust.spark.backend import SparkBackend

    return SparkBackend()


def spark_of(given: dict[str, Any]) -> "Spark | None":
    """What the `spark_options` in `given` ask for, or None for a run in memory."""
    if given.get("spark") is None:
        if given.get("partitions"):
            raise OptionError("--partitions is for --spark. Add that, or leave it out.")
        return None
    from wekaclust.spark.runs import Spark

    for name in ("metrics", "html"):
        if given.get(name):
            raise OptionError(f"--{name} needs the rows in memory, so not --spark. Use it on a sample of them.")
    return Spark(given["spark"], given["partitions"])


def read_rows(path: str, given: dict[str, Any], form: Format) -> Dataset:
    """Read a data file into memory or, with `--spark`, onto the executors."""
    is_saved = given.get("save") is not None
    if spark := spark_of(given):
        return spark.load(path, form, given["class_attribute"], is_saved)
    data = read_as(path, form)
    is_evaluated_whole = given.get("split") is None and form.companion is None
    if is_saved and written_format(given["save"]) == WORKBOOK and is_evaluated_whole:
        from wekaclust.data.workbook.writer import check_size

        check_size(len(data), len(data.attributes) + 1)  # now, rather than after a long fit
    is_only_input = given.get("train") is None or given["test"] is None
    if form.sheet is not None and is_only_input and data.as_read and data.as_read.format != WORKBOOK:
        raise OptionError(f"--sheet names a sheet, but {input_name(path)} is no workbook.")
    if is_saved or given.get("label") is not None:
        return data
    return without_spare_cells(data)
