"""Standard output and standard error: UTF-8 with plain line feeds, whatever the system and the locale."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from wekaclust.files import STANDARD_STREAM, failures_writing, writing
from wekaclust.progress import Watcher

if TYPE_CHECKING:
    from wekaclust.cli.progress_bars import ProgressBars

T = TypeVar("T")
_bars: "ProgressBars | None" = None


class Captured(NamedTuple):
    output: list[bytes]
    errors: list[str]


_captured: ContextVar[Captured | None] = ContextVar("captured", default=None)


@contextmanager
def capturing() -> Iterator[Captured]:
    """Collect what this thread would print, so that a batch can print its lines' output in order."""
    captured = Captured([], [])
    token = _captured.set(captured)
    try:
        yield captured
    finally:
        _captured.reset(token)


def write_output(text: str | Iterable[bytes], path: str | None = None) -> None:
    """Write to the file or, without one, to standard output."""
    pieces = [text.encode("utf-8", "backslashreplace")] if isinstance(text, str) else text
    with writing(STANDARD_STREAM if path is None else path) as file:
        file.writelines(pieces)


def write_styled(text: str, path: str | None = None) -> None:
    """Write text whose colour codes may reach a terminal. The caller must `escape_controls` in the user's data."""
    if path is None and is_terminal_output():
        _send(text.encode("utf-8", "backslashreplace"))
    else:
        write_output(text, path)


def escape_controls(text: str) -> str:
    """Spell out the control codes that a terminal would obey, since a file's labels and names can hold anything."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda code: f"\\x{ord(code[0]):02x}", text)


class _StandardOutput(io.RawIOBase):
    """Standard output as a binary file, which escapes control codes on a terminal and respects `capturing`."""

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        size = len(content)
        if sys.stdout.isatty():
            text = str(content, "utf-8", "surrogateescape")
            content = escape_controls(text).encode("utf-8", "surrogateescape")
        if captured := _captured.get():
            captured.output.append(bytes(content))
        else:
            _send(content)
        return size


def open_standard_output() -> Any:
    return _StandardOutput()


def _send(content: bytes) -> None:
    # Output to a terminal, or to a pipe that may end on one, would be drawn over by the progress bars.
    if sys.stdout.isatty() or not sys.stdout.seekable():
        _clear_bars()
    with failures_writing("standard output"):
        try:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        except OSError:
            # Python flushes once more at exit, and would report the same failure with a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def write_json(document: dict[str, Any], path: str | None = None) -> None:
    from wekaclust.report.json_report import json_text

    write_output(json_text(document), path)


def is_terminal_output() -> bool:
    return sys.stdout.isatty() and not _captured.get()


def write_error(text: str) -> None:
    if captured := _captured.get():
        captured.errors.append(text)
        return
    if not text:
        return
    _clear_bars()
    with suppress(OSError):
        if sys.stderr.isatty():
            text = escape_controls(text)
        sys.stderr.buffer.write(text.encode("utf-8", "backslashreplace"))
        sys.stderr.buffer.flush()


def _clear_bars() -> None:
    if _bars:
        _bars.stop()


class ConsoleWatcher(Watcher):
    """Shows progress if standard error is a terminal."""

    def __enter__(self) -> Self:
        global _bars
        if sys.stderr.isatty():
            from wekaclust.cli.progress_bars import ProgressBars

            _bars = ProgressBars()
        return self

    def __exit__(self, *_: object) -> None:
        _clear_bars()

    def track(self, steps: Iterable[T], label: str) -> Iterable[T]:
        return _bars.track(steps, label) if _bars else steps

    def stage(self, label: str) -> AbstractContextManager[object]:
        return _bars.stage(label) if _bars else nullcontext()

    def trace(self, text: str) -> None:
        write_error(text)
