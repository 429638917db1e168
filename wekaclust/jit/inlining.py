"""The `@inline` decorator, which marks the functions that kernels may call."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

INLINED: set[Callable[..., Any]] = set()


def inline(function: Function) -> Function:
    """Let kernels call this function. Plain Python can still call it as before."""
    INLINED.add(function)
    return function


def is_inline(value: Any) -> bool:
    return isinstance(value, FunctionType) and value in INLINED
