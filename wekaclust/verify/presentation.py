"""Verdicts as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from wekaclust.report.wording import counted
from wekaclust.verify.comparison import Comparison, Difference
from wekaclust.verify.keys import key
from wekaclust.verify.verdict import DIFFERS, ERROR, VERIFIED, Verdict

_MOST_DIFFERENCES = 10
_WIDEST = 110  # characters of a differing line
# The terminal's codes for colours.
_RED = 31
_GREEN = 32
_YELLOW = 33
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
    """The text with its control codes escaped, since a paste must not send them to the terminal."""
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
    for label, text in _facts(verdict):
        yield f"  {label + ':':<10}{printable(text)}"
    for difference in differences[:_MOST_DIFFERENCES]:
        yield from _difference_lines(difference, in_colour)
    if len(differences) > _MOST_DIFFERENCES:
        yield f"  ... and {counted(len(differences) - _MOST_DIFFERENCES, 'more line')}, which --json lists."
    for cause in verdict.causes:
        yield f"  Likely cause: {printable(cause)}"


def _facts(verdict: Verdict) -> Iterator[tuple[str, str]]:
    if verdict.error:
        yield "Cause", verdict.error
        return
    comparison = verdict.comparison
    yield "Ran", verdict.scheme
    for each in verdict.applied:
        yield "Filter", each
    for each in verdict.assumed:
        yield "Filter", f"{each} was not applied; the file is taken as filtered"
    yield "Compared", _extent(comparison)
    if comparison.rounded:
        yield "Allowed", f"1 in the fourth decimal of {counted(comparison.rounded, 'centroid value')} (an old release)"
    if comparison.tolerated:
        yield "Allowed", f"{counted(comparison.tolerated, 'figure')} within --tolerance"
    if comparison.is_cut:
        yield "Left out", "the last line, which is cut short"
    if other := comparison.other_lines:
        yield "Left out", f"{counted(len(other), 'line')} of other text, from line {other[0]}"


def _extent(comparison: Comparison) -> str:
    whole = f" of the report's {comparison.our_figures:,}" if comparison.figures < comparison.our_figures else ""
    parts = ", ".join(comparison.parts) or "no part of a report"
    return f"{counted(comparison.figures, 'figure')}{whole} ({parts})"


class _WordPair(NamedTuple):
    """A word of the paste and the one of ours that is shown under it. Either may be empty."""

    pasted: str
    computed: str
    differs: bool

    @property
    def width(self) -> int:
        return max(len(self.pasted), len(self.computed))


def _difference_lines(difference: Difference, in_colour: bool) -> Iterator[str]:
    """The two lines word over word. Those that differ are coloured or, without colour, marked in a third line."""
    pasted, computed, marks = _word_rows(_word_pairs(difference), in_colour)
    label = "paste" if difference.line is None else f"line {difference.line}"
    yield _labelled(label, "(no such line)" if difference.pasted is None else pasted)
    yield _labelled("wekaclust", "(no such line)" if difference.computed is None else computed)
    has_both = difference.pasted is not None and difference.computed is not None
    if has_both and "^" in marks and not in_colour:
        yield _labelled("", marks)


def _labelled(label: str, row: str) -> str:
    return f"  {label:>11} | {row}".rstrip()


def _word_pairs(difference: Difference) -> list[_WordPair]:
    only_spaces_differ = difference.figures() == []
    pasted = _words(difference.pasted, only_spaces_differ)
    computed = _words(difference.computed, only_spaces_differ)
    is_one_word = max(len(pasted), len(computed)) == 1
    return [
        _WordPair(one, other, is_one_word or key(one) != key(other))
        for one, other in zip_longest(pasted, computed, fillvalue="")
    ]


def _word_rows(pairs: list[_WordPair], in_colour: bool) -> tuple[str, str, str]:
    """The paste's words, ours, and the marks under them. Long lines start shortly before the first difference."""
    first = next((place for place, pair in enumerate(pairs) if pair.differs), 0)
    end_of_first = sum(pair.width for pair in pairs[: first + 1]) + first
    start = max(first - 2, 0) if end_of_first > _WIDEST else 0
    pasted = computed = "... " if start else ""
    marks = " " * len(pasted)
    for pair in pairs[start:]:
        if len(marks) > _WIDEST:
            return f"{pasted}...", f"{computed}...", marks
        is_painted = in_colour and pair.differs
        pasted += _painted(pair.pasted, _RED, is_painted) + " " * (pair.width + 1 - len(pair.pasted))
        computed += _painted(pair.computed, _GREEN, is_painted) + " " * (pair.width + 1 - len(pair.computed))
        mark = "^" if pair.differs else " "
        marks += mark * pair.width + " "
    return pasted, computed, marks


def _words(text: str | None, shows_spaces: bool) -> list[str]:
    """The words of a line. To show its spaces, it is one quoted word."""
    if text is None:
        return []
    if shows_spaces:
        return [repr(text[: 3 * _WIDEST])]
    words = []
    for word in text.split():
        if len(word) > _WIDEST // 2:  # such as a Newick tree, which has no spaces
            words += word.split(",")
        else:
            words.append(word)
    return [printable(word if len(word) <= _WIDEST else f"{word[:_WIDEST]}...") for word in words]


def _painted(text: str, colour: int, in_colour: bool) -> str:
    return f"\x1b[1;{colour}m{text}\x1b[0m" if in_colour and text else text
