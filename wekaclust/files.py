"""Output files, written whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from wekaclust.errors import DataError, suggestion

FilePath = str | os.PathLike[str]
_drafts: set[str] = set()


@contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a draft beside `path`, which takes its place only if the block ends without an error."""
    with failures_writing(path):
        if is_stream(path):
            with open(path, "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        with _draft_beside(target) as draft:
            with open(draft, "wb") as file:
                yield file
            os.replace(draft, target)


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[FilePath | None]) -> None:
    """Before the work starts, refuse an output that cannot be written, or is an input or another output."""
    sources = [path for path in inputs if path and os.path.isfile(path)]
    targets: set[str] = set()
    for path in outputs:
        if path is None or path == "-" or is_stream(path):
            continue
        if os.path.exists(path) and any(os.path.samefile(path, source) for source in sources):
            raise DataError(f"{os.fspath(path)} is an input of this run and would be overwritten. Choose another name.")
        if (target := os.path.realpath(path)) in targets:
            raise DataError(f"{os.fspath(path)} is named for two outputs. Give each its own file.")
        with failures_writing(path), _draft_beside(target):
            targets.add(target)


@contextmanager
def failures_writing(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as failure:
        raise DataError(f"cannot write {os.fspath(path)}: {failure.strerror or failure}.") from None


@contextmanager
def failures_reading(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        hint = _similar_file(path) if isinstance(failure, FileNotFoundError) else ""
        raise DataError(f"cannot read {os.fspath(path)}: {failure.strerror or failure}.{hint}") from None


def _similar_file(path: FilePath) -> str:
    folder, name = os.path.split(path)
    try:
        return suggestion(name, os.listdir(folder or "."))
    except OSError:
        return ""


def is_stream(path: FilePath) -> bool:
    """A pipe or a device, which cannot be replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextmanager
def _draft_beside(target: str) -> Iterator[str]:
    exists = os.path.exists(target)
    if exists:
        open(target, "ab").close()  # a folder or a read-only file is not ours to replace
    draft = os.path.join(os.path.dirname(target), f".wekaclust-{os.urandom(6).hex()}.part")
    _drafts.add(draft)
    try:
        open(draft, "xb").close()
        if exists:
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        yield draft
    finally:
        _discard(draft)


def discard_drafts() -> None:
    """Before the process ends abruptly."""
    for draft in _drafts.copy():
        _discard(draft)


def _discard(draft: str) -> None:
    with suppress(OSError):
        os.remove(draft)
    _drafts.discard(draft)
