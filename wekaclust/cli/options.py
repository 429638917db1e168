"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from wekaclust.data.format import Format, declared_labels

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
    help="ARFF, CSV (also gzipped), Excel, Parquet or a folder; - is standard input.",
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
    "--save",
    metavar="FILE",
    type=FILE,
    help="Write each evaluated row with its cluster: .arff, .csv, .parquet or .xlsx; - is CSV on standard output.",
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
        "--separator", metavar="CHAR", help="Of CSV files: a character, tab or space. Found from the file by default."
    ),
    click.option("--decimal", metavar="MARK", help="The decimal mark of CSV files, . or , where it is in doubt."),
    click.option(
        "--header/--no-header", default=None, help="Whether a CSV file's first row holds names, where it is in doubt."
    ),
    click.option(
        "--missing", metavar="TEXT", multiple=True, help="More text that marks a missing value in CSV. Repeatable."
    ),
    click.option("--sheet", metavar="NAME", help="Of a workbook; the first with data by default."),
    click.option("--all-rows", is_flag=True, help="Keep rows that look like totals, units or footnotes."),
)


def format_of(given: dict[str, Any]) -> Format:
    """What the `reading_options` in `given` say."""
    return Format(
        encoding=given["encoding"],
        separator=given["separator"],
        header=given["header"],
        decimal_mark=given["decimal"],
        missing=("?", *given["missing"]),
        declared=declared_labels(given["nominal"]),
        sheet=given["sheet"],
        all_rows=given["all_rows"],
    )
