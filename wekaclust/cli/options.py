"""The options that several commands share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.format import Format
from wekaclust.data.reading import read_as

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(readable=False)


def options(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


train_option = click.option(
    "-t",
    "--train",
    metavar="FILE",
    type=FILE,
    help="ARFF, CSV (also gzipped), Parquet or a folder; - is standard input.",
)
class_option = click.option(
    "-c",
    "--class",
    "class_attribute",
    metavar="ATTR",
    help="Compare the clusters with this attribute: a name, a number from 1, first or last.",
)
ignore_option = click.option(
    "--ignore", metavar="ATTRS", multiple=True, help="Leave out these: names or a range such as 1,3-last. Repeatable."
)
save_option = click.option(
    "--save", metavar="FILE", type=FILE, help="Write each evaluated row with its cluster: .arff, .csv or .parquet."
)
json_option = click.option("--json", is_flag=True, help="Print one JSON document in place of the text.")
output_option = click.option(
    "--output", metavar="FILE", type=FILE, help="Write the report there, not to standard output."
)
spark_options = options(
    click.option("--spark", metavar="MASTER", help="Run on Apache Spark, such as 'local[*]' or spark://HOST:7077."),
    click.option(
        "--partitions", metavar="COUNT", type=click.IntRange(1, 100_000), help="For --spark; by the size by default."
    ),
)
reading_options = options(
    click.option(
        "--nominal", metavar="ATTRS", multiple=True, help="Read these columns as labels although they hold numbers."
    ),
    click.option("--encoding", metavar="NAME", default="utf-8", help="Of the input files. UTF-8 by default."),
    click.option(
        "--separator", metavar="CHAR", help="Of CSV files: a character, or tab. Found from the file by default."
    ),
    click.option("--decimal", metavar="MARK", help="The decimal mark of CSV files, . or , where it is in doubt."),
    click.option(
        "--header/--no-header", default=None, help="Whether a CSV file's first row holds names, where it is in doubt."
    ),
    click.option(
        "--missing", metavar="TEXT", multiple=True, help="More text that marks a missing value in CSV. Repeatable."
    ),
)


def read_data(
    path: str, given: dict[str, Any], ignore: Sequence[str] = (), like: Sequence[Attribute] | None = None
) -> Dataset:
    """Read a file as the `reading_options` in `given` say."""
    return read_as(path, format_of(given, ignore, like))


def format_of(given: dict[str, Any], ignore: Sequence[str] = (), like: Sequence[Attribute] | None = None) -> Format:
    same_names = {name: given[name] for name in ("encoding", "separator", "header", "missing", "nominal")}
    return Format.of(**same_names, decimal_mark=given["decimal"], ignore=ignore, like=like)
