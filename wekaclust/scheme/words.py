"""Option words in Weka's syntax, which is not the shell's: splitting, joining, and reading flags with their values."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from wekaclust.compat.text import escape
from wekaclust.errors import OptionError, shown
from wekaclust.scheme.options import Option

_QUOTED_OR_BARE_WORD = r'(?s)"((?:[^"\\]|\\.)*+)"|\S+'
_ESCAPE = r"""\\([\\'"%tnr]|u001E)"""
_UNESCAPED = {"t": "\t", "n": "\n", "r": "\r", "u001E": "\x1e"}


def split_words(text: str) -> list[str]:
    """Only a word that begins with a double quote is quoted; single quotes mean nothing."""
    words = []
    for match in re.finditer(_QUOTED_OR_BARE_WORD, text):
        quoted = match[1]
        if quoted is not None:
            words.append(re.sub(_ESCAPE, _unescaped, quoted))
        elif match[0].startswith('"'):
            raise OptionError(f"a double quote is not closed in {shown(text[match.start() :])}.")
        else:
            words.append(match[0])
    return words


def _unescaped(match: re.Match[str]) -> str:
    return _UNESCAPED.get(match[1], match[1])


def join_words(words: Iterable[str]) -> str:
    """The inverse of `split_words`, except that empty words are dropped."""
    return " ".join(_quoted_if_needed(word) for word in words if word)


def _quoted_if_needed(word: str) -> str:
    if any(character.isspace() or character in "\"'" for character in word):
        return f'"{escape(word)}"'
    return word


class OptionReader:
    """Takes some options' flags and values out of a list of words. Subclasses decide what a value may be."""

    def __init__(self, options: Iterable[Option], words: Iterable[str]) -> None:
        self.options = {option.flag: option for option in options}
        self.unread = iter(words)
        self.values: dict[str, Any] = {}  # by flag; a repeatable option has a tuple

    def other_words(self) -> Iterator[str]:
        """Read the options into `values`, and yield each word that is neither a flag nor a flag's value."""
        for word in self.unread:
            if word in self.options:
                self._read(self.options[word])
            else:
                yield word

    def describe_value(self, option: Option) -> str:
        """What should follow the flag, for the message when nothing does."""
        raise NotImplementedError

    def read_value(self, option: Option, word: str) -> None:
        """Convert the word after the flag, and `store` it."""
        raise NotImplementedError

    def store(self, option: Option, value: Any) -> None:
        if option.repeatable:
            earlier = self.values.get(option.flag, ())
            self.values[option.flag] = (*earlier, value)
        else:
            self.values[option.flag] = value

    def _read(self, option: Option) -> None:
        if option.flag in self.values and not option.repeatable:
            raise OptionError(f"{option.flag} is given twice.")
        if not option.placeholder:
            self.values[option.flag] = True
            return
        word = next(self.unread, None)
        if word is None or word in self.options:
            raise OptionError(f"{option.flag} needs a value: {self.describe_value(option)}.")
        self.read_value(option, word)
