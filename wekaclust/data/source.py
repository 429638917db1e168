"""The bytes of an input file, as UTF-8, and messages that point into them."""

import codecs
import os
import sys
from typing import BinaryIO, NamedTuple

from wekaclust.errors import DataError, OptionError, shown, suggestion
from wekaclust.files import FilePath

STANDARD_INPUT = "-"
_GZIP_MAGIC = b"\x1f\x8b"


class Source(NamedTuple):
    """Bytes that did not decode are still there, so that they matter only where a name or a value holds them."""

    name: str
    text: bytes

    def place(self, offset: int) -> str:
        line_ends = (self.text.count(end, 0, offset) * sign for end, sign in ((b"\n", 1), (b"\r", 1), (b"\r\n", -1)))
        return f"{self.name}, line {1 + sum(line_ends)}"

    def error(self, offset: int, message: str) -> DataError:
        return DataError(f"{self.place(offset)}: {message}")


class Malformed(Exception):
    """A fault in a line or a value. Whoever knows the place turns it into a `DataError`."""


def decoded(text: bytes) -> str:
    return text.decode("utf-8", "surrogateescape")


def require_decoded(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        message = "this text does not decode. Name the file's encoding with --encoding (gbk, cp1252, utf-16, ...)."
        raise Malformed(message) from None
    return text


def load(path: FilePath, encoding: str) -> Source:
    name = "standard input" if path == STANDARD_INPUT else os.fspath(path)
    try:
        if path == STANDARD_INPUT:
            content = _content(sys.stdin.buffer, name)
        else:
            with open(path, "rb") as file:
                content = _content(file, name)
    except OSError as failure:
        hint = _similar_file(name) if isinstance(failure, FileNotFoundError) else ""
        raise DataError(f"cannot read {name}: {failure.strerror or failure}.{hint}") from None
    return Source(name, _as_utf8(content, encoding, name).removeprefix(codecs.BOM_UTF8))


def _content(file: BinaryIO, name: str) -> bytes:
    content = file.read()
    if not content.startswith(_GZIP_MAGIC):
        return content
    import gzip
    import zlib

    try:
        return gzip.decompress(content)
    except (EOFError, zlib.error, gzip.BadGzipFile) as failure:
        raise DataError(f"{name} is a damaged gzip file: {failure}.") from None


def _as_utf8(content: bytes, encoding: str, name: str) -> bytes:
    try:
        if codecs.lookup(encoding).name == "utf-8":
            return content
        return content.decode(encoding, "surrogateescape").encode("utf-8", "surrogatepass")
    except LookupError:
        raise OptionError(f"--encoding {shown(encoding)} is not known. Try utf-8, gbk, cp1252 or utf-16.") from None
    except UnicodeError as failure:
        raise DataError(f"{name} is not in {encoding} ({failure}). Name its encoding with --encoding.") from None


def _similar_file(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        return suggestion(name, os.listdir(folder or "."))
    except OSError:
        return ""
