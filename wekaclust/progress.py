"""Progress and notes. Library code reports here, and whoever runs it decides what is shown."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


class Watcher:
    """Shows no progress, and sends notes and traces to the `wekaclust` logger."""

    def track(self, steps: Iterable[T], label: str) -> Iterable[T]:
        return steps

    def stage(self, label: str) -> AbstractContextManager[object]:
        return nullcontext()

    def note(self, text: str) -> None:
        import logging

        logging.getLogger("wekaclust").warning(text)

    def trace(self, text: str) -> None:
        import logging

        logging.getLogger("wekaclust").info(text.rstrip("\n"))


_DEFAULT = Watcher()
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=_DEFAULT)
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Send progress and notes to this watcher, even inside `collected_notes`."""
    watcher_token = _watcher.set(watcher)
    notes_token = _notes.set(None)
    try:
        yield
    finally:
        _watcher.reset(watcher_token)
        _notes.reset(notes_token)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Gather the notes instead of giving them to the watcher."""
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def track(steps: Iterable[T], label: str) -> Iterable[T]:
    """Wrap a loop that may take long."""
    return _watcher.get().track(steps, label)


def stage(label: str) -> AbstractContextManager[object]:
    """Wrap work that may take long and has no steps to count."""
    return _watcher.get().stage(label)


def note(text: str) -> None:
    """Tell the user something that the report cannot say."""
    notes = _notes.get()
    if notes is None:
        _watcher.get().note(text)
    else:
        notes.append(text)


def note_difference(text: str) -> None:
    """Say that this run's numbers are not Weka's, because Weka's would be wrong."""
    note(f"differs from Weka: {text}")


def trace(text: str) -> None:
    """Emit what `-output-debug-info` asks for."""
    _watcher.get().trace(text)
