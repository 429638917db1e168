"""Files kept in memory, so that many runs in one process read each only once."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from wekaclust.files import FilePath
from wekaclust.progress import collected_notes, note

T = TypeVar("T")


class Shelf:
    def __init__(self) -> None:
        self._by_file: dict[str, tuple[threading.Lock, dict[Hashable, tuple[Any, list[str]]]]] = {}

    def fetch(self, path: FilePath, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives for this file and key. Its notes are repeated for every reader."""
        lock, made = self._by_file.setdefault(os.path.realpath(path), (threading.Lock(), {}))
        key = (os.fspath(path), key)  # messages and relation names show the path as it was typed
        with lock:
            if key not in made:
                with collected_notes() as notes:
                    made[key] = (make(), notes)
        value, notes = made[key]
        for text in notes:
            note(text)
        return value

    def forget(self, real_path: str) -> None:
        self._by_file.pop(real_path, None)


_shelf: ContextVar[Shelf | None] = ContextVar("shelf", default=None)


@contextmanager
def shelving() -> Iterator[Shelf]:
    token = _shelf.set(shelf := Shelf())
    try:
        yield shelf
    finally:
        _shelf.reset(token)


def shelved(path: FilePath, key: Hashable, make: Callable[[], T]) -> T:
    return shelf.fetch(path, key, make) if (shelf := _shelf.get()) else make()
