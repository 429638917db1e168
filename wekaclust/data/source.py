"""The content of an input file, with text as UTF-8, and messages that point into it."""

import codecs
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

import webencodings

from wekaclust.data import limits
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.files import STANDARD_STREAM, FilePath, failures_reading
from wekaclust.memory import SPARK_ADVICE, require_memory, size_text

ENCODING_ADVICE = "Name the file's encoding with --encoding (gbk, cp1252, utf-16-le, ...)."
GZIP_MAGIC = b"\x1f\x8b"
WORKBOOK_MAGICS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip, as .xlsx and .ods are, and the container of .xls
_CHUNK_BYTES = 1 << 18  # small enough to be decoded in the processor's cache
_MEMORY_PER_BYTE = 3  # the text, and its numbers twice


class Source(NamedTuple):
    """Bytes that did not decode are still there, so that they matter only where a name or a value holds them."""

    name: str
    text: bytes

    def place(self, offset: int) -> str:
        return f"{self.name}, line {1 + count_line_ends(self.text, 0, offset)}"

    def error(self, offset: int, message: str) -> DataError:
        return DataError(f"{self.place(offset)}: {message}")


class Workbook(NamedTuple):
    """The bytes of a spreadsheet file."""

    name: str
    content: bytes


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


def count_line_ends(text: Any, start: int, stop: int) -> int:
    """In bytes or a mapped file. CRLF counts once."""
    line_feeds = count_in(text, b"\n", start, stop)
    returns = count_in(text, b"\r", start, stop)
    return line_feeds + returns - count_in(text, b"\r\n", start, stop)


def count_in(text: Any, wanted: bytes, start: int, stop: int) -> int:
    """A mapped file has no `count`, so it is copied a chunk at a time."""
    reach = _CHUNK_BYTES + len(wanted) - 1
    return sum(text[at : min(at + reach, stop)].count(wanted) for at in range(start, stop, _CHUNK_BYTES))


def input_name(path: FilePath) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def load(path: FilePath, encoding: str) -> Source:
    """A text file, gzipped or not."""
    name = input_name(path)
    return decode(name, _chunks(path, name), encoding)


def load_data(path: FilePath, encoding: str) -> Source | Workbook:
    name = input_name(path)
    chunks = _chunks(path, name)
    first = next(chunks, b"")
    if first.startswith(WORKBOOK_MAGICS):
        return Workbook(name, _joined(chain([first], chunks), name))
    return decode(name, chain([first], chunks), encoding)


def decode(name: str, chunks: Iterable[bytes], encoding: str) -> Source:
    """A byte-order mark, if there is one, names the encoding."""
    without_mark = webencodings.Encoding(encoding, text_codec(encoding))
    try:
        texts, _ = webencodings.iter_decode(chunks, without_mark, "surrogateescape")
        source = Source(name, _joined((text.encode("utf-8", "surrogatepass") for text in texts), name))
    except UnicodeError as failure:
        raise DataError(f"{name} does not decode ({failure}). {ENCODING_ADVICE}") from None
    _check_lines(source)
    return source


def text_codec(encoding: str) -> codecs.CodecInfo:
    try:
        " ".encode(encoding)  # unlike `lookup`, this refuses codecs such as hex that are not for text
    except (LookupError, ValueError):
        raise OptionError(f"the encoding {shown(encoding)} is not known. Try utf-8, gbk, cp1252 or utf-16.") from None
    return codecs.lookup(encoding)


def _chunks(path: FilePath, name: str) -> Iterator[bytes]:
    with failures_reading(name):
        if path == STANDARD_STREAM:
            yield from _unpacked_chunks(sys.stdin.buffer, name)
            return
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode):
                _require_room(status.st_size, name)
            yield from _unpacked_chunks(file, name)


def _unpacked_chunks(stream: BinaryIO, name: str) -> Iterator[bytes]:
    first = stream.read(_CHUNK_BYTES)
    chunks = chain([first], iter(partial(stream.read, _CHUNK_BYTES), b""))
    if first.startswith(GZIP_MAGIC):
        return _gunzipped(_joined(chunks, name), name)
    return chunks


def _gunzipped(packed: bytes, name: str) -> Iterator[bytes]:
    import gzip
    import zlib

    stream = gzip.GzipFile(fileobj=io.BytesIO(packed))
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            check_expansion(name, len(packed), stream.tell(), "If that is right, unpack it first.")
            yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as failure:
        raise DataError(f"{name} is a damaged gzip file: {failure}.") from None


def check_expansion(name: str, packed_size: int, size: int, advice: str) -> None:
    most = max(limits.ALWAYS_UNPACKED, limits.MOST_EXPANSION * packed_size)
    if size > most:
        cause = f"{name} expands to over {size_text(most)}, more than {limits.MOST_EXPANSION} times its size"
        raise DataError(f"{cause}. {advice}")


def _joined(chunks: Iterable[bytes], name: str) -> bytes:
    """Stops as soon as they no longer fit, since a stream may never end."""
    content = io.BytesIO()
    for chunk in chunks:
        content.write(chunk)
        _require_room(content.tell(), name)
    return content.getvalue()


def _require_room(size: int, name: str) -> None:
    require_memory(_MEMORY_PER_BYTE * size, f"reading {name}", SPARK_ADVICE)


def _check_lines(source: Source) -> None:
    text = source.text
    if (offset := text.find(b"\0", 0, 4096)) >= 0:
        raise source.error(offset, f"this is not plain text. {ENCODING_ADVICE}")
    start = 0
    while (stop := start + limits.LONGEST_LINE + 1) <= len(text):
        line_end = text.rfind(b"\n", start, stop)
        if line_end < 0:
            line_end = text.rfind(b"\r", start, stop)
        if line_end < 0:
            raise source.error(start, f"a line may have at most {size_text(limits.LONGEST_LINE)}.")
        start = line_end + 1
