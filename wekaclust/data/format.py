"""What a caller can say of a data file beyond its name."""

from collections.abc import Sequence
from typing import NamedTuple

from wekaclust.data.dataset import NOMINAL, Attribute
from wekaclust.data.ranges import Columns, find_columns, listed


class Declared(NamedTuple):
    """The type of some CSV columns."""

    columns: str | int  # names or a range
    like: Attribute  # its kind, its date pattern, and the labels that come first
    flag: str  # the option that said so, for messages


class Format(NamedTuple):
    """None leaves a question to the file, which must then answer it beyond doubt."""

    encoding: str = "utf-8"
    separator: str | None = None
    header: bool | None = None
    decimal_mark: str | None = None
    missing: Sequence[str] = ("?",)  # besides the empty cell, and NA and the like among numbers
    declared: Sequence[Declared] = ()
    ignored: Sequence[str | int] = ()  # these columns are only carried along, so any content will do
    like: Sequence[Attribute] | None = None  # of the training data: these keep their types and the rest are ignored
    single_quotes: bool = True  # whether '...' may quote a value, as Weka writes CSV
    as_weka: bool = False  # for Weka's command line: a first row is the header, and the index counts as a column
    mixed_as_string: bool = False  # CSVLoader's rule for a column of numbers with some text

    @classmethod
    def of(
        cls,
        encoding: str,
        nominal: Columns,
        ignore: Columns,
        separator: str | None,
        header: bool | None,
        decimal_mark: str | None,
        missing: Sequence[str],
        like: Sequence[Attribute] | None,
    ) -> "Format":
        """From the command line's options."""
        declared = [Declared(columns, Attribute("", NOMINAL), "--nominal") for columns in listed(nominal)]
        return cls(encoding, separator, header, decimal_mark, ("?", *missing), declared, listed(ignore), like)


def carried_names(names: Sequence[str], form: Format) -> set[str]:
    """Those of a file's columns that are only carried along."""
    if form.like is not None:
        return set(names).difference(each.name for each in form.like)
    return {names[column] for column in find_columns(form.ignored, names, "--ignore")}
