"""How StringToWordVector finds words: tokenizers, stemmers and stop words."""

import re
from dataclasses import dataclass

from wekaclust.data.source import decoded, load
from wekaclust.errors import OptionError
from wekaclust.scheme.base import Scheme
from wekaclust.scheme.options import Text, option

_DELIMITERS = " \r\n\t.,;:'\"()?!"


class _Characters(Text):
    """An option whose default has tabs and line ends, so help describes it in words."""

    def default_text(self) -> str:
        return "white space and .,;:'\"()?!"


def _delimiters_option() -> str:
    return _Characters("-delimiters", _DELIMITERS, "The characters that separate words.").as_field()


class Tokenizer(Scheme):
    def tokens(self, text: str) -> list[str]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class WordTokenizer(Tokenizer):
    """Split text into words at the delimiters."""

    delimiters: str = _delimiters_option()

    def tokens(self, text: str) -> list[str]:
        return _words(text, self.delimiters)


@dataclass(frozen=True, kw_only=True)
class AlphabeticTokenizer(Tokenizer):
    """Take each run of the letters A to Z as a word, and drop digits and all else."""

    def tokens(self, text: str) -> list[str]:
        return re.findall("[A-Za-z]+", text)


@dataclass(frozen=True, kw_only=True)
class CharacterNGramTokenizer(Tokenizer):
    """Take every run of a few characters as a word, which suits text without spaces."""

    longest: int = option("-max", 3, "Length of the longest run. Longer runs make many more distinct words.", minimum=1)
    shortest: int = option("-min", 1, "Length of the shortest run.", minimum=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shortest > self.longest:
            raise OptionError(f"{self.name}: -min {self.shortest} is above -max {self.longest}.")

    def tokens(self, text: str) -> list[str]:
        return [text[run] for run in self._runs(len(text))]

    def _runs(self, count: int) -> list[slice]:
        sizes = range(self.shortest, min(self.longest, count) + 1)
        return [slice(start, start + size) for size in sizes for start in range(count - size + 1)]


@dataclass(frozen=True, kw_only=True)
class NGramTokenizer(CharacterNGramTokenizer):
    """Take every run of a few words as one word, so that phrases count."""

    delimiters: str = _delimiters_option()

    def tokens(self, text: str) -> list[str]:
        words = _words(text, self.delimiters)
        return [" ".join(words[run]) for run in self._runs(len(words))]


@dataclass(frozen=True, kw_only=True)
class NullStemmer(Scheme):
    """Leave words as they are."""


@dataclass(frozen=True, kw_only=True)
class Null(Scheme):
    """Leave out no words."""

    def words(self) -> set[str]:
        return set()


@dataclass(frozen=True, kw_only=True)
class WordsFromFile(Null):
    """Stop words from a UTF-8 file: one to a line, in lower case. Lines that start with # are comments."""

    path: str = option("-stopwords", "", "The file of words to leave out.", placeholder="FILE")

    def files(self) -> tuple[list[str], list[str]]:
        return [self.path], []

    def words(self) -> set[str]:
        if not self.path:
            raise OptionError(f"{self.name} needs a file: -stopwords FILE.")
        text = decoded(load(self.path, "utf-8").text)
        lines = [line.strip() for line in text.splitlines()]
        return {line for line in lines if line and not line.startswith("#")}


def _words(text: str, delimiters: str) -> list[str]:
    return re.findall(f"[^{re.escape(delimiters)}]+", text)
