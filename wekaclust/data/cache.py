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


class FileCache:
    def __init__(self) -> None:
        self._by_file: dict[str, tuple[threading.RLock, dict[Hashable, tuple[Any, list[str]]]]] = {}

    def fetch(self, path: FilePath, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives for this file and key. Its notes are repeated for every reader."""
        lock, made = self._by_file.setdefault(os.path.realpath(path), (threading.RLock(), {}))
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


_cache: ContextVar[FileCache | None] = ContextVar("cache", default=None)


@contextmanager
def caching() -> Iterator[FileCache]:
    """Inside another such block, its cache goes on serving."""
    cache = _cache.get() or FileCache()
    token = _cache.set(cache)
    try:
        yield cache
    finally:
        _cache.reset(token)


def cached(path: FilePath, key: Hashable, make: Callable[[], T]) -> T:
    cache = _cache.get()
    return cache.fetch(path, key, make) if cache else make()
