"""Progress on a terminal. The loops only count; a thread draws, and loads rich only once a run has taken a second."""

import threading
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

DELAY_SECONDS = 1.0
_REFRESH_SECONDS = 0.1
_MOST_BARS = 3


class _Activity:
    """One bar. Without a total, it only shows that work goes on."""

    def __init__(self, label: str, total: int | None) -> None:
        self.label = label
        self.total = total
        self.done = 0


class ProgressBars:
    def __init__(self) -> None:
        self._activities: list[_Activity] = []  # the outermost first
        self._stopping = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)
        self._painter.start()

    def track(self, steps: Iterable[T], label: str) -> Iterator[T]:
        total = len(steps) if isinstance(steps, Sized) else None
        with self.stage(label, total) as activity:
            for step in steps:
                yield step
                activity.done += 1

    @contextmanager
    def stage(self, label: str, total: int | None = None) -> Iterator[_Activity]:
        activity = _Activity(label, total)
        self._activities.append(activity)
        try:
            yield activity
        finally:
            self._activities.remove(activity)

    def stop(self) -> None:
        """Take the bars off the screen for good."""
        self._stopping.set()
        self._painter.join()

    def _paint(self) -> None:
        if self._stopping.wait(DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live

        with Live(
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as live:
            while True:
                live.update(self._table(), refresh=True)
                if self._stopping.wait(_REFRESH_SECONDS):
                    return

    def _table(self) -> Any:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        table = Table.grid(padding=(0, 1))
        for activity in self._activities[:_MOST_BARS] or [_Activity("Working", None)]:
            count = "" if activity.total is None else f"{activity.done}/{activity.total}"
            bar = ProgressBar(activity.total, activity.done, width=30)
            table.add_row(Text(activity.label.ljust(24)), bar, count)
        return table
