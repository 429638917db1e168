"""The runs in a pasted text, and what each says about how it was made."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from wekaclust.verify.cleaning import LANDMARK, Line, clean_lines

RUN_INFORMATION = "=== Run information ==="
# What may open an output without a Run information, other than an underlined title.
_OPENINGS = ("=== Clustering stats for training", "Number of merges", "MakeDensityBased", "FilteredCl", "CascadeSimple")
_FIELD = re.compile(r"(Scheme|Relation|Instances|Attributes|Ignored|Test mode) ?:\s*(.*)")
_MOST_READINGS = 256


class Paste(NamedTuple):
    """One run."""

    fields: dict[str, list[str]]  # of the Run information: what follows each label, line by line
    header: list[Line]  # the Run information from the count of instances on
    body: list[Line]
    may_end_mid_line: bool
    raw: list[Line]  # as in the file, blank lines too

    def value(self, label: str) -> str:
        return " ".join(" ".join(self.fields.get(label, [])).split())

    def number(self, label: str) -> int | None:
        digits = re.match(r"[0-9]{1,12}\b", self.value(label))
        return int(digits[0]) if digits else None

    def find(self, pattern: str) -> re.Match[str] | None:
        """In the first line of the body that starts so, once its spaces are collapsed."""
        start = re.compile(pattern.replace(" ", r"\s+"))
        return next(filter(None, (start.match(line.text) for line in self.body)), None)

    @property
    def relation(self) -> str:
        return "".join(self.fields.get("Relation", []))

    @property
    def lists_attributes(self) -> bool:
        names = self.fields.get("Attributes", [])[1:]
        return "Ignored" in self.fields or (bool(names) and "attributes omitted" not in self.value("Attributes"))

    def scheme_readings(self) -> Iterator[str]:
        """The ways to join a wrapped Scheme line, the likeliest first: a break is a space, except after a hyphen."""
        *pieces, last = self.fields["Scheme"]
        joints = [("", " ") if piece.endswith("-") and not piece.endswith(" --") else (" ", "") for piece in pieces]
        for chosen in islice(product(*joints), _MOST_READINGS):
            yield "".join(piece + joint for piece, joint in zip(pieces, chosen, strict=True)) + last


def read_pastes(text: str) -> list[Paste]:
    """Text without a trace of a report, such as a title before the first run, is no run."""
    parts = list(_split_runs(clean_lines(text)))
    runs = [part for part in parts if any(LANDMARK.match(line.text) for line in part)] or parts
    raw = [Line(*each) for each in enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), 1)]
    starts = [0, *(run[0].number - 1 for run in runs[1:]), len(raw)]
    ends_open = not text.rstrip(" \t").endswith(("\n", "\r"))
    return [
        Paste(*_split_header(run), ends_open and run is parts[-1], raw[starts[place] : starts[place + 1]])
        for place, run in enumerate(runs)
    ]


def _split_runs(lines: list[Line]) -> Iterator[list[Line]]:
    start, is_evaluated = 0, False
    texts = [" ".join(line.text.split()) for line in lines]
    for place, (text, following) in enumerate(zip(texts, [*texts[1:], ""], strict=False)):
        is_title = text[0].isalpha() and set(following) == {"="}
        if place > start and (
            text == RUN_INFORMATION
            or (re.match(r"Scheme ?: ?weka", text) and texts[place - 1] != RUN_INFORMATION)
            or (is_evaluated and (is_title or text.startswith(_OPENINGS)))
        ):
            yield lines[start:place]
            start, is_evaluated = place, False
        is_evaluated = is_evaluated or text == "Clustered Instances"
    if lines:
        yield lines[start:]


def _split_header(lines: list[Line]) -> tuple[dict[str, list[str]], list[Line], list[Line]]:
    fields: dict[str, list[str]] = {}
    header: list[Line] = []
    label = ""
    start = int(lines[0].text.split() == RUN_INFORMATION.split())
    for place, line in enumerate(lines[start:], start):
        if (match := _FIELD.fullmatch(line.text)) and match[1] not in fields:
            fields[label := match[1]] = [match[2]]
        elif label and label != "Test mode" and not _opens_body(line.text):
            fields[label].append(line.text)
        else:
            return fields, header, lines[place:]
        if label not in ("Scheme", "Relation"):
            header.append(line)
    return fields, header, []


def _opens_body(text: str) -> bool:
    """For a Run information that has lost its last line."""
    return bool(re.match(r"==|kMeans$|Clustered +Instances$|Number of (?:iterations|clusters|merges)[\w ]*:", text))
