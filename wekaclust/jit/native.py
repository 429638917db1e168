"""Finds a kernel's machine code and calls it.

Importing numba takes longer than most whole runs. So numba only compiles; the object file is kept in the user's
cache folder, and later processes load it with llvmlite alone.
"""

import ctypes
import hashlib
import os
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from wekaclust.errors import DataError
from wekaclust.files import writing
from wekaclust.jit.fingerprint import fingerprint
from wekaclust.progress import stage

# numba's calling convention: a status from (where the result goes, where an exception goes, the argument).
_Entry = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
_CHECKSUM_BYTES = 32
_DOUBLE = struct.Struct("d")
# These decide how a kernel is translated and called, so a change to one makes all stored code stale.
_TOOLCHAIN_FILES = ("native.py", "compiler.py", "lanewise.py")

_entries: dict[tuple[Callable[..., Any], tuple[Any, ...]], Any] = {}
_lock = threading.Lock()


def bind(function: Callable[..., Any], arguments: tuple[Any, ...], may_compile: bool) -> Callable[[], int] | None:
    """A call of the function's machine code on these arguments, or None if it would have to be compiled first."""
    words: list[int] = []
    layout: list[Any] = []
    _lay_out(arguments, words, layout)
    entry = _entry(function, arguments, tuple(layout), may_compile)
    if entry is None:
        return None
    packed = struct.pack(f"{len(words)}q", *words)
    outcome = (ctypes.c_int64 * 2)()
    address = ctypes.addressof(outcome)

    def call(kept_alive: object = arguments) -> int:  # `packed` has only the arrays' addresses
        if entry(address, address + 8, packed) > 0:
            raise RuntimeError(f"the kernel {function.__name__} raised an exception")
        return outcome[0]

    return call


def _entry(function: Callable[..., Any], arguments: tuple[Any, ...], layout: tuple[Any, ...], may_compile: bool) -> Any:
    """The machine code for these argument types: already loaded, else from the cache, else compiled, else None."""
    key = (function, layout)
    with _lock:
        if key not in _entries:
            _entries[key] = _stored_entry(_cache_file(function, layout))
        if _entries[key] is None and may_compile:
            _entries[key] = _compiled_entry(function, arguments, _cache_file(function, layout))
        return _entries[key]


def _lay_out(values: tuple[Any, ...], words: list[int], layout: list[Any]) -> None:
    """Append the values to `words` as numba holds them in memory, and their types to `layout`."""
    for value in values:
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise TypeError("a kernel takes only C-contiguous arrays")
            # The first two words would point to the array's owners, which code that never allocates does not need.
            words += (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
            layout.append((value.dtype, value.ndim))
        elif isinstance(value, tuple):
            layout.append(getattr(value, "_fields", len(value)))
            _lay_out(value, words, layout)
        elif isinstance(value, float):
            words.append(int.from_bytes(_DOUBLE.pack(value), "little", signed=True))
            layout.append("float")
        else:
            words.append(int(value))
            layout.append("int")


def _compiled_entry(function: Callable[..., Any], arguments: tuple[Any, ...], file: Path) -> Any:
    from wekaclust.jit.source_checks import check_kernel

    check_kernel(function)
    with stage("Compiling for this machine (once)"):
        from wekaclust.jit.compiler import object_code

        code = object_code(function, arguments, _host_machine(), _entry_name(file))
    with suppress(OSError, DataError):  # without a cache the next run compiles again
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with writing(file) as stored:
            stored.write(hashlib.sha256(code).digest() + code)
    return _loaded(code, file)


def _stored_entry(file: Path) -> Any:
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    checksum = stored[:_CHECKSUM_BYTES]
    code = stored[_CHECKSUM_BYTES:]
    if hashlib.sha256(code).digest() != checksum:
        return None
    return _loaded(code, file)


def _loaded(code: bytes, file: Path) -> Any:
    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _Entry(engine.get_function_address(_entry_name(file)))


def _entry_name(file: Path) -> str:
    return file.stem.replace("-", "_")


@cache
def _engine() -> Any:
    """The one LLVM engine of the process. It must stay alive, because it owns the memory of all loaded code."""
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _host_machine())


def _host_machine() -> Any:
    triple, processor, features = _host()
    relocation = "static" if triple.startswith("x86") else "default"
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=processor, features=features, opt=3, reloc=relocation, jit=True
    )


@cache
def _host() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _cache_file(function: Callable[..., Any], layout: tuple[Any, ...]) -> Path:
    folder = os.environ.get("WEKACLUST_CACHE")
    if not folder:
        from platformdirs import user_cache_dir

        folder = user_cache_dir("wekaclust", appauthor=False)
    identity = repr((fingerprint(function), layout, _host(), llvmlite.__version__)).encode()
    digest = hashlib.sha256(identity + _toolchain_source()).hexdigest()[:32]
    return Path(folder, f"{function.__name__.strip('_')}-{digest}.o")


@cache
def _toolchain_source() -> bytes:
    return b"".join(Path(__file__).with_name(name).read_bytes() for name in _TOOLCHAIN_FILES)
