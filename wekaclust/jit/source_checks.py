"""Refuses a kernel whose machine code could give other results than its plain form, or could go stale in the cache.

The checks read source text, which is slow, so they run only when a kernel is about to be compiled.
"""

import ast
import builtins
import inspect
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from wekaclust.jit import lanewise
from wekaclust.jit.fingerprint import closure_values, is_covered
from wekaclust.jit.inlining import is_inline

_UNKNOWN = object()  # the value of an expression that depends on a local variable


def check_kernel(function: Callable[..., Any]) -> None:
    """Raise TypeError if the function, or an `@inline` function that it reaches, breaks a rule."""
    functions = [function]
    for each in functions:  # the list grows as callees are found
        source = _source_of(each)
        for callee in _check_outer_values(source):
            if callee not in functions:
                functions.append(callee)
        _check_lane_loops(source)


class _Source:
    """A function's syntax tree, and what the names in it refer to."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        try:
            lines, self._first_line = inspect.getsourcelines(function)
        except OSError:
            raise TypeError(f"{function.__name__} cannot be compiled, because its source is not in a file.") from None
        definition = ast.parse(textwrap.dedent("".join(lines))).body[0]
        if not isinstance(definition, ast.FunctionDef):
            raise TypeError(f"{function.__name__} cannot be compiled, because it is not defined with `def`.")
        self.body = definition.body
        code = function.__code__
        self.parameters = code.co_varnames[: code.co_argcount]
        local_names = {*code.co_varnames, *code.co_cellvars}
        visible = vars(builtins) | function.__globals__ | closure_values(function)
        self._outer_values = {name: value for name, value in visible.items() if name not in local_names}

    def nodes(self) -> Iterator[ast.AST]:
        return _walk(self.body)

    def value_of(self, node: ast.AST) -> Any:
        """The value of a name from outside the function, or of `module.name`. Otherwise `_UNKNOWN`."""
        if isinstance(node, ast.Name):
            return self._outer_values.get(node.id, _UNKNOWN)
        if isinstance(node, ast.Attribute):
            owner = self.value_of(node.value)
            if isinstance(owner, ModuleType):
                return vars(owner).get(node.attr, _UNKNOWN)
        return _UNKNOWN

    def is_call_of(self, node: ast.AST, function: Callable[..., Any]) -> bool:
        return isinstance(node, ast.Call) and self.value_of(node.func) is function

    def refusal(self, node: ast.AST, reason: str) -> TypeError:
        line = self._first_line + getattr(node, "lineno", 1) - 1
        return TypeError(f"{self.function.__code__.co_filename}, line {line}: {self.function.__name__} {reason}")


@cache
def _source_of(function: Callable[..., Any]) -> _Source:
    return _Source(function)


def _walk(statements: list[ast.stmt]) -> Iterator[ast.AST]:
    for statement in statements:
        yield from ast.walk(statement)


def _check_outer_values(source: _Source) -> list[Callable[..., Any]]:
    """Refuse a value from outside the function that the cache key does not cover. Return the `@inline` callees."""
    function = source.function
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    if not is_covered(defaults):
        raise source.refusal(source.body[0], "has a default argument that the cache key cannot cover.")
    callees = [default for default in defaults if is_inline(default)]
    # A module is covered only through those of its attributes that the function names.
    owners = {
        node.value
        for node in source.nodes()
        if isinstance(node, ast.Attribute) and source.value_of(node) is not _UNKNOWN
    }
    for node in source.nodes():
        value = source.value_of(node)
        if is_inline(value):
            callees.append(value)
        elif value is not _UNKNOWN and node not in owners and not is_covered(value):
            raise source.refusal(
                node,
                f"reads `{ast.unparse(node)}`, a {type(value).__name__} that the cache key cannot cover. "
                "Pass it as an argument, or make it a number, a tuple, a read-only array or an @inline function.",
            )
    return callees


class _Access(NamedTuple):
    """One read or write of an array in a loop over lanes."""

    array: str  # the expression that names it in the function with the loop, such as `totals.sums`
    is_write: bool
    is_scattered: bool  # whether it goes through an index array that may repeat an index


def _check_lane_loops(source: _Source) -> None:
    """Refuse a loop over lanes that both reads and writes an array, if it does either through an index array.

    Where an index repeats, each lane of machine code sees what earlier lanes wrote, but numpy reads all lanes first.
    """
    for loop in source.nodes():
        if not isinstance(loop, ast.For) or not source.is_call_of(loop.iter, lanewise.lanes):
            continue
        lane = ast.unparse(loop.target)
        by_array = defaultdict(list)
        for access in _LaneScope(source, loop.body, {lane}, set(), {}).accesses():
            by_array[access.array].append(access)
        for array, accesses in by_array.items():
            is_read = any(not access.is_write for access in accesses)
            is_written = any(access.is_write for access in accesses)
            if is_read and is_written and any(access.is_scattered for access in accesses):
                raise source.refusal(
                    loop,
                    f"updates `{array}` through an index array in a loop over lanes, so its two forms differ where an "
                    "index repeats. Loop over `range`, or wrap the index in `distinct` if none can repeat.",
                )


class _LaneScope:
    """Statements that run once for each lane: the body of a loop over lanes, or of a function that it calls."""

    def __init__(
        self, source: _Source, body: list[ast.stmt], lanes: set[str], varying: set[str], arguments: dict[str, str]
    ) -> None:
        self._source = source
        self._body = body
        self._lanes = lanes  # the names of the lane's own number
        self._varying = varying | lanes  # the names whose values differ from lane to lane
        self._arguments = arguments  # for each parameter, the caller's name for the array
        self._bindings = list(_bindings(source.body))
        self._find_varying_names()

    def accesses(self) -> Iterator[_Access]:
        for node in _walk(self._body):
            if isinstance(node, ast.Subscript):
                yield from self._accesses_of(node, is_write=isinstance(node.ctx, ast.Store))
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Subscript):
                yield from self._accesses_of(node.target, is_write=False)
            elif isinstance(node, ast.Call) and is_inline(self._source.value_of(node.func)):
                yield from self._scope_of_callee(node).accesses()

    def _find_varying_names(self) -> None:
        count = 0
        while count < len(self._varying):
            count = len(self._varying)
            for name, value in _bindings(self._body):
                if self._varies(value):
                    self._varying.add(name)

    def _varies(self, expression: ast.AST) -> bool:
        return any(isinstance(node, ast.Name) and node.id in self._varying for node in ast.walk(expression))

    def _never_repeats(self, index: ast.expr) -> bool:
        """Whether the index is the lane's own number, or is declared to differ in every lane."""
        if isinstance(index, ast.Call) and self._source.is_call_of(index, lanewise.unsigned):
            return self._never_repeats(index.args[0])
        if isinstance(index, ast.Name):
            return index.id in self._lanes
        return self._source.is_call_of(index, lanewise.distinct)

    def _accesses_of(self, node: ast.Subscript, is_write: bool) -> Iterator[_Access]:
        if isinstance(node.value, ast.Attribute) and node.value.attr == "shape":
            return
        indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        is_scattered = any(self._varies(index) and not self._never_repeats(index) for index in indices)
        for array in self._arrays(node.value):
            yield _Access(array, is_write, is_scattered)

    def _arrays(self, node: ast.expr, followed: tuple[str, ...] = ()) -> list[str]:
        """The arrays of which the expression may be a view: after `row = sums[group]`, `row` is one of `sums`."""
        if isinstance(node, ast.Subscript):
            return self._arrays(node.value, followed)
        if isinstance(node, ast.Attribute):
            return [f"{owner}.{node.attr}" for owner in self._arrays(node.value, followed)]
        if not isinstance(node, ast.Name) or node.id in followed:
            return []
        arrays = []
        for name, value in self._bindings:
            if name == node.id:
                arrays += self._arrays(value, (*followed, name))
        if node.id in self._source.parameters or not arrays:
            arrays.append(self._arguments.get(node.id, node.id))
        return arrays

    def _scope_of_callee(self, call: ast.Call) -> "_LaneScope":
        callee = _source_of(self._source.value_of(call.func))
        given = dict(zip(callee.parameters, call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        lanes = {name for name, argument in given.items() if self._never_repeats(argument)}
        varying = {name for name, argument in given.items() if self._varies(argument)}
        arguments = {name: array for name, argument in given.items() for array in self._arrays(argument)}
        return _LaneScope(callee, callee.body, lanes, varying, arguments)


def _bindings(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    """Each name that the statements assign to, with the expression that it gets."""
    for node in _walk(statements):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                yield from _unpacked(target, node.value)
        elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value is not None:
            yield from _unpacked(node.target, node.value)


def _unpacked(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple):
        for place, member in enumerate(target.elts):
            if isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts):
                yield from _unpacked(member, value.elts[place])
            else:  # the members of a tuple are separate arrays, so each is named as a field of its own
                yield from _unpacked(member, ast.Attribute(value, str(place), ast.Load()))
