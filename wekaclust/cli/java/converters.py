"""The loaders and savers as main classes."""

import os
from typing import Any

from wekaclust.cli.console import write_output
from wekaclust.cli.java.words import DECIMALS_OPTION, Words, file_option, switch, text_option, whole_option
from wekaclust.compat.dates import ISO_PATTERN, date_format
from wekaclust.data.arff.writer import WEKA_DECIMALS, file_lines
from wekaclust.data.csv.outline import given_separator
from wekaclust.data.csv.writer import weka_lines
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, STRING, Attribute
from wekaclust.data.format import Declared
from wekaclust.errors import OptionError, shown
from wekaclust.files import STANDARD_STREAM, check_outputs, is_stream
from wekaclust.progress import note

_MISSING = text_option("-M", "TEXT", "What marks a missing value.", "?")
_SAVER_OPTIONS = (
    file_option("-i", "The input, ARFF or CSV; standard input if absent."),
    file_option("-o", "The output; standard output if absent."),
    DECIMALS_OPTION,
)
OPTIONS = {
    "CSVLoader": (
        switch("-H", "There is no header row; the names are att1, att2, ..."),
        text_option("-N", "RANGE", "Read these columns as labels."),
        text_option(
            "-L", "COLUMNS:a,b", "Read these columns as labels, starting with a and b. Repeatable.", repeatable=True
        ),
        text_option("-S", "RANGE", "Read these columns as strings."),
        text_option("-D", "RANGE", "Read these columns as dates."),
        text_option("-format", "PATTERN", "The pattern of those dates.", ISO_PATTERN),
        text_option("-R", "RANGE", "Read these columns as numbers."),
        _MISSING,
        text_option("-F", "CHAR", r"The separator; \t is a tab. Found from the file by default."),
        text_option("-E", "LIST", "The quote marks, separated by commas.", "\",'"),
        whole_option("-B", 100, "Accepted as in Weka; every row is read before the header is fixed."),
    ),
    "ArffLoader": (),
    "CSVSaver": (
        *_SAVER_OPTIONS,
        text_option("-F", "CHAR", r"The separator; \t is a tab.", ","),
        _MISSING,
        switch("-N", "Write no header row."),
    ),
    "ArffSaver": (*_SAVER_OPTIONS, switch("-compress", "Write gzip, as a name that ends in .gz also does.")),
}
SUMMARIES = {
    "CSVLoader": "Print a CSV file as ARFF.",
    "ArffLoader": "Print an ARFF file as Weka writes it.",
    "CSVSaver": "Write a data file as CSV, quoted as Weka quotes it.",
    "ArffSaver": "Write a data file as ARFF.",
}


def main(name: str, words: Words) -> None:
    if words.wants_help():
        from wekaclust.cli.scheme_help import converter_help

        words.write(converter_help(name, SUMMARIES[name], OPTIONS[name]))
        return
    given = words.take(OPTIONS[name])
    if name.endswith("Loader"):
        _load(name, given, words)
    else:
        _save(name, given, words)


def _load(name: str, given: dict[str, Any], words: Words) -> None:
    if not words.rest:
        raise OptionError(f"{name} needs a file to read, as its first word.")
    path = words.rest.pop(0)
    words.refuse_rest(name, OPTIONS[name])
    settings = _csv_format(given) if name == "CSVLoader" else {}
    data = words.read(path, **settings)
    words.write(file_lines(data, WEKA_DECIMALS))


def _csv_format(given: dict[str, Any]) -> dict[str, Any]:
    """CSVLoader's options as fields of `Format`."""
    marks = set(given["-E"].split(","))
    if not marks <= {'"', "'"}:
        raise OptionError(f"CSVLoader: the quote marks of -E may be \" and ', not {shown(given['-E'])}.")
    try:
        date_format(given["-format"])
    except ValueError as fault:
        raise OptionError(f"CSVLoader: in -format {shown(given['-format'])}, {fault}.") from None
    declared = [_declared_labels(specification) for specification in given["-L"]]
    kinds = {"-N": NOMINAL, "-S": STRING, "-D": DATE, "-R": NUMERIC}  # where ranges overlap, the first wins
    for flag, kind in kinds.items():
        if given[flag]:
            declared.append(Declared(given[flag], Attribute("", kind, pattern=given["-format"]), flag))
    return {
        "separator": given["-F"],
        "header": False if given["-H"] else None,
        "missing": [given["-M"]],
        "declared": declared,
        "single_quotes": "'" in marks,
        "weka_types": True,
    }


def _declared_labels(specification: str) -> Declared:
    """One value of -L, such as `2-3:low,high`."""
    columns, colon, listed = specification.partition(":")
    if not colon:
        raise OptionError(f"CSVLoader: -L takes columns, a colon and labels, not {shown(specification)}.")
    distinct_labels = dict.fromkeys(label.strip() for label in listed.split(","))
    return Declared(columns, Attribute("", NOMINAL, tuple(distinct_labels)), "-L")


def _save(name: str, given: dict[str, Any], words: Words) -> None:
    words.refuse_rest(name, OPTIONS[name])
    path = _with_ending(given["-o"], ".csv" if name == "CSVSaver" else ".arff")
    check_outputs([path], [given["-i"] or STANDARD_STREAM])
    data = words.read(given["-i"], weka_types=True)
    if name == "CSVSaver":
        if data.is_weighted:
            raise OptionError(
                "CSVSaver cannot write the rows' weights. `wekaclust run ... --save FILE.csv` keeps them."
            )
        separator = given_separator(given["-F"])
        has_header = not given["-N"]
        words.write(weka_lines(data, separator, given["-M"], given["-decimal"], has_header), path)
    elif given["-compress"] or (path or "").endswith(".gz"):
        import gzip

        content = b"".join(words.encoded(file_lines(data, given["-decimal"])))
        write_output([gzip.compress(content, compresslevel=6, mtime=0)], path)
    else:
        words.write(file_lines(data, given["-decimal"]), path)


def _with_ending(path: str | None, ending: str) -> str | None:
    """The name that Weka's savers give their output, which always has the format's own ending."""
    accepted = (".arff", ".arff.gz") if ending == ".arff" else (ending,)
    if path is None or is_stream(path) or path.endswith(accepted):
        return path
    renamed = os.path.splitext(path)[0] + ending
    note(f"as in Weka, the output is called {renamed}, not {path}.")
    return renamed
