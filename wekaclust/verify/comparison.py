"""Comparing a paste with our report, line by line and figure by figure, whatever the scheme."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from wekaclust.verify.alignment import align, gaps, reflowed
from wekaclust.verify.cleaning import LANDMARK, Line
from wekaclust.verify.paste import Paste, read_pastes
from wekaclust.verify.releases import has_old_centroids, in_common_words

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:E-?[0-9]+)?"
TOKEN = re.compile(rf"{_NUMBER}|\w+|\S")
_FIGURE = re.compile(rf"(?<!\S){_NUMBER}(?!\S)")  # in a key
_POINT_ZERO = re.compile(r"(?<=[0-9])\.0(?![0-9])")
_FRAME = re.compile(r"===\s+[A-Z][^=]*===$|Time\s+taken\s+to|Elapsed\s+time|[-=_`~.\u2026\s]*$")
_TIME = re.compile(r"^(Time taken to [^:]*: |Elapsed time: )[-\d.,E]+")
_CENTROID_ALLOWANCE = 1.000001e-4
HEADER, MODEL, EVALUATION = "run information", "model", "evaluation"


class Difference(NamedTuple):
    """A side is None where it has no such line."""

    part: str
    line: int | None  # in the paste
    pasted: str | None
    computed: str | None

    def figures(self) -> list[tuple[str, str]] | None:
        """The unequal figures, if nothing else differs."""
        return _unequal_figures(key(self.pasted or ""), key(self.computed or ""))


@dataclass
class Comparison:
    parts: list[str] = field(default_factory=list)  # those that the paste has something of
    figures: int = 0  # of the paste's model and evaluation
    our_figures: int = 0
    tolerated: int = 0
    rounded: int = 0  # the centroid values that an old release rounds the other way
    is_cut: bool = False  # in the middle of a line
    other_lines: list[int] = field(default_factory=list)  # no part of a report
    differences: list[Difference] = field(default_factory=list)


def key(text: str) -> str:
    """Its words, figures and marks with one space between them. Figures stay text, as doubles lose the 17th digit."""
    return " ".join(TOKEN.findall(_POINT_ZERO.sub("", in_common_words(text))))


def compare(paste: Paste, report: str, tolerance: float) -> Comparison:
    """Every line of the paste must be one of ours, in our order. It may lack any."""
    own = _own_paste(report)
    comparison = Comparison()
    if paste.header:
        _Lines(paste.header, own.header, paste.may_end_mid_line and not paste.body, HEADER).compare(
            comparison, 0, False
        )
    _Lines(paste.body, own.body, paste.may_end_mid_line, MODEL).compare(comparison, tolerance, has_old_centroids(paste))
    return comparison


def compare_bytes(paste: Paste, report: str) -> Comparison:
    comparison = compare(paste, report, 0)
    texts = [_TIME.sub(r"\1#", line.text) for line in paste.raw]
    own = [_TIME.sub(r"\1#", text) for text in re.findall(r"[^\n]*\n", report)]
    differences = []
    next_one = next_other = 0
    for one, other in [*align(texts, own, (key,)), (len(texts), len(own))]:
        numbers = [line.number for line in paste.raw[next_one : one + 1]]
        rows = [*zip_longest(numbers[: one - next_one], texts[next_one:one], own[next_other:other])]
        rows += zip(numbers[-1:], texts[one : one + 1], own[other : other + 1], strict=False)
        differences += [Difference("text", *row) for row in rows if row[1] != row[2]]
        next_one, next_other = one + 1, other + 1
    return Comparison(comparison.parts, comparison.figures, comparison.our_figures, differences=differences)


def _own_paste(report: str) -> Paste:
    first, *others = read_pastes(report)  # names and labels may look like the start of another run
    return first._replace(body=[*first.body, *(line for other in others for line in (*other.header, *other.body))])


class _Lines:
    """The lines of both sides that say something: no rules, headings or times."""

    def __init__(self, theirs: list[Line], ours: list[Line], may_end_mid_line: bool, part: str) -> None:
        self.ours = _telling(ours)
        self.theirs = reflowed(_telling(theirs), self.ours)
        self.keys, self.our_keys = ([key(line.text) for line in side] for side in (self.theirs, self.ours))
        self.open_end = theirs[-1].number if may_end_mid_line and theirs else None
        self.first_part = part
        self.evaluation_start = next(
            (place for place, text in enumerate(self.our_keys) if text == "Clustered Instances"), len(self.ours)
        )

    def compare(self, comparison: Comparison, tolerance: float, has_old_centroids: bool) -> None:
        comparison.is_cut |= self._drop_cut_line()
        centroids = self._centroid_places() if has_old_centroids else set()
        for place, own, near in self._rows(comparison.other_lines):
            part = EVALUATION if self.first_part == MODEL and near >= self.evaluation_start else self.first_part
            if part not in comparison.parts:
                comparison.parts.append(part)
            comparison.figures += len(_FIGURE.findall(self.keys[place])) if part != HEADER else 0
            if own is not None and self.keys[place] == self.our_keys[own]:
                continue
            unequal = None if own is None else _unequal_figures(self.keys[place], self.our_keys[own])
            if unequal and own in centroids and all(_is_near(*pair, _CENTROID_ALLOWANCE, 0) for pair in unequal):
                comparison.rounded += len(unequal)
            elif unequal and tolerance and all(_is_near(*pair, tolerance, tolerance) for pair in unequal):
                comparison.tolerated += len(unequal)
            else:
                computed = None if own is None else self.ours[own].text
                comparison.differences.append(Difference(part, *self.theirs[place], computed))
        if self.first_part != HEADER:
            comparison.our_figures = sum(len(_FIGURE.findall(text)) for text in self.our_keys)

    def _rows(self, other_lines: list[int]) -> Iterator[tuple[int, int | None, int]]:
        """The place of each line of the paste's report, that of ours if there is one, and where in ours it falls."""
        pairs = align(self.keys, self.our_keys, (_shape_and_number, _shape, _opening))
        rows: list[tuple[int, int | None, int]] = [(place, own, own) for place, own in pairs]
        loose = [gap for gap in gaps(pairs, len(self.keys), len(self.our_keys)) if gap[0]]
        known = {likeness(text) for text in self.our_keys for likeness in (_shape, _opening)} if loose else set()
        for left, right in loose:
            is_replacement = len(left) == len(right) and left.start > 0 and left.stop < len(self.keys)
            for place, own in zip_longest(left, right[: len(left)]):
                is_alike = own is not None and _is_alike(self.keys[place], self.our_keys[own])
                if self.first_part == HEADER or is_replacement or is_alike or self._is_of_a_report(place, known):
                    rows.append((place, own, right.start if own is None else own))
                else:
                    other_lines.append(self.theirs[place].number)
        return iter(sorted(rows, key=lambda row: row[0]))

    def _is_of_a_report(self, place: int, known: set[str]) -> bool:
        """As opposed to a comment or a prompt."""
        text = self.keys[place]
        is_mostly_figures = len(_FIGURE.findall(text)) > len(re.findall(r"[^\W\d]+", text))
        is_known = not known.isdisjoint((_shape(text), _opening(text)))
        return is_mostly_figures or is_known or bool(LANDMARK.match(" ".join(self.theirs[place].text.split())))

    def _drop_cut_line(self) -> bool:
        """A last line without a line end is left out if it is only the start of the line that we have next."""
        if not self.theirs or self.theirs[-1].number != self.open_end:
            return False
        pairs = align(self.keys[:-1], self.our_keys, (_shape_and_number, _shape))
        following = pairs[-1][1] + 1 if pairs else 0
        if self.keys[-1] in self.our_keys[following:]:
            return False
        last = "".join(self.theirs[-1].text.split())
        starts = [line.text for line in self.ours[following : following + 1]]
        starts += ["Final cluster centroids:", "Time taken to", "Elapsed time"]
        if is_cut := last.startswith("=") or any("".join(text.split()).startswith(last) for text in starts):
            del self.theirs[-1], self.keys[-1]
        return is_cut

    def _centroid_places(self) -> set[int]:
        places, is_inside = set(), False
        for place, text in enumerate(self.our_keys[: self.evaluation_start]):
            is_inside = text == "Cluster centroids :" or (is_inside and not text.startswith(("kMeans", "Fitted est")))
            if is_inside:
                places.add(place)
        return places


def _telling(lines: list[Line]) -> list[Line]:
    return [line for line in lines if not _FRAME.match(line.text) and in_common_words(line.text)]


def _shape(text: str) -> str:
    return re.sub(_NUMBER, "0", text)


def _shape_and_number(text: str) -> tuple[str, str]:
    """The first figure of a line is often the number of its row or cluster."""
    first = _FIGURE.search(text)
    return _shape(text), first[0] if first else ""


def _opening(text: str) -> str:
    return " ".join(text.split(" ", 2)[:2])


def _is_alike(one: str, other: str) -> bool:
    """Whether they start alike, or have half of their words in the same places."""
    words, own = one.split(), other.split()
    same = sum(word == each for word, each in zip(words, own, strict=False))
    return words[0] == own[0] or 2 * same >= max(len(words), len(own))


def _unequal_figures(one: str, other: str) -> list[tuple[str, str]] | None:
    if _FIGURE.sub("0", one) != _FIGURE.sub("0", other):
        return None
    return [pair for pair in zip(_FIGURE.findall(one), _FIGURE.findall(other), strict=True) if pair[0] != pair[1]]


def _is_near(one: str, other: str, absolute: float, relative: float) -> bool:
    """Two whole numbers are counts, and never near."""
    return "." in one + other and math.isclose(float(one), float(other), abs_tol=absolute, rel_tol=relative)
