"""Undoing what editors, mail and web pages do to a report."""

import re
from collections import Counter
from typing import NamedTuple

from wekaclust.errors import DataError

# Words that open a line of a report, in any release. They tell a report from the text around it.
LANDMARK = re.compile(
    r"=== [A-Z]|Scheme:|Relation:|Test mode:|Number of (?:iter|clus|cano|merg|spli|attr|gene)|Within cluster sum"
    r"|Clustered [IiD]|Unclustered [Ii]|Cluster(?: +\d|: \d| centroids)|Final cluster|Log likelihood:"
    r"|Class attribute:|Incorrectly clustered|Time taken to|\d+ fold CV|cascade> "
)
_LONGEST_PREFIX = 100
_QUOTE_MARKS = re.compile(r"\s*(?:[#>]+ ?)+")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\ufeff\u200b]")  # colours, and marks of no width
# Two things on one line that a report has on separate lines: the paste has lost its line breaks.
_RUN_TOGETHER = re.compile(r"(?:===|Instances:|kMeans)[^\n]{0,200}(?:Scheme:|Attributes:|Number of iterations)")
# Where to break such a paste: around what is always a whole line, and before what always starts one.
_OWN_LINE = re.compile(
    r"(=== [A-Z][\w ()]{1,60} ===|(?<!\S)={2,}(?!\S)|(?<!\S)-{4,}(?!\S)|Time taken to [^:]{1,60}: \S+ seconds"
    r"|Elapsed time: \S+|(?:Instances|Attributes): +\d+|Ignored:|Classes to Clusters:|Clustered Instances)"
    r"|(?=Distance-type:|Number of generated|Scheme:|Relation:|Test mode:|Class attribute:)"
)


class Line(NamedTuple):
    number: int  # from 1
    text: str


def clean_lines(text: str) -> list[Line]:
    """The lines that are not blank, without their prefix or indent."""
    if text.lstrip().startswith("{\\rtf"):
        text = _from_rtf(text)
    text = _INVISIBLE.sub("", text).replace("\xa0", " ")
    texts = _without_prefix(re.split(r"\r*\n|\r", text))
    is_run_together = any(map(_RUN_TOGETHER.search, texts))
    lines = []
    for number, each in enumerate(texts, 1):
        pieces = _OWN_LINE.split(each) if is_run_together else [each]
        for piece in pieces:
            if piece and not piece.isspace():
                lines.append(Line(number, piece.strip()))
    return lines


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def without_spaces(text: str) -> str:
    return "".join(text.split())


def _from_rtf(text: str) -> str:
    from striprtf.striprtf import rtf_to_text

    try:
        plain = rtf_to_text(text, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, LookupError, OverflowError):
        raise DataError("it is damaged RTF. Save it as plain text.") from None
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF writes an emoji in two halves


def _without_prefix(texts: list[str]) -> list[str]:
    """The lines without what most of them have in front, such as quote marks, line numbers or the times of a log.

    The prefix is what usually stands before a landmark. Its digits may vary from line to line.
    """
    landmark_places = []
    prefixes: Counter[str] = Counter()
    for place, text in enumerate(texts):
        if landmark := LANDMARK.search(text, 0, _LONGEST_PREFIX):
            landmark_places.append(place)
            before = single_spaced(text[: landmark.start()])
            prefixes[re.sub(r"\d+", "0", before)] += 1
    if landmark_places:
        usual, _ = prefixes.most_common(1)[0]
        if not usual:
            return texts
        prefix = _prefix_pattern(usual)
        report = texts[landmark_places[0] : landmark_places[-1] + 2]
    else:
        prefix = _QUOTE_MARKS
        report = texts
    unprefixed = sum(not prefix.match(text) for text in report if text.strip())
    if 2 * unprefixed >= len(report):
        return texts
    return [_after(prefix, text) for text in texts]


def _prefix_pattern(prefix: str) -> re.Pattern[str]:
    """A pattern for the prefix with any spacing, and any number in place of each 0. It never backtracks."""
    words = [re.escape(word).replace("0", r"\d++") for word in prefix.split()]
    return re.compile("".join(rf"\s*+{word}" for word in words))


def _after(prefix: re.Pattern[str], text: str) -> str:
    match = prefix.match(text)
    return text[match.end() :] if match else text
