"""Weka's way of splitting an option string into words and joining them again. It is not the shell's."""

import re
from collections.abc import Iterable

from wekaclust.compat.text import escape
from wekaclust.errors import OptionError, shown

_UNESCAPED = {"t": "\t", "n": "\n", "r": "\r", "u001E": "\x1e"}


def split_words(text: str) -> list[str]:
    """Only a word that begins with a double quote is quoted; single quotes mean nothing."""
    words = []
    for match in re.finditer(r'(?s)"((?:[^"\\]|\\.)*+)"|\S+', text):
        if match[1] is not None:
            words.append(re.sub(r"""\\([\\'"%tnr]|u001E)""", lambda m: _UNESCAPED.get(m[1], m[1]), match[1]))
        elif match[0].startswith('"'):
            raise OptionError(f"a double quote is not closed in {shown(text[match.start() :])}.")
        else:
            words.append(match[0])
    return words


def join_words(words: Iterable[str]) -> str:
    return " ".join(f'"{escape(word)}"' if _needs_quotes(word) else word for word in words if word)


def _needs_quotes(word: str) -> bool:
    return any(character.isspace() or character in "\"'" for character in word)
