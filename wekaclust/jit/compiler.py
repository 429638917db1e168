"""Turns a kernel into an object file that needs nothing but the C library. The only module that imports numba."""

import math
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from wekaclust.jit import lanewise
from wekaclust.jit.kernels import INLINED

# No allocator and no checks that raise, so the code never calls back into numba's runtime.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_C_LIBRARY = {"exp", "log", "pow", "sqrt", "floor", "memcpy", "memmove", "memset"}
_ONE_LANE_FORMS: dict[Callable[..., Any], Callable[..., Any]] = {
    lanewise.lanes: lambda count: range(count),
    lanewise.where: lambda condition, chosen, otherwise: chosen if condition else otherwise,
    lanewise.as_index: lambda value: np.int64(value),
    lanewise.exp: lambda value: math.exp(value),
    lanewise.log: lambda value: math.log(value),
    lanewise.power: lambda value, exponent: math.pow(value, exponent),
}
_registered: set[Callable[..., Any]] = set()


def object_code(function: Callable[..., Any], arguments: tuple[Any, ...], machine: Any, entry_name: str) -> bytes:
    """Compile an entry that takes the address of the laid-out arguments and calls the function on them."""
    _register_callees()
    compiled = numba.njit(**_OPTIONS)(function)
    load_arguments = _loader(_numba_type(arguments))

    def returning(address: Any) -> Any:
        return compiled(*load_arguments(address))

    def silent(address: Any) -> int:
        compiled(*load_arguments(address))
        return 0

    body = silent if function.__annotations__["return"] is None else returning
    entry = numba.njit(types.int64(types.voidptr), **_OPTIONS)(body)
    (signature,) = entry.signatures
    module = llvm.parse_assembly(entry.inspect_llvm(signature))
    module.get_function(entry.overloads[signature].fndesc.mangled_name).name = entry_name
    _keep_only(module, entry_name, machine)
    return machine.emit_object(module)


def _register_callees() -> None:
    for function in (INLINED | _ONE_LANE_FORMS.keys()) - _registered:
        if form := _ONE_LANE_FORMS.get(function):
            overload(function, strict=False, jit_options={**_OPTIONS, "forceinline": True})(_always(form))
        else:
            register_jitable(**_OPTIONS, forceinline=True)(function)
        _registered.add(function)


def _always(form: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *_: form


def _numba_type(value: Any) -> Any:
    """The type that matches how `native` lays the value out."""
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_numba_type(member) for member in value], type(value))
    return types.float64 if isinstance(value, float) else types.int64


def _loader(arguments_type: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = builder.bitcast(values[0], context.get_data_type(arguments_type).as_pointer())
        return context.unpack_value(builder, arguments_type, pointer)

    return intrinsic(lambda typing_context, address: (arguments_type(types.voidptr), generate))


def _keep_only(module: Any, entry_name: str, machine: Any) -> None:
    """Drop what the entry does not reach, and check that the rest will link in a process without numba."""
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != entry_name:
            symbol.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    needed = {symbol.name for symbol in (*module.functions, *module.global_variables) if symbol.is_declaration}
    if foreign := {name for name in needed - _C_LIBRARY if not name.startswith("llvm.")}:
        raise RuntimeError(f"a kernel may call only the C library, not {sorted(foreign)}")
