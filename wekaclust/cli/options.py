"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from wekaclust.data.format import Format, declared_labels

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(readable=False)


def options(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several of click's decorators as one. Help lists the options in this order."""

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
    help="The data: ARFF, CSV (also gzipped), Excel, Parquet or a folder; - is standard input.",
)
class_option = click.option(
    "-c",
    "--class",
    "class_attribute",
    metavar="ATTR",
    help="Compare the clusters with this attribute: a name, a number from 1, first or last.",
)
ignore_option = click.option(
    "--ignore",
    metavar="ATTRS",
    multiple=True,
    help="Do not cluster on these attributes, such as an id: names or a range such as 1,3-last. Repeatable.",
)
save_option = click.option(
    "--save",
    metavar="FILE",
    type=FILE,
    help="Write each evaluated row with its cluster: .arff, .csv, .parquet or .xlsx; - is CSV on standard output.",
)
json_option = click.option("--json", is_flag=True, help="Print one JSON document in place of the text.")
output_option = click.option(
    "--output", metavar="FILE", type=FILE, help="Write the report to this file, not to standard output."
)
spark_options = options(
    click.option("--spark", metavar="MASTER", help="Run on Apache Spark, such as 'local[*]' or spark://HOST:7077."),
    click.option(
        "--partitions",
        metavar="COUNT",
        type=click.IntRange(1, 100_000),
        help="With --spark, cut the data into this many parts. By default, its size and the cores decide.",
    ),
)
reading_options = options(
    click.option(
        "--nominal", metavar="ATTRS", multiple=True, help="Read these columns as labels although they hold numbers."
    ),
    click.option(
        "--encoding", metavar="NAME", default="utf-8", help="The text encoding of the input files. UTF-8 by default."
    ),
    click.option(
        "--separator",
        metavar="CHAR",
        help="What separates a CSV file's cells: a character, tab or space. Found from the file by default.",
    ),
    click.option(
        "--decimal",
        metavar="MARK",
        help="A CSV file's decimal mark, . or , for when numbers such as 1,200 leave doubt.",
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether a CSV file's first row holds names, if it is guessed wrong."
    ),
    click.option(
        "--missing", metavar="TEXT", multiple=True, help="Also read this text in CSV as a missing value. Repeatable."
    ),
    click.option("--sheet", metavar="NAME", help="The sheet to read from a workbook; the first with data by default."),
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
