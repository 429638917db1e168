"""Mending the words of a paste whose letters are not UTF-8."""

import re
from collections import defaultdict
from itertools import chain

from wekaclust.data.dataset import Dataset
from wekaclust.data.source import Source

_WORD = r"[^\x00-\x20\x7f,'\"{}()=]+"
_LOST = "[\udc80-\udcff]"  # bytes that did not decode
_FIRST_LOST = 0xDC00


def paste_text(source: Source, data: Dataset, data_encoding: str) -> str:
    """Weka's own text is ASCII, so any other letter belongs to a name or a label, and the data has its spelling.

    A lost byte outside such a word was a no-break space, or decoration.
    """
    text = source.text.decode("utf-8", "surrogatepass")
    if not re.search(_LOST, text):
        return text
    texts = chain([data.relation], data.names, *(attribute.labels for attribute in data.attributes))
    words = {word for each in texts if not each.isascii() for word in re.findall(_WORD, each) if not word.isascii()}
    # A paste that was saved on the machine of the data has the same bytes for a word.
    garbled = {word.encode(data_encoding, "replace").decode("utf-8", "surrogateescape"): word for word in words}
    if found := sorted((each for each in garbled if not each.isascii() and each in text), key=len, reverse=True):
        text = re.sub("|".join(map(re.escape, found)), lambda match: garbled[match[0]], text)
    by_length = defaultdict(list)
    for word in words:
        by_length[len(word)].append(word)

    def mended(match: re.Match[str]) -> str:
        damaged = match[0]
        candidates = by_length[len(damaged)] if re.search(_LOST, damaged) else []
        fitting = [word for word in candidates if _may_be(damaged, word)]
        return fitting[0] if len(fitting) == 1 else damaged

    return re.sub(_LOST, " ", re.sub(_WORD, mended, text.replace("\udca0", " ")))


def _may_be(damaged: str, word: str) -> bool:
    """Each lost byte stands for one letter: the Latin one of its number, or one that has no such number."""
    for ours, theirs in zip(map(ord, damaged), map(ord, word), strict=True):
        is_lost = 0x80 <= ours - _FIRST_LOST <= 0xFF
        if ours != theirs and not (is_lost and (theirs > 0xFF or theirs == ours - _FIRST_LOST)):
            return False
    return True
