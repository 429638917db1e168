"""Refusing work that cannot fit, before it starts."""

import os
import sys
from contextlib import suppress

from wekaclust.errors import DataError

SPARK_ADVICE = "Cluster a sample of its rows, or use --spark, which reads it in partitions."
_ALWAYS_FITS = 1 << 26


def require_memory(size: int, purpose: str, instead: str) -> None:
    """Refuse work that needs more than the memory there is.

    `size` is in bytes. `purpose` names what needs them, and `instead` is a sentence of advice.
    """
    if size <= _ALWAYS_FITS:
        return
    limit = memory_limit()
    if size > limit:
        raise DataError(f"{purpose} needs {size_text(size)} of memory, and there is {size_text(limit)}. {instead}")


def keep_freed_memory() -> None:
    """Have glibc reuse freed arrays of up to 30 MB, rather than fault them in afresh, which can double a run's time.

    glibc raises its thresholds to the size of the largest block freed (see mallopt). So a block of that size is
    allocated and freed, which costs nothing because its pages are never touched.
    """
    bytes(30 << 20)


def memory_limit() -> int:
    """The least of the machine's memory, the container's and the process's."""
    if sys.platform == "win32":
        return sys.maxsize  # Windows does not overcommit, so the allocation itself fails at once
    import resource

    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    limits = [physical, address_space]
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max") as container:
        limits.append(int(container.read()))
    return min(limit for limit in limits if limit > 0)


def size_text(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
