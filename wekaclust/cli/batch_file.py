"""The lines of a batch file, and which of them must wait for which."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from wekaclust.errors import OptionError
from wekaclust.scheme.words import split_words

# A flag that means something else in some command only makes lines wait that need not.
_OUTPUT_FLAGS = ("--save", "--save-model", "--output", "--html", "--plot", "-o", "-s", "-d", "-g", "-O", "-dictionary")
_NOT_FOR_BATCHES = ("batch", "completion")
_QUOTED = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.)"""


class Line(NamedTuple):
    number: int
    words: list[str]
    fault: str  # why it cannot be run
    mentions: set[str]  # the real path of every word, since any may be a file
    writes: set[str]
    after: set[int]  # the numbers of the earlier lines that write what it mentions, or mention what it writes


def parse_batch(text: str) -> list[Line]:
    real_paths = _RealPaths()
    lines = [line for command in _commands(text) if (line := _line(*command, real_paths))]
    mentioned = set().union(*(line.mentions for line in lines))
    last_writer: dict[str, int] = {}
    readers: dict[str, set[int]] = defaultdict(set)
    for line in lines:
        # Writing a file also changes its folder, for any line that reads the whole folder.
        line.writes.update(mentioned.intersection(map(os.path.dirname, line.writes)))
        line.mentions.update(line.writes)
        line.after.update(last_writer[path] for path in line.mentions if path in last_writer)
        line.after.update(*(readers.pop(path, ()) for path in line.writes))
        last_writer |= dict.fromkeys(line.writes, line.number)
        for path in line.mentions:
            readers[path].add(line.number)
    return lines


def _line(number: int, command: str, real_paths: "_RealPaths") -> Line | None:
    try:
        words = _words(command)
    except (OptionError, ValueError) as refusal:
        return Line(number, [], f"{str(refusal).rstrip('.')}.", set(), set(), set())
    flat = list(_flattened(words))
    writes = {real_paths[path] for flag, word in pairwise(flat) for path in _written(flag, word)}
    mentions = {real_paths[word] for word in flat if word and not word.startswith("-")}
    return Line(number, words, "", mentions | writes, writes, set()) if words else None


class _RealPaths(dict[str, str]):
    def __missing__(self, word: str) -> str:
        return self.setdefault(word, os.path.realpath(word))


def _commands(text: str) -> Iterator[tuple[int, str]]:
    """Each command without its comment, and the number of its first line. A final backslash continues it."""
    pending, first = "", 1
    for number, line in enumerate([*re.split(r"\r\n|[\r\n]", text), ""], 1):
        first = first if pending else number
        code = re.match(rf"(?:{_QUOTED}|(?<=\S)#|[^#])*+", pending + line)
        command = code[0] if code else ""
        pending = command[:-1] if (len(command) - len(command.rstrip("\\"))) % 2 else ""
        if not pending:
            yield first, command


def _words(command: str) -> list[str]:
    if operator := re.search(r"[|<>;&`]|\$[\w{(]", re.sub(_QUOTED, "", command)):
        raise OptionError(
            f"there is no shell here to handle {operator[0][0]}. Quote it, or use --output or -o for a file"
        )
    if "\0" in command:
        raise OptionError("the line is not plain text")
    words = shlex.split(command)
    words = words[1:] if words[:1] == ["wekaclust"] else words
    if words and (words[0] in _NOT_FOR_BATCHES or {"-h", "--help", "--version"}.intersection(words)):
        raise OptionError("a batch runs neither help, nor completion, nor another batch")
    return words


def _flattened(words: list[str]) -> Iterator[str]:
    """The words, and those inside a `--flag=value` or a nested scheme."""
    for word in words:
        yield from word.split("=", 1) if word.startswith("--") else [word]
        with suppress(OptionError):
            if " " in word and (inner := split_words(word)) != [word]:
                yield from _flattened(inner)


def _written(flag: str, word: str) -> list[str]:
    if flag not in _OUTPUT_FLAGS or word.startswith("-"):
        return []
    # Weka's savers put their own ending on a name.
    return [word, *(os.path.splitext(word)[0] + ending for ending in (".arff", ".csv") if flag == "-o")]
