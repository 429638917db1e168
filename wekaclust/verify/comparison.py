"""Comparing a paste with our report, line by line and figure by figure, whatever the scheme."""

import math
import re
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from wekaclust.verify.alignment import align, unpaired_runs
from wekaclust.verify.cleaning import LANDMARK, Line, single_spaced, without_spaces
from wekaclust.verify.keys import figure_count, is_alike, key, opening, shape, shape_and_number, unequal_figures
from wekaclust.verify.paste import Paste, read_pastes
from wekaclust.verify.reflow import reflowed
from wekaclust.verify.releases import has_old_centroids, in_common_words

# The parts of a report.
HEADER = "run information"
MODEL = "model"
EVALUATION = "evaluation"

# A line that states no result: a heading, a time, a rule or an ellipsis.
_FRAME = re.compile(r"===\s+[A-Z][^=]*===$|Time\s+taken\s+to|Elapsed\s+time|[-=_`~.\u2026\s]*$")
_TIME = re.compile(r"^(Time taken to [^:]*: |Elapsed time: )[-\d.,E]+")
_CENTROID_ALLOWANCE = 1.000001e-4  # 1 in the fourth decimal, and a little for the rounding of the subtraction


class Difference(NamedTuple):
    """A line of the paste and ours, which disagree. A side is None where it has no such line."""

    part: str
    line: int | None  # in the paste
    pasted: str | None
    computed: str | None

    def figures(self) -> list[tuple[str, str]] | None:
        """The unequal figures, if nothing else differs."""
        return unequal_figures(key(self.pasted or ""), key(self.computed or ""))


@dataclass
class Comparison:
    parts: list[str] = field(default_factory=list)  # those that the paste has something of
    figures: int = 0  # of the paste's model and evaluation
    our_figures: int = 0  # of our whole model and evaluation
    tolerated: int = 0  # the figures that differ within --tolerance
    rounded: int = 0  # the centroid values that an old release rounds the other way
    is_cut: bool = False  # whether the paste ends in the middle of a line
    other_lines: list[int] = field(default_factory=list)  # the numbers of those that are no part of a report
    differences: list[Difference] = field(default_factory=list)


def compare(paste: Paste, report: str, tolerance: float) -> Comparison:
    """Every line of the paste must be one of ours, in our order. It may lack any."""
    own = _own_paste(report)
    comparison = Comparison()
    if paste.header:
        header = _Section(paste.header, own.header, paste.may_end_mid_line and not paste.body, is_header=True)
        header.compare(comparison, tolerance=0, has_old_centroids=False)
    body = _Section(paste.body, own.body, paste.may_end_mid_line, is_header=False)
    body.compare(comparison, tolerance, has_old_centroids(paste))
    comparison.our_figures = sum(map(figure_count, body.our_keys))
    return comparison


def compare_bytes(paste: Paste, report: str) -> Comparison:
    """For `--exact`: the paste must be our whole report, character for character, except for the times."""
    theirs = [_without_time(line.text) for line in paste.raw]
    ours = [_without_time(text) for text in re.findall(r"[^\n]*\n", report)]
    differences = []
    for place, our_place in _side_by_side(theirs, ours):
        pasted = None if place is None else theirs[place]
        computed = None if our_place is None else ours[our_place]
        if pasted != computed:
            number = None if place is None else paste.raw[place].number
            differences.append(Difference("text", number, pasted, computed))
    counts = compare(paste, report, 0)
    return Comparison(counts.parts, counts.figures, counts.our_figures, differences=differences)


def _without_time(text: str) -> str:
    return _TIME.sub(r"\1#", text)


def _side_by_side(theirs: list[str], ours: list[str]) -> list[tuple[int | None, int | None]]:
    """The places of all lines of both sides, in order. A line with nothing beside it is paired with None."""
    rows: list[tuple[int | None, int | None]] = []
    their_next = our_next = 0
    for place, our_place in align(theirs, ours, (key,)):
        rows += zip_longest(range(their_next, place), range(our_next, our_place))
        rows.append((place, our_place))
        their_next = place + 1
        our_next = our_place + 1
    rows += zip_longest(range(their_next, len(theirs)), range(our_next, len(ours)))
    return rows


def _own_paste(report: str) -> Paste:
    """Our report, read as a paste is. It is one run, even where a name or a label looks like the start of another."""
    first, *others = read_pastes(report)
    body = list(first.body)
    for other in others:
        body += other.header
        body += other.body
    return first._replace(body=body)


# The place of a line of the paste, that of its counterpart in ours if it has one, and where in ours it falls.
_Match = tuple[int, int | None, int]


class _Section:
    """The header or the body, with the lines of both sides that state a result."""

    def __init__(self, theirs: list[Line], ours: list[Line], may_end_mid_line: bool, is_header: bool) -> None:
        self.ours = _result_lines(ours)
        self.theirs = reflowed(_result_lines(theirs), self.ours)
        self.our_keys = [key(line.text) for line in self.ours]
        self.their_keys = [key(line.text) for line in self.theirs]
        self.unfinished_line = theirs[-1].number if may_end_mid_line and theirs else None
        self.is_header = is_header
        self.evaluation_start = len(self.ours)
        if "Clustered Instances" in self.our_keys:
            self.evaluation_start = self.our_keys.index("Clustered Instances")

    def compare(self, comparison: Comparison, tolerance: float, has_old_centroids: bool) -> None:
        """Add this section's counts and differences to the comparison."""
        if self._ends_in_cut_line():
            comparison.is_cut = True
            self.theirs.pop()
            self.their_keys.pop()
        matches, other_lines = self._matches()
        comparison.other_lines += other_lines
        centroids = self._centroid_places() if has_old_centroids else set()
        for place, our_place, position in matches:
            their_key = self.their_keys[place]
            part = self._part_at(position)
            if part not in comparison.parts:
                comparison.parts.append(part)
            if not self.is_header:
                comparison.figures += figure_count(their_key)
            line = self.theirs[place]
            if our_place is None:
                comparison.differences.append(Difference(part, line.number, line.text, None))
                continue
            if their_key == self.our_keys[our_place]:
                continue
            unequal = unequal_figures(their_key, self.our_keys[our_place])
            if unequal and our_place in centroids and _are_near(unequal, _CENTROID_ALLOWANCE, 0):
                comparison.rounded += len(unequal)
            elif unequal and tolerance and _are_near(unequal, tolerance, tolerance):
                comparison.tolerated += len(unequal)
            else:
                comparison.differences.append(Difference(part, line.number, line.text, self.ours[our_place].text))

    def _part_at(self, our_place: int) -> str:
        if self.is_header:
            return HEADER
        return MODEL if our_place < self.evaluation_start else EVALUATION

    def _matches(self) -> tuple[list[_Match], list[int]]:
        """A match for each line of the paste that belongs to a report, and the line numbers of the others."""
        pairs = align(self.their_keys, self.our_keys, (shape_and_number, shape, opening))
        matches: list[_Match] = [(place, our_place, our_place) for place, our_place in pairs]
        if len(pairs) == len(self.their_keys):
            return matches, []
        our_forms = {likeness(text) for text in self.our_keys for likeness in (shape, opening)}
        other_lines = []
        for their_run, our_run in unpaired_runs(pairs, len(self.their_keys), len(self.our_keys)):
            is_between_pairs = their_run.start > 0 and their_run.stop < len(self.their_keys)
            replaces_ours = is_between_pairs and len(their_run) == len(our_run)
            for place, our_place in zip_longest(their_run, our_run[: len(their_run)]):
                resembles_ours = our_place is not None and is_alike(self.their_keys[place], self.our_keys[our_place])
                if self.is_header or replaces_ours or resembles_ours or self._is_of_a_report(place, our_forms):
                    position = our_run.start if our_place is None else our_place
                    matches.append((place, our_place, position))
                else:
                    other_lines.append(self.theirs[place].number)
        matches.sort(key=lambda match: match[0])
        return matches, other_lines

    def _is_of_a_report(self, place: int, our_forms: set[str]) -> bool:
        """Whether a line without a counterpart looks like Weka's, rather than like a comment or a prompt."""
        text = self.their_keys[place]
        word_count = len(re.findall(r"[^\W\d]+", text))
        is_mostly_figures = figure_count(text) > word_count
        has_our_form = shape(text) in our_forms or opening(text) in our_forms
        return is_mostly_figures or has_our_form or bool(LANDMARK.match(single_spaced(self.theirs[place].text)))

    def _ends_in_cut_line(self) -> bool:
        """Whether the last line has no line end, and is only the start of the line that we have next."""
        if not self.theirs or self.theirs[-1].number != self.unfinished_line:
            return False
        pairs = align(self.their_keys[:-1], self.our_keys, (shape_and_number, shape))
        following = pairs[-1][1] + 1 if pairs else 0
        if self.their_keys[-1] in self.our_keys[following:]:
            return False
        last = without_spaces(self.theirs[-1].text)
        whole_lines = ["Final cluster centroids:", "Time taken to", "Elapsed time"]
        if following < len(self.ours):
            whole_lines.append(self.ours[following].text)
        return last.startswith("=") or any(without_spaces(text).startswith(last) for text in whole_lines)

    def _centroid_places(self) -> set[int]:
        """The places of our lines that are in a table of k-means centroids."""
        places = set()
        is_inside = False
        for place, text in enumerate(self.our_keys[: self.evaluation_start]):
            if text == "Cluster centroids :":
                is_inside = True
            elif text.startswith(("kMeans", "Fitted est")):
                is_inside = False
            if is_inside:
                places.add(place)
        return places


def _result_lines(lines: list[Line]) -> list[Line]:
    return [line for line in lines if not _FRAME.match(line.text) and in_common_words(line.text)]


def _are_near(figures: list[tuple[str, str]], absolute: float, relative: float) -> bool:
    """Whether each pair is within these tolerances. Two whole numbers are counts, and never near."""
    return all(
        "." in one + other and math.isclose(float(one), float(other), abs_tol=absolute, rel_tol=relative)
        for one, other in figures
    )
