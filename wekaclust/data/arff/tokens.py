"""ARFF's tokens, which the header and the rows share. A token keeps its quotes until `text_of` takes them off."""

import re
from collections.abc import Iterator

from wekaclust.data.source import decoded, require_decoded

MISSING = "?"
OPEN = "{"
CLOSE = "}"
QUOTES = "'\""
ROW_END = re.compile(rb"(?<!\\)(?:\r\n|[\r\n])")  # a backslash may carry quoted text to the next line

_LINE = re.compile(rb"[^\r\n]+")
# A bare word, text in either kind of quotes, a brace or a comment. Commas and blanks only separate.
_TOKEN = re.compile(r"""[^\x00-\x20,'"{}%]+|'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[{}]|%.*""", re.DOTALL)
_CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "u001E": "\x1e"}


def token_lines(text: bytes, start: int, stop: int) -> Iterator[tuple[int, list[str]]]:
    """The offset and the tokens, less any comment, of each line that has some."""
    resume_at = start
    for match in _LINE.finditer(text, start, stop):
        offset = match.start()
        if offset < resume_at:
            continue
        tokens = _TOKEN.findall(decoded(match[0]))
        if tokens and tokens[-1] == "\\":
            resume_at = _end_of_continued_line(text, offset, stop)
            tokens = _TOKEN.findall(decoded(text[offset:resume_at]))
        if tokens and tokens[-1][0] == "%":
            tokens.pop()
        if tokens:
            yield offset, tokens


def _end_of_continued_line(text: bytes, start: int, stop: int) -> int:
    """Where a line really ends, given that inside quotes a backslash carries the text over a line end."""
    line = rb"""(?s)(?:[^\r\n'"%]|'(?:[^'\\\r\n]|\\.)*+'?|"(?:[^"\\\r\n]|\\.)*+"?)*+[^\r\n]*"""
    match = re.compile(line).match(text, start, stop)
    return match.end() if match else stop


def _is_closed(token: str) -> bool:
    """Whether quoted text has its closing quote, rather than being cut short by the end of the line."""
    if len(token) < 2 or token[-1] != token[0]:
        return False
    inside = token[1:-1]
    trailing_backslashes = len(inside) - len(inside.rstrip("\\"))
    return trailing_backslashes % 2 == 0


def text_of(token: str) -> str:
    """What a token says, without its quotes and escapes."""
    if token[0] in QUOTES:
        token = token[1:-1] if _is_closed(token) else token[1:]
        if "\\" in token:
            token = re.sub(r"(?s)\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(u001E|.))", _unescaped, token)
    return require_decoded(token)


def _unescaped(match: re.Match[str]) -> str:
    octal, other = match.groups()
    if octal:
        return chr(int(octal, 8))
    return _CONTROLS.get(other, other)
