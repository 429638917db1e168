"""The bytes of an input file, as UTF-8, and messages that point into them."""

import codecs
import io
import os
import stat
import sys
from typing import BinaryIO, NamedTuple

from wekaclust.data import limits
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.files import FilePath, failures_reading
from wekaclust.memory import SPARK_ADVICE, require_memory, size_text

STANDARD_INPUT = "-"
ENCODING_ADVICE = "Name the file's encoding with --encoding (gbk, cp1252, utf-16, ...)."
GZIP_MAGIC = b"\x1f\x8b"
_PIECE_BYTES = 1 << 22
_MEMORY_PER_BYTE = 3  # the text, and its numbers twice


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
        raise Malformed(f"this text does not decode. {ENCODING_ADVICE}") from None
    return text


def load(path: FilePath, encoding: str) -> Source:
    name = "standard input" if path == STANDARD_INPUT else os.fspath(path)
    with failures_reading(name):
        if path == STANDARD_INPUT:
            content = _streamed(sys.stdin.buffer, name)
        else:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                _require_room(status.st_size, name)
                content = file.read() if stat.S_ISREG(status.st_mode) else _streamed(file, name)
    if content.startswith(GZIP_MAGIC):
        content = _unpacked(content, name)
    return utf8_source(name, _as_utf8(content, encoding, name))


def utf8_source(name: str, content: bytes) -> Source:
    source = Source(name, content.removeprefix(codecs.BOM_UTF8))
    _check_lines(source)
    return source


def _streamed(stream: BinaryIO | io.BufferedIOBase, name: str, most: int = sys.maxsize) -> bytes:
    """Stops as soon as it has more than `most` bytes."""
    content = io.BytesIO()
    while content.tell() <= most and (piece := stream.read(_PIECE_BYTES)):
        content.write(piece)
        _require_room(content.tell(), name)
    return content.getvalue()


def _require_room(size: int, name: str) -> None:
    require_memory(_MEMORY_PER_BYTE * size, f"reading {name}", SPARK_ADVICE)


def _unpacked(packed: bytes, name: str) -> bytes:
    import gzip
    import zlib

    most = max(limits.ALWAYS_UNPACKED, limits.MOST_EXPANSION * len(packed))
    try:
        content = _streamed(gzip.GzipFile(fileobj=io.BytesIO(packed)), name, most)
    except (EOFError, zlib.error, gzip.BadGzipFile) as failure:
        raise DataError(f"{name} is a damaged gzip file: {failure}.") from None
    if len(content) > most:
        cause = f"{name} expands to over {size_text(most)}, more than {limits.MOST_EXPANSION} times its size"
        raise DataError(f"{cause}. If that is right, unpack it first.")
    return content


def _as_utf8(content: bytes, encoding: str, name: str) -> bytes:
    try:
        if codecs.lookup(encoding).name == "utf-8":
            return content
        return content.decode(encoding, "surrogateescape").encode("utf-8", "surrogatepass")
    except LookupError:
        raise OptionError(f"the encoding {shown(encoding)} is not known. Try utf-8, gbk, cp1252 or utf-16.") from None
    except UnicodeError as failure:
        raise DataError(f"{name} is not in {encoding} ({failure}). {ENCODING_ADVICE}") from None


def _check_lines(source: Source) -> None:
    text, start = source.text, 0
    if (offset := text.find(b"\0", 0, 4096)) >= 0:
        raise source.error(offset, f"this is not plain text. Save a spreadsheet as CSV first. {ENCODING_ADVICE}")
    while (stop := start + limits.LONGEST_LINE + 1) <= len(text):
        line_end = text.rfind(b"\n", start, stop)
        if line_end < 0 and (line_end := text.rfind(b"\r", start, stop)) < 0:
            raise source.error(start, f"a line may have at most {size_text(limits.LONGEST_LINE)}.")
        start = line_end + 1
