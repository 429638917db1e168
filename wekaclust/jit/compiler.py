"""Turns a kernel into an object file that needs nothing but the C library. The only module that imports numba."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from wekaclust.jit import lanewise
from wekaclust.jit.inlining import INLINED

# No allocator and no checks that raise, so the code never calls back into numba's runtime.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_C_LIBRARY = {"exp", "log", "pow", "sqrt", "floor", "memcpy", "memmove", "memset"}


def _prefetch_row(values: Any, row: int) -> None:
    """Ask for each cache line that holds part of the row."""
    width = values.shape[1]
    step = lanewise.CACHE_LINE_BYTES // 8
    for column in range(0, width + step - 1, step):
        _prefetch_cell(values, row * width + min(column, width - 1))


def _generate_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    cell = builder.gep(array.data, [values[1]])
    byte_pointer = ir.IntType(8).as_pointer()
    word = ir.IntType(32)
    call_type = ir.FunctionType(ir.VoidType(), [byte_pointer, word, word, word])
    instruction = cgutils.get_or_insert_function(builder.module, call_type, "llvm.prefetch.p0")
    builder.call(instruction, [builder.bitcast(cell, byte_pointer), word(0), word(3), word(1)])  # read, keep, data
    return context.get_dummy_value()


def _generate_sqrt(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Use LLVM's square root. numba's is a call that may set errno, which keeps a loop from being vectorised."""
    return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [values[0].type]), values)


_sqrt = intrinsic(lambda typing_context, value: (value(value), _generate_sqrt))
_prefetch_cell = intrinsic(lambda typing_context, values, cell: (types.none(values, types.intp), _generate_prefetch))
_ONE_LANE_FORMS: dict[Callable[..., Any], Callable[..., Any]] = {
    lanewise.lanes: lambda count: range(count),
    lanewise.where: lambda condition, chosen, otherwise: chosen if condition else otherwise,
    lanewise.as_index: lambda value: np.uint64(np.int64(value)),
    lanewise.unsigned: lambda index: np.uint64(index),
    lanewise.distinct: lambda index: index,
    lanewise.prefetch: _prefetch_row,
    lanewise.sqrt: lambda value: _sqrt(value),
    lanewise.exp: lambda value: math.exp(value),
    lanewise.log: lambda value: math.log(value),
    lanewise.power: lambda value, exponent: type(value)(math.pow(value, exponent)),
}
_registered: set[Callable[..., Any]] = set()


def object_code(function: Callable[..., Any], arguments: tuple[Any, ...], machine: Any, entry_name: str) -> bytes:
    """Compile an entry that takes the address of the laid-out arguments and calls the function on them."""
    _register_callees()
    compiled = numba.njit(**_OPTIONS)(function)
    load_arguments = _loader(_numba_type(arguments))

    def with_result(address: Any) -> Any:
        return compiled(*load_arguments(address))

    def without_result(address: Any) -> int:
        compiled(*load_arguments(address))
        return 0

    body = without_result if function.__annotations__["return"] is None else with_result
    with _numba_unoptimised():
        entry = numba.njit(types.int64(types.voidptr), **_OPTIONS)(body)
    (signature,) = entry.signatures
    module = llvm.parse_assembly(entry.inspect_llvm(signature))
    module.get_function(entry.overloads[signature].fndesc.mangled_name).name = entry_name
    _optimise(module, entry_name, machine)
    return machine.emit_object(module)


def _register_callees() -> None:
    """Tell numba of the functions that kernels may call, including those imported since the last compilation."""
    for function in (INLINED | _ONE_LANE_FORMS.keys()) - _registered:
        if function in _ONE_LANE_FORMS:
            register = overload(function, strict=False, jit_options={**_OPTIONS, "forceinline": True})
            register(_for_any_types(_ONE_LANE_FORMS[function]))
        else:
            register_jitable(**_OPTIONS, forceinline=True)(function)
        _registered.add(function)


def _for_any_types(form: Callable[..., Any]) -> Callable[..., Any]:
    """numba asks an overload for the implementation that suits the argument types. Here one suits all."""
    return lambda *_: form


def _numba_type(value: Any) -> Any:
    """The type that matches how `native` lays the value out."""
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_numba_type(member) for member in value], type(value))
    return types.float64 if isinstance(value, float) else types.int64


def _loader(arguments_type: Any) -> Any:
    """A function, for compiled code to call, that reads a tuple of this type from an address."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = builder.bitcast(values[0], context.get_data_type(arguments_type).as_pointer())
        return context.unpack_value(builder, arguments_type, pointer)

    return intrinsic(lambda typing_context, address: (arguments_type(types.voidptr), generate))


def _optimise(module: Any, entry_name: str, machine: Any) -> None:
    """Optimise, drop what the entry does not reach, and check that the rest will link in a process without numba."""
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != entry_name:
            symbol.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    tuning.loop_unrolling = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    needed = {symbol.name for symbol in (*module.functions, *module.global_variables) if symbol.is_declaration}
    foreign = {name for name in needed - _C_LIBRARY if not name.startswith("llvm.")}
    if foreign:
        raise RuntimeError(f"a kernel may call only the C library, not {sorted(foreign)}")


@contextmanager
def _numba_unoptimised() -> Iterator[None]:
    """Turn numba's optimiser off, so that `_optimise` is the only pass.

    numba optimises each callee and then its caller again, which is slow, and turns unrolled loops into gathers.
    """
    before = os.environ.get("NUMBA_OPT")
    os.environ["NUMBA_OPT"] = "0"
    try:
        numba.config.reload_config()
        yield
    finally:
        if before is None:
            del os.environ["NUMBA_OPT"]
        else:
            os.environ["NUMBA_OPT"] = before
        numba.config.reload_config()
