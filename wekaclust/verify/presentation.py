"""Verdicts as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from wekaclust.verify.comparison import Comparison, Difference, key
from wekaclust.verify.verdict import DIFFERS, ERROR, VERIFIED, Verdict

_MOST_LINES, _WIDEST = 10, 110
_RED, _GREEN, _YELLOW = 31, 32, 33
_STATUS_COLOURS = {VERIFIED: _GREEN, DIFFERS: _RED, ERROR: _YELLOW}


def verdicts_text(verdicts: Sequence[Verdict], in_colour: bool) -> str:
    blocks = ["".join(f"{line}\n" for line in _verdict_lines(verdict, in_colour)) for verdict in verdicts]
    if len(verdicts) > 1:
        counts = Counter(verdict.status for verdict in verdicts)
        errors = f", {counts[ERROR]} could not be checked" if counts[ERROR] else ""
        blocks.append(f"{len(verdicts)} runs: {counts[VERIFIED]} verified, {counts[DIFFERS]} different{errors}.\n")
    return "\n".join(blocks)


def verdicts_document(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    counts = Counter(verdict.status for verdict in verdicts)
    return {
        "verified": counts[VERIFIED] == len(verdicts),
        "summary": {status: counts[status] for status in _STATUS_COLOURS},
        "runs": [_run_document(verdict) for verdict in verdicts],
    }


def printable(text: str) -> str:
    """A paste must not send control codes to the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _run_document(verdict: Verdict) -> dict[str, Any]:
    comparison = verdict.comparison
    return {
        "transcript": verdict.transcript,
        "run": verdict.run or 1,
        "status": verdict.status,
        "error": verdict.error or None,
        "scheme": verdict.scheme or None,
        "filters_applied": verdict.applied,
        "filters_assumed": verdict.assumed,
        "compared": comparison.parts,
        "figures": comparison.figures,
        "figures_in_report": comparison.our_figures,
        "within_tolerance": comparison.tolerated,
        "within_old_rounding": comparison.rounded,
        "ends_mid_line": comparison.is_cut,
        "lines_passed_over": comparison.other_lines,
        "differences": [each._asdict() for each in comparison.differences],
        "causes": verdict.causes,
    }


def _verdict_lines(verdict: Verdict, in_colour: bool) -> Iterator[str]:
    status = _painted(verdict.status, _STATUS_COLOURS[verdict.status], in_colour)
    yield f"{printable(verdict.title)}: {status}"
    differences = verdict.comparison.differences
    yield from (f"  {label + ':':<10}{printable(text)}" for label, text in _facts(verdict))
    for difference in differences[:_MOST_LINES]:
        yield from _difference_lines(difference, in_colour)
    if len(differences) > _MOST_LINES:
        yield f"  ... and {_counted(len(differences) - _MOST_LINES, 'more line')}, which --json lists."
    yield from (f"  Likely cause: {printable(cause)}" for cause in verdict.causes)


def _facts(verdict: Verdict) -> Iterator[tuple[str, str]]:
    if verdict.error:
        yield "Cause", verdict.error
        return
    comparison = verdict.comparison
    yield "Ran", verdict.scheme
    yield from (("Filter", each) for each in verdict.applied)
    yield from (("Filter", f"{each} was not applied; the file is taken as filtered") for each in verdict.assumed)
    yield "Compared", _extent(comparison)
    if comparison.rounded:
        yield "Allowed", f"1 in the fourth decimal of {_counted(comparison.rounded, 'centroid value')} (an old release)"
    if comparison.tolerated:
        yield "Allowed", f"{_counted(comparison.tolerated, 'figure')} within --tolerance"
    if comparison.is_cut:
        yield "Left out", "the last line, which is cut short"
    if other := comparison.other_lines:
        yield "Left out", f"{_counted(len(other), 'line')} of other text, from line {other[0]}"


def _extent(comparison: Comparison) -> str:
    whole = f" of the report's {comparison.our_figures:,}" if comparison.figures < comparison.our_figures else ""
    return f"{_counted(comparison.figures, 'figure')}{whole} ({', '.join(comparison.parts) or 'no part of a report'})"


def _difference_lines(difference: Difference, in_colour: bool) -> Iterator[str]:
    """The two lines word over word, from shortly before the first that differs."""
    sides = (difference.pasted, difference.computed)
    words, own = (_words(text, difference.figures() == []) for text in sides)
    columns = list(zip_longest(words, own, fillvalue=""))
    unequal = [key(one) != key(other) or len(columns) == 1 for one, other in columns]
    widths = [max(map(len, column)) for column in columns]
    first = unequal.index(True) if True in unequal else 0
    start = max(first - 2, 0) if sum(widths[: first + 1]) + first > _WIDEST else 0
    rows, marks = ["... " * bool(start)] * 2, "    " * bool(start)
    for column, width, differs in zip(columns[start:], widths[start:], unequal[start:], strict=True):
        if len(marks) > _WIDEST:
            rows = [f"{row}..." for row in rows]
            break
        for side, colour in enumerate((_RED, _GREEN)):
            rows[side] += _painted(column[side], colour, in_colour and differs) + " " * (width + 1 - len(column[side]))
        marks += ("^" if differs else " ") * width + " "
    labels = ("paste" if difference.line is None else f"line {difference.line}", "wekaclust")
    for label, row, text in zip(labels, rows, sides, strict=True):
        yield f"  {label:>11} | {'(no such line)' if text is None else row}".rstrip()
    if None not in sides and "^" in marks and not in_colour:
        yield f"  {'':>11} | {marks}".rstrip()


def _words(text: str | None, shows_spaces: bool) -> list[str]:
    if text is None:
        return []
    if shows_spaces:
        return [repr(text[: 3 * _WIDEST])]
    # A Newick tree is one long word.
    words = (piece for word in text.split() for piece in (word.split(",") if len(word) > _WIDEST // 2 else [word]))
    return [printable(word if len(word) <= _WIDEST else f"{word[:_WIDEST]}...") for word in words]


def _painted(text: str, colour: int, in_colour: bool) -> str:
    return f"\x1b[1;{colour}m{text}\x1b[0m" if in_colour and text else text


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
