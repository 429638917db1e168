"""From the text of a transcript to a verdict on each of its runs."""

from collections.abc import Iterator
from typing import NamedTuple

from wekaclust.errors import DataError, WekaclustError
from wekaclust.progress import collected_notes, note
from wekaclust.scheme.words import join_words
from wekaclust.verify.causes import likely_causes
from wekaclust.verify.comparison import Comparison, compare, compare_bytes
from wekaclust.verify.paste import Paste, read_pastes
from wekaclust.verify.rerun import Given, Rerun, reruns

VERIFIED, DIFFERS, ERROR = "verified", "differs", "error"
_NOTHING = "there is nothing to compare: it has no figure of a Weka model or evaluation."


class Verdict(NamedTuple):
    transcript: str
    run: int | None  # from 1, if the transcript has several
    comparison: Comparison
    scheme: str = ""
    applied: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    error: str = ""

    @property
    def status(self) -> str:
        return ERROR if self.error else DIFFERS if self.comparison.differences else VERIFIED

    @property
    def title(self) -> str:
        return self.transcript if self.run is None else f"{self.transcript}, run {self.run}"


def unchecked(transcript: str, run: int | None, error: str) -> Verdict:
    return Verdict(transcript, run, Comparison(), error=error)


def verify(name: str, text: str, given: Given, exact: bool, tolerance: float) -> Iterator[Verdict]:
    """A run that cannot be checked has a verdict too, so that it does not stop the others."""
    if not (pastes := read_pastes(text)):
        raise DataError(_NOTHING)
    for number, paste in enumerate(pastes, 1):
        run = number if len(pastes) > 1 else None
        try:
            rerun, comparison, notes = _best_attempt(paste, given, exact, tolerance)
        except WekaclustError as failure:
            yield unchecked(name, run, str(failure))
            continue
        for each in notes:
            note(each)
        scheme = f"{rerun.scheme.name} {join_words(rerun.scheme.option_words())}"
        filters = tuple(rerun.prepared.applied), tuple(rerun.prepared.assumed)
        yield Verdict(name, run, comparison, scheme, *filters, tuple(likely_causes(paste, rerun, comparison, notes)))


def _best_attempt(paste: Paste, given: Given, exact: bool, tolerance: float) -> tuple[Rerun, Comparison, list[str]]:
    if not paste.body:
        raise DataError(_NOTHING)
    attempts: list[tuple[Rerun, Comparison, list[str]]] = []
    with collected_notes() as notes:
        try:
            for rerun in reruns(paste, given):
                comparison = compare_bytes(paste, rerun.report) if exact else compare(paste, rerun.report, tolerance)
                attempts.append((rerun, comparison, notes.copy()))
                notes.clear()
                if not comparison.differences:
                    break
        except WekaclustError:
            if not attempts:  # a less likely way that cannot run takes nothing from the first
                raise
    best = min(attempts, key=lambda attempt: len(attempt[1].differences))
    if not (best[1].figures or best[1].differences):
        raise DataError(_NOTHING)
    return best
