"""The `@kernel` decorator, and the choice between a kernel's two forms: plain Python and machine code.

A kernel takes C-contiguous arrays, ints, floats and named tuples of these, and returns an int or nothing. It
allocates nothing and raises nothing: the caller passes scratch space and checks the result.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, ParamSpec

import numpy as np

P = ParamSpec("P")

# A step is about a microsecond of plain Python. Stored machine code is loaded once a process has spent about what
# loading costs. Compiling costs seconds but serves every later run, so it starts well before it would pay in this one.
STEPS_BEFORE_LOADING = 20_000
STEPS_BEFORE_COMPILING = 150_000

_steps_asked = 0
_is_dry_run = ContextVar("is_dry_run", default=False)


def expect_steps(steps: int) -> None:
    """Announce many small runs, so that machine code is loaded before them rather than part way through."""
    global _steps_asked
    if steps >= STEPS_BEFORE_LOADING:
        _steps_asked = max(_steps_asked, STEPS_BEFORE_LOADING)


@contextmanager
def dry_run() -> Iterator[None]:
    """Run quick kernels as plain Python, which checks every index, whatever has been loaded."""
    token = _is_dry_run.set(True)
    try:
        yield
    finally:
        _is_dry_run.reset(token)


class Task:
    """A kernel with its arguments. Calling it again is cheap, and sees what the arrays hold by then."""

    def __init__(self, function: Callable[..., int | None], arguments: tuple[Any, ...], steps: int) -> None:
        self._function = function
        self._arguments = arguments
        self._steps = steps
        self._has_run = False
        self._native: Callable[[], int] | None = None
        self._choose_form()  # here, so that any compiling happens before threads start

    def __call__(self) -> int:
        if self._has_run and not self._native:
            self._choose_form()
        if self._native:
            return self._native()
        self._has_run = True
        with np.errstate(all="ignore"):
            result = self._function(*self._arguments)
        return int(result or 0)

    def _choose_form(self) -> None:
        """Count this run's cost, and change to machine code once the process has asked for enough work."""
        global _steps_asked
        if _is_dry_run.get() and self._steps < STEPS_BEFORE_LOADING:
            return
        _steps_asked += self._steps
        if _steps_asked >= STEPS_BEFORE_LOADING:
            from wekaclust.jit import native

            may_compile = _steps_asked >= STEPS_BEFORE_COMPILING
            self._native = native.bind(self._function, self._arguments, may_compile)


class kernel(Generic[P]):
    """Marks a function as a kernel. `steps` is the caller's estimate of one run's cost in plain Python."""

    def __init__(self, function: Callable[P, int | None]) -> None:
        self.function = function

    def bind(self, steps: int, /, *arguments: P.args, **_: P.kwargs) -> Task:
        return Task(self.function, arguments, steps)

    def run(self, steps: int, /, *arguments: P.args, **_: P.kwargs) -> int:
        return Task(self.function, arguments, steps)()
