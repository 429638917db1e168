"""A filter as a main class."""

from dataclasses import replace
from typing import Any

from wekaclust.cli.java.words import (
    CLASS_OPTION,
    DECIMALS_OPTION,
    Words,
    class_column,
    file_option,
    switch,
    text_option,
)
from wekaclust.data.arff.writer import file_lines
from wekaclust.data.matching import match_by_name
from wekaclust.errors import OptionError
from wekaclust.files import STANDARD_STREAM, check_outputs
from wekaclust.scheme.base import parse_scheme
from wekaclust.scheme.registry import FILTER

OPTIONS = (
    file_option("-i", "The input, ARFF or CSV; standard input if absent."),
    file_option("-o", "The output, always ARFF; standard output if absent."),
    CLASS_OPTION,
    DECIMALS_OPTION,
    switch("-b", "Two batches: learn from -i and write it to -o, then filter -r alike and write it to -s."),
    file_option("-r", "The second input, whose attributes and labels are matched by name."),
    file_option("-s", "The second output."),
    switch("-d", "Accepted as in Weka; progress shows on a terminal anyway."),
    text_option("-z", "NAME", "Not supported. In Weka, it prints the filter as Java source."),
)


def main(name: str, words: Words) -> None:
    if words.wants_help():
        from wekaclust.cli.scheme_help import java_help

        words.write(java_help(name, OPTIONS))
        return
    given = words.take(OPTIONS)
    _check(given)
    scheme = parse_scheme([name, *words.rest], FILTER, list(given))
    inputs, outputs = scheme.files()
    check_outputs([given["-o"], given["-s"], *outputs], [given["-i"] or STANDARD_STREAM, given["-r"], *inputs])
    data = words.read(given["-i"], companion=given["-r"])
    second = None
    if given["-b"]:
        second = words.read(given["-r"], like=data.attributes)
        second = match_by_name(second, data.attributes)
    transform, rows = scheme.fit(data, class_column(given["-c"], data))
    # Both batches are filtered before either is written, so that an error leaves no output.
    batches = [(rows, given["-o"])]
    if second is not None:
        second_rows = replace(transform.apply(second), relation=rows.relation)
        batches.append((second_rows, given["-s"]))
    for batch, path in batches:
        words.write(file_lines(batch, given["-decimal"]), path)


def _check(given: dict[str, Any]) -> None:
    if given["-z"] is not None:
        raise OptionError("-z asks for a filter's Java source, which only Weka can write.")
    if given["-b"] and (given["-i"] is None or given["-r"] is None):
        raise OptionError("-b needs two inputs: -i FILE to learn from, and -r FILE.")
    if not given["-b"] and (given["-r"] is not None or given["-s"] is not None):
        raise OptionError("-r and -s are the second batch. Add -b.")
