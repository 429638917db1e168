"""What `run`'s options ask for: which data, in which test mode, and where the results go."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from wekaclust.cli import options as shared
from wekaclust.clusterers.base import Clusterer
from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.ranges import find_columns
from wekaclust.data.source import STANDARD_INPUT
from wekaclust.errors import OptionError, shown
from wekaclust.evaluation.modes import Mode, Run, check_mode, run
from wekaclust.files import check_outputs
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
    data: Dataset
    test: Dataset | None
    split: int | None
    class_attribute: str | None
    ignore: Sequence[str]

    @classmethod
    def load(cls, given: dict[str, Any], scheme: Scheme | None, outputs: Sequence[str | None]) -> "Request":
        """Check the `data_options` in `given` and the outputs, and only then read the files."""
        train, test, split, class_attribute = (given[name] for name in ("train", "test", "split", "class_attribute"))
        if split is not None and not (split.isascii() and split.isdigit() and len(split) < 9):
            raise OptionError(f"--split must be a whole number from 1 to 99, not {shown(split)}.")
        percent = None if split is None else int(split)
        check_mode(test, percent, class_attribute)
        if train is None:
            raise OptionError("no data is given. Name a file with -t FILE, or use -t - for standard input.")
        if train == test == STANDARD_INPUT:
            raise OptionError("-t and -T cannot both read standard input.")
        scheme_inputs, scheme_outputs = scheme.files() if scheme else ([], [])
        check_outputs([*outputs, *scheme_outputs], [train, test, *scheme_inputs])
        if spark := spark_of(given):
            spark.check([train, test], scheme if isinstance(scheme, Clusterer) else None)
        data = read_rows(train, given, given["ignore"])
        if test is None:
            return cls(data, None, percent, class_attribute, given["ignore"])
        table = data.without_index()
        used = table.without(find_columns(given["ignore"], table.names, "--ignore"))
        # Positions are those of the training file, and the test file may lack the columns that are ignored.
        nominal = [table.names[column] for column in find_columns(given["nominal"], table.names, "--nominal")]
        for_test = given | {"nominal": [name for name in nominal if name in used.names]}
        return cls(data, read_rows(test, for_test, like=used.attributes), None, None, given["ignore"])

    def run(self, scheme: Clusterer) -> Run:
        if self.data.is_in_parts:
            from wekaclust.spark import runs

            mode = Mode.of(self.data.without_index(), self.test, self.split, self.class_attribute, self.ignore)
            return runs.run(scheme, self.data, mode)
        return run(
            scheme,
            self.data,
            test=self.test,
            split=self.split,
            class_attribute=self.class_attribute,
            ignore=self.ignore,
        )


def spark_of(given: dict[str, Any]) -> "Spark | None":
    if given.get("spark") is None:
        if given.get("partitions"):
            raise OptionError("--partitions is for --spark. Add that, or leave it out.")
        return None
    from wekaclust.spark.runs import Spark

    for name in filter(given.get, ("metrics", "html")):
        raise OptionError(f"--{name} needs the rows in memory, so not --spark. Use it on a sample of them.")
    return Spark(given["spark"], given["partitions"])


def read_rows(
    path: str, given: dict[str, Any], ignore: Sequence[str] = (), like: Sequence[Attribute] | None = None
) -> Dataset:
    """Into memory or, with `--spark`, onto the executors."""
    if spark := spark_of(given):
        return spark.load(path, shared.format_of(given, ignore, like), given["class_attribute"])
    return shared.read_data(path, given, ignore, like)
