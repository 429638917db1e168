"""Cutting work into pieces: calls that return soon, shares for the cores, and blocks that fit a cache or a buffer.

No result may depend on these sizes. Tests shrink them here, and nowhere else, to show that none does.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from wekaclust.parallel import run_all, shares
from wekaclust.progress import track

T = TypeVar("T")

# Machine code does so many simple operations in well under a second. Between calls, Ctrl-C is seen and progress shown.
OPERATIONS_PER_CALL = 1 << 30
CELLS_IN_CACHE = 1 << 16  # doubles that stay in a core's own cache
CELLS_PER_BUFFER = 1 << 20  # doubles of a temporary array that costs little memory


def call_size(operations_each: int, fewest: int = 1) -> int:
    """How many items one call of a kernel should take on."""
    return max(fewest, OPERATIONS_PER_CALL // max(1, operations_each))


def cache_rows(width: int, fewest: int = 1) -> int:
    return max(fewest, CELLS_IN_CACHE // max(1, width))


def buffer_rows(width: int, fewest: int = 1) -> int:
    return max(fewest, CELLS_PER_BUFFER // max(1, width))


def spans(count: int, size: int) -> list[slice]:
    """`range(count)` in runs of this size, of which the last may be shorter."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def calls(count: int, operations_each: int, label: str, fewest: int = 1) -> Iterable[slice]:
    """A span of the items for each call, with progress shown under the label."""
    return track(spans(count, call_size(operations_each, fewest)), label)


def core_spans(items: int | slice, operations_each: int) -> list[slice]:
    """Cut the items into a span for each core worth using."""
    whole = slice(0, items) if isinstance(items, int) else items
    count = whole.stop - whole.start
    return [slice(whole.start + start, whole.start + stop) for start, stop in shares(count, count * operations_each)]


def share_out(items: int | slice, operations_each: int, task_for: Callable[[slice], Callable[[], T]]) -> list[T]:
    """Run the task of each core's span. The results are in order.

    The tasks are made on this thread, so any compiling happens before the others start.
    """
    return run_all([task_for(span) for span in core_spans(items, operations_each)])


def run_shared_calls(
    count: int, operations_each: int, label: str, task_for: Callable[[slice], Callable[[], object]], fewest: int = 1
) -> None:
    """Call after call, each shared among the cores. The tasks write their results into arrays."""
    for span in calls(count, operations_each, label, fewest):
        share_out(span, operations_each, task_for)
