"""The lines of a batch file, and which of them must wait for which."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from wekaclust.errors import OptionError
from wekaclust.scheme.words import split_words

# Some of these name no output in some commands. Taking them for one does no harm: a line only waits without need.
_OUTPUT_FLAGS = ("--save", "--save-model", "--output", "--html", "--plot", "-o", "-s", "-d", "-g", "-O", "-dictionary")
_NOT_FOR_BATCHES = ("batch", "completion")
_HELP_FLAGS = {"-h", "--help", "--version"}
_QUOTED = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.)"""
_BEFORE_COMMENT = rf"(?:{_QUOTED}|(?<=\S)#|[^#])*+"  # as in a shell, a # inside a word starts no comment
_SHELL_OPERATOR = r"[|<>;&`]|\$[\w{(]"


class BatchLine(NamedTuple):
    number: int
    words: list[str]
    fault: str  # why it cannot be run; empty if it can
    mentions: set[str]  # the real path of every word, since any may be a file
    writes: set[str]
    after: set[int]  # the numbers of the earlier lines that write what it mentions, or mention what it writes


def parse_batch(text: str) -> list[BatchLine]:
    real_path = cache(os.path.realpath)  # most words recur on many lines
    lines = []
    for number, command in _commands(text):
        line = _line(number, command, real_path)
        if line is not None:
            lines.append(line)
    _add_dependencies(lines)
    return lines


def _add_dependencies(lines: list[BatchLine]) -> None:
    """Fill in each line's `after`, so that running the lines in threads gives what running them in turn would."""
    mentioned = {path for line in lines for path in line.mentions}
    last_writer: dict[str, int] = {}
    readers: dict[str, set[int]] = defaultdict(set)  # since the last write
    for line in lines:
        # Writing a file also changes its folder, for any line that reads the whole folder.
        folders = {os.path.dirname(path) for path in line.writes}
        line.writes.update(folders & mentioned)
        line.mentions.update(line.writes)
        for path in line.mentions:
            if path in last_writer:
                line.after.add(last_writer[path])
        for path in line.writes:
            line.after.update(readers.pop(path, ()))
            last_writer[path] = line.number
        for path in line.mentions:
            readers[path].add(line.number)


def _line(number: int, command: str, real_path: Callable[[str], str]) -> BatchLine | None:
    """None if the command is blank."""
    try:
        words = _words(command)
    except (OptionError, ValueError) as refusal:
        fault = str(refusal).rstrip(".") + "."
        return BatchLine(number, [], fault, mentions=set(), writes=set(), after=set())
    if not words:
        return None
    flat = list(_flattened(words))
    writes = {real_path(path) for flag, word in pairwise(flat) for path in _written(flag, word)}
    mentions = {real_path(word) for word in flat if word and not word.startswith("-")}
    return BatchLine(number, words, "", mentions=mentions | writes, writes=writes, after=set())


def _commands(text: str) -> Iterator[tuple[int, str]]:
    """Each command without its comment, after the number of its first line. A final backslash continues it."""
    lines = re.split(r"\r\n|[\r\n]", text)
    lines.append("")  # ends a command that the last line continues
    pending = ""
    first_number = 1
    for number, line in enumerate(lines, 1):
        if not pending:
            first_number = number
        code = re.match(_BEFORE_COMMENT, pending + line)
        command = code[0] if code else ""
        final_backslashes = len(command) - len(command.rstrip("\\"))
        pending = command[:-1] if final_backslashes % 2 else ""
        if not pending:
            yield first_number, command


def _words(command: str) -> list[str]:
    unquoted = re.sub(_QUOTED, "", command)
    if operator := re.search(_SHELL_OPERATOR, unquoted):
        symbol = operator[0][0]
        raise OptionError(f"there is no shell here to handle {symbol}. Quote it, or use --output or -o for a file")
    if "\0" in command:
        raise OptionError("the line is not plain text")
    words = shlex.split(command)
    if words and words[0] == "wekaclust":
        del words[0]
    if words and (words[0] in _NOT_FOR_BATCHES or _HELP_FLAGS.intersection(words)):
        raise OptionError("a batch runs neither help, nor completion, nor another batch")
    return words


def _flattened(words: list[str]) -> Iterator[str]:
    """The words, and those inside a `--flag=value` or a nested scheme."""
    for word in words:
        if word.startswith("--"):
            yield from word.split("=", 1)
        else:
            yield word
        if " " in word:
            with suppress(OptionError):  # such a word is no scheme, or its own line will report it
                inner = split_words(word)
                if inner != [word]:
                    yield from _flattened(inner)


def _written(flag: str, word: str) -> list[str]:
    """The paths that a flag and the word after it may write."""
    if flag not in _OUTPUT_FLAGS or word.startswith("-"):
        return []
    if flag != "-o":
        return [word]
    # Weka's savers put their own ending on a name.
    stem = os.path.splitext(word)[0]
    return [word, f"{stem}.arff", f"{stem}.csv"]
