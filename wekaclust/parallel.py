"""Threads for work that releases the interpreter lock. They split rows, clusters or files, never one sum."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from wekaclust.errors import OptionError

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
Item = TypeVar("Item")

# Arithmetic operations that outweigh waking a thread.
OPERATIONS_PER_SHARE = 500_000
SECONDS_WORTH_A_THREAD = 0.02


def thread_count() -> int:
    """The number that WEKACLUST_THREADS asks for, or else the number of cores that this process may use."""
    asked = os.environ.get("WEKACLUST_THREADS")
    if asked:
        if not asked.isdecimal() or int(asked) < 1:
            raise OptionError(f"WEKACLUST_THREADS must be a whole number of at least 1, not {asked!r}.")
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def shares(count: int, operations: int) -> list[tuple[int, int]]:
    """Cut `range(count)`, which costs `operations` in all, into a (start, stop) for each thread worth using."""
    most_parts = min(count, operations // OPERATIONS_PER_SHARE)
    parts = min(most_parts, thread_count()) if most_parts > 1 else 1
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def run_all(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """Run the tasks at once and return their results in order. The calling thread runs some of them too."""
    threads = thread_count() if len(tasks) > 1 else 1
    if threads == 1:
        return [task() for task in tasks]
    pool = _pool(threads - 1, os.getpid())
    futures = {place: pool.submit(tasks[place]) for place in range(1, len(tasks))}
    try:
        results = {0: tasks[0]()}
        # Taking back what no thread has begun also keeps nested calls from waiting on each other.
        for place in reversed(futures):
            if futures[place].cancel():
                results[place] = tasks[place]()
        for place, future in futures.items():
            if place not in results:
                results[place] = future.result()
        return [results[place] for place in range(len(tasks))]
    finally:
        for future in futures.values():
            future.cancel()


def map_in_order(function: Callable[[Item], T], items: Sequence[Item]) -> Iterator[T]:
    """Call the function on each item, on all cores, and yield the results in order.

    A very short job is all Python, which threads only slow down. So they are used only once a job has taken longer.
    """
    done = 0
    is_worth_sharing = False
    while done < len(items) and not is_worth_sharing:
        start = time.perf_counter()
        result = function(items[done])
        done += 1
        seconds = time.perf_counter() - start
        # The first job also pays for imports, so its time says nothing of the others.
        is_worth_sharing = done > 1 and seconds > SECONDS_WORTH_A_THREAD and thread_count() > 1
        yield result
    if done < len(items):
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(thread_count(), "wekaclust-job")
        try:
            futures = deque(pool.submit(copy_context().run, function, item) for item in items[done:])
            while futures:
                yield futures.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


@cache
def _pool(workers: int, process: int) -> "ThreadPoolExecutor":
    """One pool for each process, since a forked child has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(workers, "wekaclust")
