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

VERIFIED = "verified"
DIFFERS = "differs"
ERROR = "error"
_NOTHING = "there is nothing to compare: it has no figure of a Weka model or evaluation."


class Verdict(NamedTuple):
    transcript: str
    run: int | None  # from 1, if the transcript has several
    comparison: Comparison
    scheme: str = ""
    applied: tuple[str, ...] = ()  # the filters of the Relation line that were run
    assumed: tuple[str, ...] = ()  # those that the data is taken to have been through
    causes: tuple[str, ...] = ()
    error: str = ""

    @property
    def status(self) -> str:
        if self.error:
            return ERROR
        return DIFFERS if self.comparison.differences else VERIFIED

    @property
    def title(self) -> str:
        return self.transcript if self.run is None else f"{self.transcript}, run {self.run}"


class _Attempt(NamedTuple):
    rerun: Rerun
    comparison: Comparison
    notes: list[str]


def unchecked(transcript: str, run: int | None, error: str) -> Verdict:
    return Verdict(transcript, run, Comparison(), error=error)


def verify(name: str, text: str, given: Given, exact: bool, tolerance: float) -> Iterator[Verdict]:
    """A run that cannot be checked has a verdict too, so that it does not stop the others."""
    pastes = read_pastes(text)
    if not pastes:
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
        applied = tuple(rerun.prepared.applied)
        assumed = tuple(rerun.prepared.assumed)
        causes = tuple(likely_causes(paste, rerun, comparison, notes))
        yield Verdict(name, run, comparison, scheme, applied, assumed, causes)


def _best_attempt(paste: Paste, given: Given, exact: bool, tolerance: float) -> _Attempt:
    """The first rerun that agrees or else the closest, with the notes of that rerun alone."""
    if not paste.body:
        raise DataError(_NOTHING)
    attempts: list[_Attempt] = []
    with collected_notes() as notes:
        try:
            for rerun in reruns(paste, given):
                comparison = compare_bytes(paste, rerun.report) if exact else compare(paste, rerun.report, tolerance)
                attempts.append(_Attempt(rerun, comparison, notes.copy()))
                notes.clear()
                if not comparison.differences:
                    break
        except WekaclustError:
            if not attempts:  # otherwise only a less likely rerun failed, and the earlier ones still count
                raise
    best = min(attempts, key=lambda attempt: len(attempt.comparison.differences))
    if not (best.comparison.figures or best.comparison.differences):
        raise DataError(_NOTHING)
    return best
