"""Describes everything that decides what a kernel computes, so that stale machine code is never loaded.

numba builds the values of globals into the machine code, so they are described along with the code. This runs whenever
stored code is loaded, so it reads only code objects. `source_checks` refuses what cannot be described here.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from wekaclust.jit import lanewise
from wekaclust.jit.inlining import is_inline

# The compiler has its own version of the functions and types in these, so a name says all about one.
_LIBRARIES = ("builtins", "math", "numpy")


def fingerprint(function: Callable[..., Any]) -> str:
    """A text that is the same in every process, and changes with the function, its callees or a value they read."""
    return repr(_Describer().function(function))


def is_covered(value: Any) -> bool:
    """Whether any change to this value would show in the fingerprint of a function that reads it."""
    if isinstance(value, tuple | frozenset):
        return all(is_covered(member) for member in value)
    if isinstance(value, np.ndarray):
        return _is_constant_array(value)
    return _is_scalar(value) or is_inline(value) or _library_name(value) is not None


def closure_values(function: Callable[..., Any]) -> dict[str, Any]:
    """The variables that a function takes from the function in which it was defined."""
    cells = function.__closure__ or ()
    return {name: cell.cell_contents for name, cell in zip(function.__code__.co_freevars, cells, strict=True)}


class _Describer:
    """Turns values into nested lists of plain ones. Each function is described once, and after that by its number."""

    def __init__(self) -> None:
        self._numbers: dict[Callable[..., Any], int] = {}

    def function(self, function: Callable[..., Any]) -> list[Any]:
        if function in self._numbers:
            return ["function", self._numbers[function]]
        self._numbers[function] = len(self._numbers)
        # Attribute names are among these, so an unread global may be included. That costs at most a compilation.
        names = list(dict.fromkeys(_names_in(function.__code__)))
        return [
            self._code(function.__code__),
            function.__annotations__.get("return") is None,  # decides whether the machine code returns a value
            self._value(function.__defaults__),
            self._variables(function.__kwdefaults__ or {}, names),
            self._variables(closure_values(function), names),
            self._named(function.__globals__, names),
        ]

    def _code(self, code: CodeType) -> list[Any]:
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        return [code.co_code, code.co_names, parameters, self._value(code.co_consts)]

    def _named(self, namespace: Mapping[str, Any], names: list[str], outer: tuple[ModuleType, ...] = ()) -> list[Any]:
        """Describe the entries of a module's namespace that have one of these names."""
        variables = {name: namespace[name] for name in names if name in namespace}
        return self._variables(variables, names, outer)

    def _variables(
        self, variables: Mapping[str, Any], names: list[str], outer: tuple[ModuleType, ...] = ()
    ) -> list[Any]:
        """A module is described by its attributes among `names`. `outer` has the modules that led here."""
        described = []
        for name, value in variables.items():
            if not isinstance(value, ModuleType):
                described.append((name, self._value(value)))
            elif value not in outer:
                described.append((name, self._named(vars(value), names, (*outer, value))))
        return described

    def _value(self, value: Any) -> Any:
        if _is_scalar(value):
            return type(value).__name__, repr(value)
        if isinstance(value, tuple):
            return getattr(value, "_fields", None), [self._value(member) for member in value]
        if isinstance(value, frozenset):
            return sorted(repr(self._value(member)) for member in value)
        if isinstance(value, CodeType):
            return self._code(value)
        if isinstance(value, np.ndarray) and _is_constant_array(value):
            return repr(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
        if is_inline(value):
            return self.function(value)
        return _library_name(value) or "not covered"


def _names_in(code: CodeType) -> Iterator[str]:
    """The global and attribute names in the code, and in its inner functions and comprehensions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, int | float | complex | str | bytes | np.number | np.bool_)


def _is_constant_array(array: np.ndarray[Any, Any]) -> bool:
    """The machine code holds a copy, so a later write to the array would reach only the plain form."""
    return not array.flags.writeable and not array.dtype.hasobject


def _library_name(value: Any) -> str | None:
    """The full name of a function or type that the compiler knows, or None for any other value."""
    if isinstance(value, np.ufunc):
        return f"numpy.{value.__name__}"
    if not callable(value) or not hasattr(value, "__name__"):
        return None
    module = getattr(value, "__module__", None) or ""
    if module == lanewise.__name__ or module.partition(".")[0] in _LIBRARIES:
        return f"{module}.{value.__name__}"
    return None
