"""Mending the words of a paste whose letters are not UTF-8."""

import re
from collections import defaultdict

from wekaclust.data.dataset import Dataset
from wekaclust.data.source import Source

_WORD = r"[^\x00-\x20\x7f,'\"{}()=]+"
_LOST = "[\udc80-\udcff]"  # bytes that did not decode, as the error handler `surrogateescape` keeps them
_LOST_NO_BREAK_SPACE = "\udca0"
_FIRST_LOST = 0xDC00


def paste_text(source: Source, data: Dataset, data_encoding: str) -> str:
    """The text of a paste, with each word that did not decode spelled as the data spells it.

    Weka's own text is ASCII, so any other letter belongs to a name or a label. A lost byte outside such a word was a
    no-break space, or decoration.
    """
    text = source.text.decode("utf-8", "surrogatepass")
    if not re.search(_LOST, text):
        return text
    words = _non_ascii_words(data)
    text = _mended_by_bytes(text, words, data_encoding)
    text = _mended_by_letters(text.replace(_LOST_NO_BREAK_SPACE, " "), words)
    return re.sub(_LOST, " ", text)


def _non_ascii_words(data: Dataset) -> set[str]:
    texts = [data.relation, *data.names]
    for attribute in data.attributes:
        texts += attribute.labels
    words: set[str] = set()
    for text in texts:
        if not text.isascii():
            words.update(word for word in re.findall(_WORD, text) if not word.isascii())
    return words


def _mended_by_bytes(text: str, words: set[str], data_encoding: str) -> str:
    """A paste that was saved in the data's encoding has the data's bytes for a word, garbled in a known way."""
    by_garbled = {word.encode(data_encoding, "replace").decode("utf-8", "surrogateescape"): word for word in words}
    found = [garbled for garbled in by_garbled if not garbled.isascii() and garbled in text]
    if not found:
        return text
    found.sort(key=len, reverse=True)  # so that a word is not taken for a shorter one that it starts with
    return re.sub("|".join(map(re.escape, found)), lambda match: by_garbled[match[0]], text)


def _mended_by_letters(text: str, words: set[str]) -> str:
    """In any other encoding, a damaged word is mended if just one word of the data fits it."""
    by_length = defaultdict(list)
    for word in words:
        by_length[len(word)].append(word)

    def mended(match: re.Match[str]) -> str:
        damaged = match[0]
        if not re.search(_LOST, damaged):
            return damaged
        fitting = [word for word in by_length[len(damaged)] if _may_be(damaged, word)]
        return fitting[0] if len(fitting) == 1 else damaged

    return re.sub(_WORD, mended, text)


def _may_be(damaged: str, word: str) -> bool:
    """Each lost byte stands for one letter: the Latin-1 letter of that byte, or any letter outside Latin-1."""
    for pasted, letter in zip(map(ord, damaged), map(ord, word), strict=True):
        if pasted == letter:
            continue
        byte = pasted - _FIRST_LOST
        is_lost = 0x80 <= byte <= 0xFF
        if not (is_lost and (letter == byte or letter > 0xFF)):
            return False
    return True
