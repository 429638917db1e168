"""`wekaclust verify`."""

import math
import os
from collections.abc import Iterator
from typing import Any

import click

from wekaclust.cli import options as shared
from wekaclust.cli.console import is_terminal_output, write_json, write_styled
from wekaclust.cli.request import Request, data_options
from wekaclust.data.source import input_name, load
from wekaclust.errors import DataError, OptionError
from wekaclust.files import STANDARD_STREAM, check_outputs
from wekaclust.fitting.base import parse
from wekaclust.progress import track
from wekaclust.verify.letters import paste_text
from wekaclust.verify.presentation import printable, verdicts_document, verdicts_text
from wekaclust.verify.rerun import Given
from wekaclust.verify.verdict import DIFFERS, Verdict, unchecked, verify


@click.command("verify", short_help="Run again what a pasted Weka output describes, and compare.")
@click.argument("transcripts", nargs=-1, required=True, type=shared.FILE, metavar="TRANSCRIPT...")
@click.option("--scheme", metavar="STRING", help="The scheme and its options, for a paste without a Scheme line.")
@data_options
@click.option(
    "--fold-seed", metavar="INT", type=int, default=1, help="The seed that Weka's -s gave a cross-validated likelihood."
)
@click.option("--exact", is_flag=True, help="Compare bytes: only the times may differ.")
@click.option(
    "--tolerance",
    metavar="REAL",
    type=float,
    help="Let a figure differ by this much or, if the figure is above 1, by this share of it.",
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
    request = Request.load(given, scheme, [given["output"]])
    supplied = Given(
        request.data, request.test, request.split, request.class_attribute, request.ignore, scheme, given["fold_seed"]
    )
    verdicts: list[Verdict] = []
    for path in track(transcripts, "Transcripts"):
        verdicts += _verdicts(path, supplied, given)
    failed = [verdict for verdict in verdicts if verdict.error]
    # A single run that cannot be checked has nothing to report but its error.
    if len(verdicts) > 1 or not failed:
        _write_verdicts(verdicts, given)
    if failed:
        raise DataError(_failure_message(failed, len(verdicts)))
    return 1 if any(verdict.status == DIFFERS for verdict in verdicts) else 0


def _write_verdicts(verdicts: list[Verdict], given: dict[str, Any]) -> None:
    if given["json"]:
        write_json(verdicts_document(verdicts), given["output"])
    else:
        in_colour = given["output"] is None and is_terminal_output() and not os.environ.get("NO_COLOR")
        write_styled(verdicts_text(verdicts, in_colour), given["output"])


def _failure_message(failed: list[Verdict], run_count: int) -> str:
    """Why the first of these runs could not be checked, and how many there are."""
    title = failed[0].title
    message = failed[0].error
    names_the_run = f" {title}:" in message or message.startswith(f"{title},")
    if not names_the_run:
        message = f"{title}: {message}"
    if run_count > 1:
        message = f"{len(failed)} of {run_count} runs could not be checked. {message}"
    return printable(message)


def _check(transcripts: tuple[str, ...], given: dict[str, Any]) -> None:
    tolerance = given["tolerance"]
    if tolerance is not None:
        if given["exact"]:
            raise OptionError("--exact and --tolerance contradict each other. Choose one.")
        if not 0 <= tolerance < math.inf:
            raise OptionError(f"--tolerance must be a number of at least 0, not {tolerance:g}.")
    if not -(2**63) <= given["fold_seed"] < 2**63:
        raise OptionError("--fold-seed must fit in 64 bits.")
    if [*transcripts, given["train"], given["test"]].count(STANDARD_STREAM) > 1:
        raise OptionError("only one of the transcripts, -t and -T can read standard input.")
    check_outputs([given["output"]], transcripts)


def _verdicts(path: str, supplied: Given, given: dict[str, Any]) -> Iterator[Verdict]:
    """A verdict for each run in one transcript. A file that cannot be read gets one too, so that the others go on."""
    name = input_name(path)
    try:
        text = paste_text(load(path, "utf-8"), supplied.data, given["encoding"])
        yield from verify(name, text, supplied, given["exact"], given["tolerance"] or 0.0)
    except DataError as failure:
        yield unchecked(name, None, str(failure))
