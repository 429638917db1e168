"""Standard output and standard error: UTF-8 with plain line feeds, whatever the system and the locale."""

import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, Self, TypeVar

from wekaclust.files import failures_writing, writing
from wekaclust.progress import Watcher

if TYPE_CHECKING:
    from wekaclust.cli.progress_bars import ProgressBars

T = TypeVar("T")
_bars: "ProgressBars | None" = None


def write_output(text: str | Iterable[bytes], path: str | None = None) -> None:
    """To the file or, without one, to standard output."""
    pieces = [text.encode("utf-8", "backslashreplace")] if isinstance(text, str) else text
    if path not in (None, "-"):
        with writing(path) as file:
            file.writelines(pieces)
        return
    _clear_bars()
    with failures_writing("standard output"):
        try:
            sys.stdout.buffer.writelines(pieces)
            sys.stdout.buffer.flush()
        except OSError:
            # Python flushes once more at exit, and would report the same failure with a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def write_json(document: dict[str, Any], path: str | None = None) -> None:
    from wekaclust.report.json_report import json_text

    write_output(json_text(document), path)


def is_terminal_output() -> bool:
    return sys.stdout.isatty()


def write_error(text: str) -> None:
    _clear_bars()
    with suppress(OSError):
        sys.stderr.buffer.write(text.encode("utf-8", "backslashreplace"))
        sys.stderr.buffer.flush()


def _clear_bars() -> None:
    if _bars:
        _bars.stop()


class ConsoleWatcher(Watcher):
    """Shows progress if standard error is a terminal. Notes follow the report, each once, and never an error."""

    def __init__(self) -> None:
        self._notes: dict[str, None] = {}

    def __enter__(self) -> Self:
        global _bars
        if sys.stderr.isatty():
            from wekaclust.cli.progress_bars import ProgressBars

            _bars = ProgressBars()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        _clear_bars()
        if self._notes and not failure:
            write_error("".join(f"wekaclust: note: {text}\n" for text in self._notes))

    def track(self, steps: Iterable[T], label: str) -> Iterable[T]:
        return _bars.track(steps, label) if _bars else steps

    def stage(self, label: str) -> AbstractContextManager[object]:
        return _bars.stage(label) if _bars else nullcontext()

    def note(self, text: str) -> None:
        self._notes[text] = None

    def trace(self, text: str) -> None:
        write_error(text)
