"""A line's key, the form in which it is compared, and the ways in which two keys can be alike."""

import re

from wekaclust.verify.releases import in_common_words

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:E-?[0-9]+)?"
_TOKEN = re.compile(rf"{_NUMBER}|\w+|\S")
_FIGURE = re.compile(rf"(?<!\S){_NUMBER}(?!\S)")  # a whole token of a key
_POINT_ZERO = re.compile(r"(?<=[0-9])\.0(?![0-9])")


def key(text: str) -> str:
    """A line's words, figures and marks, one space apart. Figures stay text, as doubles lose the 17th digit."""
    text = _POINT_ZERO.sub("", in_common_words(text))
    return " ".join(_TOKEN.findall(text))


def figure_count(line_key: str) -> int:
    return len(_FIGURE.findall(line_key))


def unequal_figures(one: str, other: str) -> list[tuple[str, str]] | None:
    """The figures in which two keys differ, or None if anything else differs."""
    if _FIGURE.sub("0", one) != _FIGURE.sub("0", other):
        return None
    pairs = zip(_FIGURE.findall(one), _FIGURE.findall(other), strict=True)
    return [(theirs, ours) for theirs, ours in pairs if theirs != ours]


def shape(line_key: str) -> str:
    """The key with 0 for every number."""
    return re.sub(_NUMBER, "0", line_key)


def shape_and_number(line_key: str) -> tuple[str, str]:
    """The shape and the first figure, which is often the number of the line's row or cluster."""
    first = _FIGURE.search(line_key)
    return shape(line_key), first[0] if first else ""


def opening(line_key: str) -> str:
    """The first two tokens."""
    return " ".join(line_key.split(" ", 2)[:2])


def is_alike(one: str, other: str) -> bool:
    """Whether two keys start alike, or have half of their tokens in the same places."""
    tokens = one.split()
    other_tokens = other.split()
    same = sum(a == b for a, b in zip(tokens, other_tokens, strict=False))
    return tokens[0] == other_tokens[0] or 2 * same >= max(len(tokens), len(other_tokens))
