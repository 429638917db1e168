"""The runs in a pasted text, and what each says about how it was made."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from wekaclust.verify.cleaning import LANDMARK, Line, clean_lines, single_spaced

RUN_INFORMATION = "=== Run information ==="
# What may open an output without a Run information, other than an underlined title.
_OPENINGS = ("=== Clustering stats for training", "Number of merges", "MakeDensityBased", "FilteredCl", "CascadeSimple")
_FIELD = re.compile(r"(Scheme|Relation|Instances|Attributes|Ignored|Test mode) ?:\s*(.*)")
_SCHEME_LINE = re.compile(r"Scheme ?: ?weka")
_MOST_READINGS = 256


class Paste(NamedTuple):
    """One run of a pasted text."""

    fields: dict[str, list[str]]  # of the Run information: what follows each label, line by line
    header: list[Line]  # the Run information from the count of instances on
    body: list[Line]
    may_end_mid_line: bool
    raw: list[Line]  # as in the file, blank lines too

    def value(self, label: str) -> str:
        """What follows this label in the Run information, on one line."""
        return single_spaced(" ".join(self.fields.get(label, [])))

    def number(self, label: str) -> int | None:
        digits = re.match(r"[0-9]{1,12}\b", self.value(label))
        return int(digits[0]) if digits else None

    def find(self, pattern: str) -> re.Match[str] | None:
        """The match in the first line of the body that starts with the pattern, in which a space means any spacing."""
        start = re.compile(pattern.replace(" ", r"\s+"))
        for line in self.body:
            if match := start.match(line.text):
                return match
        return None

    @property
    def relation(self) -> str:
        return "".join(self.fields.get("Relation", []))

    @property
    def lists_attributes(self) -> bool:
        """Whether the paste says which attributes were ignored, even if none were."""
        names = self.fields.get("Attributes", [])[1:]  # after their count
        return "Ignored" in self.fields or (bool(names) and "attributes omitted" not in self.value("Attributes"))

    def scheme_readings(self) -> Iterator[str]:
        """The ways to join a wrapped Scheme line, the likeliest first."""
        *pieces, last = self.fields["Scheme"]
        joints = [_joints_after(piece) for piece in pieces]
        for chosen in islice(product(*joints), _MOST_READINGS):
            yield "".join(piece + joint for piece, joint in zip(pieces, chosen, strict=True)) + last


def _joints_after(piece: str) -> tuple[str, str]:
    """What a line break may stand for, the likelier first: a space, except after a hyphen."""
    if piece.endswith("-") and not piece.endswith(" --"):
        return "", " "
    return " ", ""


def read_pastes(text: str) -> list[Paste]:
    """The runs in the text. A part without a trace of a report, such as a title before the first run, is no run."""
    parts = list(_split_runs(clean_lines(text)))
    runs = [part for part in parts if any(LANDMARK.match(line.text) for line in part)] or parts
    raw_texts = re.findall(r"[^\n]*\n|[^\n]+", text)
    raw = [Line(number, each) for number, each in enumerate(raw_texts, 1)]
    raw_bounds = [0, *(run[0].number - 1 for run in runs[1:]), len(raw)]
    lacks_line_end = not text.rstrip(" \t").endswith(("\n", "\r"))
    pastes = []
    for place, run in enumerate(runs):
        fields, header, body = _split_header(run)
        may_end_mid_line = lacks_line_end and run is parts[-1]
        own_raw = raw[raw_bounds[place] : raw_bounds[place + 1]]
        pastes.append(Paste(fields, header, body, may_end_mid_line, own_raw))
    return pastes


def _split_runs(lines: list[Line]) -> Iterator[list[Line]]:
    texts = [single_spaced(line.text) for line in lines]
    start = 0
    is_evaluated = False
    for place, text in enumerate(texts):
        if place > start and _opens_run(texts, place, is_evaluated):
            yield lines[start:place]
            start = place
            is_evaluated = False
        if text == "Clustered Instances":
            is_evaluated = True
    if lines:
        yield lines[start:]


def _opens_run(texts: list[str], place: int, is_evaluated: bool) -> bool:
    """A model's title opens a run only once the run before has its evaluation, because wrappers print several."""
    text = texts[place]
    if text == RUN_INFORMATION:
        return True
    if _SCHEME_LINE.match(text) and texts[place - 1] != RUN_INFORMATION:
        return True
    if not is_evaluated:
        return False
    is_underlined = place + 1 < len(texts) and set(texts[place + 1]) == {"="}
    return (is_underlined and text[0].isalpha()) or text.startswith(_OPENINGS)


def _split_header(lines: list[Line]) -> tuple[dict[str, list[str]], list[Line], list[Line]]:
    """The `fields`, `header` and `body` of a `Paste`."""
    fields: dict[str, list[str]] = {}
    header: list[Line] = []
    label = ""
    start = 1 if single_spaced(lines[0].text) == RUN_INFORMATION else 0
    for place, line in enumerate(lines[start:], start):
        match = _FIELD.fullmatch(line.text)
        if match and match[1] not in fields:
            label = match[1]
            fields[label] = [match[2]]
        elif label and label != "Test mode" and not _opens_body(line.text):
            fields[label].append(line.text)
        else:
            return fields, header, lines[place:]
        if label not in ("Scheme", "Relation"):
            header.append(line)
    return fields, header, []


def _opens_body(text: str) -> bool:
    """Whether a line is past the Run information. This ends one that has lost its Test mode line."""
    return bool(re.match(r"==|kMeans$|Clustered +Instances$|Number of (?:iterations|clusters|merges)[\w ]*:", text))
