"""`wekaclust verify`."""

import codecs
import math
import os
from collections.abc import Iterator
from typing import Any

import click

from wekaclust.cli import options as shared
from wekaclust.cli.console import is_terminal_output, write_json, write_output
from wekaclust.cli.request import Request, data_options
from wekaclust.clusterers.base import parse
from wekaclust.data.source import STANDARD_INPUT, load
from wekaclust.errors import DataError, OptionError
from wekaclust.files import check_outputs, failures_reading
from wekaclust.progress import track
from wekaclust.report.verify.presentation import printable, verdicts_document, verdicts_text
from wekaclust.report.verify.rerun import Given
from wekaclust.report.verify.verdict import DIFFERS, Verdict, unchecked, verify


@click.command("verify", short_help="Run again what a pasted Weka output describes, and compare.")
@click.argument("transcripts", nargs=-1, required=True, type=shared.FILE, metavar="TRANSCRIPT...")
@click.option("--scheme", metavar="STRING", help="The scheme and its options, for a paste without a Scheme line.")
@data_options
@click.option("--fold-seed", metavar="INT", type=int, default=1, help="Weka's -s, for a cross-validated likelihood.")
@click.option("--exact", is_flag=True, help="Compare bytes: only the times may differ.")
@click.option(
    "--tolerance", metavar="REAL", type=float, help="Let figures differ by this much, or by this share if above 1."
)
@shared.json_option
@shared.output_option
def command(transcripts: tuple[str, ...], **given: Any) -> int:
    """Run again what each TRANSCRIPT describes, and compare the figures. - is standard input.

    A transcript is Weka's output as someone pasted it: whole or in part, with one run or several. Its Run information
    gives the scheme, filters, test mode and ignored attributes. Where it lacks them, the options do. The exit status
    is 0 if all runs are verified, 1 if one differs, and 2 if one cannot be checked.

    \b
    Examples:
      wekaclust verify homework/*.txt -t iris.arff
      wekaclust verify model.txt -t iris.arff --scheme 'SimpleKMeans -N 3' --ignore class
    """
    _check(transcripts, given)
    scheme = None if given["scheme"] is None else parse(given["scheme"])
    supplied = Given(*Request.load(given, scheme, [given["output"]]), scheme, given["fold_seed"])
    verdicts = [each for path in track(transcripts, "Transcripts") for each in _verdicts(path, supplied, given)]
    failed = [verdict for verdict in verdicts if verdict.error]
    if len(verdicts) > 1 or not failed:
        if given["json"]:
            write_json(verdicts_document(verdicts), given["output"])
        else:
            in_colour = given["output"] is None and is_terminal_output() and not os.environ.get("NO_COLOR")
            write_output(verdicts_text(verdicts, in_colour), given["output"])
    if failed:
        count = f"{len(failed)} of {len(verdicts)} runs could not be checked. " if len(verdicts) > 1 else ""
        title, error = failed[0].title, failed[0].error
        is_named = f" {title}:" in error or error.startswith(f"{title},")
        raise DataError(printable(count + (error if is_named else f"{title}: {error}")))
    return int(any(verdict.status == DIFFERS for verdict in verdicts))


def _check(transcripts: tuple[str, ...], given: dict[str, Any]) -> None:
    if (tolerance := given["tolerance"]) is not None:
        if given["exact"]:
            raise OptionError("--exact and --tolerance contradict each other. Choose one.")
        if not 0 <= tolerance < math.inf:
            raise OptionError(f"--tolerance must be a number of at least 0, not {tolerance:g}.")
    if not -(2**63) <= given["fold_seed"] < 2**63:
        raise OptionError("--fold-seed must fit in 64 bits.")
    if [*transcripts, given["train"], given["test"]].count(STANDARD_INPUT) > 1:
        raise OptionError("only one of the transcripts, -t and -T can read standard input.")
    check_outputs([given["output"]], transcripts)


def _verdicts(path: str, supplied: Given, given: dict[str, Any]) -> Iterator[Verdict]:
    name = "standard input" if path == STANDARD_INPUT else path
    try:
        yield from verify(name, _read(path, given["encoding"]), supplied, given["exact"], given["tolerance"] or 0.0)
    except DataError as failure:
        yield unchecked(name, None, str(failure))


def _read(path: str, encoding: str) -> str:
    """A paste need not have the encoding of the data: PowerShell writes UTF-16, and old editors cp1252."""
    is_wide = False
    if os.path.isfile(path):
        with failures_reading(path), open(path, "rb") as file:
            is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    content = load(path, "utf-16" if is_wide else "utf-8").text
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode("cp1252" if codecs.lookup(encoding).name == "utf-8" else encoding, "replace")
