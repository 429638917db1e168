"""What a caller can say of a data file beyond its name."""

from collections.abc import Sequence
from typing import NamedTuple

from wekaclust.data.dataset import NOMINAL, Attribute
from wekaclust.data.ranges import Columns, find_columns, listed


class Declared(NamedTuple):
    """The type of some columns."""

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
    sheet: str | None = None
    all_rows: bool = False  # take no row for a total, a footnote, units or a repeated header
    companion: str | None = None  # the job's test file, which may show a decimal mark that this one leaves open
    single_quotes: bool = True  # whether '...' may quote a value, as Weka writes CSV
    as_weka: bool = False  # for Weka's command line: a first row is the header, and the index counts as a column
    weka_types: bool = False  # for its converters: numbers among text are strings, and amounts are labels

    @property
    def known(self) -> dict[str, Attribute]:
        """The training attributes that are used, by name."""
        return {each.name: each for each in self.like or () if not each.is_unused}

    def with_training_missing(self) -> "Format":
        """What marked a missing value in the training data does so here too."""
        given = {word for each in self.like or () for word in each.notation.missing}
        return self._replace(missing=(*self.missing, *sorted(given.difference(self.missing))))


def declared_labels(nominal: Columns) -> list[Declared]:
    return [Declared(columns, Attribute("", NOMINAL), "--nominal") for columns in listed(nominal)]


def carried_names(names: Sequence[str], form: Format) -> set[str]:
    """Those of a file's columns that are only carried along."""
    if form.like is not None:
        return set(names).difference(form.known)
    return {names[column] for column in find_columns(form.ignored, names, "--ignore")}
