"""Files and their failures. An output is written whole or not at all, and never over an input."""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import BinaryIO

from wekaclust.errors import DataError, OptionError, suggestion

FilePath = str | os.PathLike[str]
STANDARD_STREAM = "-"
_DESCRIPTORS = {STANDARD_STREAM: 1, "/dev/stdout": 1, "/dev/stderr": 2}
_drafts: set[str] = set()

# Opens standard output. The command line has its own, which a batch can capture.
standard_output: ContextVar[Callable[[], AbstractContextManager[BinaryIO]]] = ContextVar(
    "standard_output", default=lambda: nullcontext(sys.stdout.buffer)
)
# Inputs that the command under way does not name itself, such as the file of its batch.
outer_inputs: ContextVar[tuple[FilePath, ...]] = ContextVar("outer_inputs", default=())


@contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a draft beside `path`, which takes its place only if the block ends without an error."""
    if is_standard_output(path):
        with standard_output.get()() as stream:
            yield stream
        return
    with failures_writing(path):
        if is_stream(path):
            # Opening /dev/fd/3 anew would empty the file that the shell opened for appending.
            descriptor = _descriptor(path)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        with _draft_of(target) as draft:
            with open(draft, "wb") as file:
                yield file
            os.replace(draft, target)


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[FilePath | None]) -> None:
    """Before the work starts, refuse an output that cannot be written, or is an input or another output."""
    paths = [path for path in outputs if path is not None]
    if sum(map(is_standard_output, paths)) > 1:
        raise OptionError("two outputs would go to standard output. Give one of them a file.")
    sources = [status for path in (*inputs, *outer_inputs.get()) if path and paths for status in _statuses(path)]
    targets: set[str] = set()
    for path in paths:
        name = "standard output" if path == STANDARD_STREAM else os.fspath(path)
        if any(os.path.samestat(status, source) for status in _output_statuses(path) for source in sources):
            raise DataError(f"{name} is an input of this run and would be overwritten. Choose another name.")
        if is_stream(path):
            continue
        target = os.path.realpath(path)
        with failures_writing(path), _draft_of(target) as draft:
            in_capitals = os.path.join(os.path.dirname(draft), os.path.basename(draft).upper())
            identity = target.casefold() if os.path.exists(in_capitals) else target  # as on Windows and macOS
        if identity in targets:
            raise DataError(f"{name} is named for two outputs. Give each its own file.")
        targets.add(identity)


def _statuses(path: FilePath) -> list[os.stat_result]:
    """Of the regular files that an input stands for: itself, a folder's, or what standard input is redirected from."""
    try:
        if path == STANDARD_STREAM:
            statuses = [os.fstat(sys.stdin.fileno())]
        elif os.path.isdir(path):
            statuses = list(map(os.stat, files_in(os.fspath(path))))
        else:
            statuses = [os.stat(path)]
    except (OSError, DataError):  # reading it will say what is wrong
        return []
    return [status for status in statuses if stat.S_ISREG(status.st_mode)]


def _output_statuses(path: FilePath) -> list[os.stat_result]:
    descriptor = _descriptor(path)
    with suppress(OSError):
        return [os.stat(path if descriptor is None else descriptor)]
    return []


def files_in(path: str) -> list[str]:
    """A file, or those of a folder. As in Spark, names that start with a dot or an underscore do not count.

    Nor do empty files, or the ~$ files that Excel leaves beside an open workbook.
    """
    with failures_reading(path):
        if not os.path.isdir(path):
            os.stat(path)
            return [path]
        names = [name for name in sorted(os.listdir(path)) if not name.startswith((".", "_", "~$"))]
        files = [os.path.join(path, name) for name in names]
        if inner := next(filter(os.path.isdir, files), None):
            raise DataError(f"cannot read {path}: it holds the folder {inner}. Name a file, or a folder of only files.")
        files = list(filter(os.path.getsize, files))
    if not files:
        raise DataError(f"cannot read {path}: the folder holds no data file.")
    return files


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


def _descriptor(path: FilePath) -> int | None:
    """The open file of this process that the path stands for."""
    name = os.fspath(path)
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", name) if name.startswith("/") else None
    return int(numbered[1]) if numbered else _DESCRIPTORS.get(name)


def is_standard_output(path: FilePath | None) -> bool:
    return path is not None and _descriptor(path) == 1


def is_stream(path: FilePath) -> bool:
    """A pipe, a device or an open file, which cannot be replaced."""
    if _descriptor(path) is not None:
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextmanager
def draft_beside(target: str) -> Iterator[str]:
    """A free, hidden name. Whatever has it when the block ends, or the process is stopped, is removed."""
    draft = os.path.join(os.path.dirname(target), f".wekaclust-{os.urandom(6).hex()}.part")
    _drafts.add(draft)
    try:
        yield draft
    finally:
        _discard(draft)


@contextmanager
def _draft_of(target: str) -> Iterator[str]:
    """An empty file with the target's permissions."""
    exists = os.path.exists(target)
    if exists:
        open(target, "ab").close()  # a folder or a read-only file is not ours to replace
    with draft_beside(target) as draft:
        open(draft, "xb").close()
        if exists:
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        yield draft


def discard_drafts() -> None:
    """Before the process ends abruptly."""
    for draft in _drafts.copy():
        _discard(draft)


def _discard(draft: str) -> None:
    if os.path.isdir(draft):
        import shutil

        shutil.rmtree(draft, ignore_errors=True)
    with suppress(OSError):
        os.remove(draft)
    _drafts.discard(draft)
