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
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\ufeff\u200b]")  # colours, and marks of no width
_RUN_TOGETHER = re.compile(r"(?:===|Instances:|kMeans)[^\n]{0,200}(?:Scheme:|Attributes:|Number of iterations)")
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
    texts = _without_prefix(re.split(r"\r*\n|\r", _UNSEEN.sub("", text).replace("\xa0", " ")))
    is_run_together = any(map(_RUN_TOGETHER.search, texts))
    return [
        Line(number, piece.strip())
        for number, each in enumerate(texts, 1)
        for piece in (_OWN_LINE.split(each) if is_run_together else [each])
        if piece and not piece.isspace()
    ]


def _from_rtf(text: str) -> str:
    from striprtf.striprtf import rtf_to_text

    try:
        plain = rtf_to_text(text, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, LookupError, OverflowError):
        raise DataError("it is damaged RTF. Save it as plain text.") from None
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF writes an emoji in two halves


def _without_prefix(texts: list[str]) -> list[str]:
    """The prefix is what usually stands before a landmark. Its digits may vary, as in line numbers and log times."""
    found = [(place, match) for place, text in enumerate(texts) if (match := LANDMARK.search(text, 0, _LONGEST_PREFIX))]
    if found:
        prefixes = Counter(re.sub(r"\d+", "0", " ".join(match.string[: match.start()].split())) for _, match in found)
        if not (usual := prefixes.most_common(1)[0][0]):
            return texts
        prefix = re.compile(r"\s*+" + r"\s*+".join(map(re.escape, usual.split())).replace("0", r"\d++"))
        report = texts[found[0][0] : found[-1][0] + 2]
    else:
        prefix, report = _QUOTE_MARKS, texts
    if 2 * sum(not prefix.match(text) for text in report if text.strip()) >= len(report):
        return texts
    return [text[match.end() :] if (match := prefix.match(text)) else text for text in texts]
