"""Compiles kernels with Numba, or loads them from the disk cache."""

import inspect
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import serialize, types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from fastroc.kernels.runtime import cache, jit, lanes, lowering, shelter

# No fastmath: it deletes NaN checks. No parallel: Numba's thread layers break under fork or
# concurrent callers. Without the runtime (_nrt) arrays carry no reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}

Loop = Callable[..., Any]
_dispatchers: dict[Loop, Any] = {}

# Other libraries compile under this lock too.
shelter.awaited_by_fork.append(global_compiler_lock._lock)


def dispatcher_accepting(loop: Loop, args: tuple[Any, ...]) -> Loop:
    """The one dispatcher of `loop`, holding machine code for arguments like `args`."""
    if numba.config.DISABLE_JIT:
        return np.errstate(all="ignore")(loop)
    signature = _signature(loop, args)
    with global_compiler_lock:
        dispatcher = _dispatchers.get(loop) or _new_dispatcher(loop)
        if signature not in dispatcher.overloads:
            dispatcher.add_overload(_load_or_compile(loop, signature))
            dispatcher.disable_compile()
        _dispatchers[loop] = dispatcher
    return dispatcher


def address_of(loop: Loop, args: tuple[Any, ...]) -> int:
    dispatcher: Any = dispatcher_accepting(loop, args)
    if numba.config.DISABLE_JIT:
        lanes.interpreted_kernels[id(dispatcher)] = dispatcher
        return id(dispatcher)
    compiled = dispatcher.overloads[_signature(loop, args)]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def _new_dispatcher(loop: Loop) -> Any:
    return numba.njit(nogil=True, **_OPTIONS)(loop)


def _signature(loop: Loop, args: tuple[Any, ...]) -> tuple[Any, ...]:
    parameters = inspect.signature(loop).parameters.values()
    return tuple(
        _argument_type(argument, parameter.annotation)
        for argument, parameter in zip(args, parameters, strict=True)
    )


def _argument_type(argument: Any, annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    found = numba.typeof(argument)
    if isinstance(found, types.Array):
        return found.copy(layout="C", readonly=annotation != jit.Out)
    return found


def _load_or_compile(loop: Loop, signature: tuple[Any, ...]) -> CompileResult:
    context = cpu_target.target_context
    key = cache.key_for(
        loop,
        signature,
        _OPTIONS,
        lowering.SOURCE,
        (sys.version, np.__version__, numba.__version__),
        (numba.config.BOUNDSCHECK, numba.config.OPT),
        context.codegen().magic_tuple(),
    )
    if (stored := cache.read(key)) is not None:
        return CompileResult._rebuild(context, *serialize.loads(stored))

    while jit.unregistered_helpers:
        register_jitable(forceinline=True, **_OPTIONS)(jit.unregistered_helpers[-1])
        jit.unregistered_helpers.pop()
    # Symbols are named after the function, and those of other processes are loaded beside it.
    named = FunctionType(loop.__code__, loop.__globals__, key, None, loop.__closure__)
    named.__qualname__ = key
    fresh = _new_dispatcher(named)
    fresh.compile(signature)
    compiled = fresh.overloads[signature]
    cache.write(key, serialize.dumps(compiled._reduce()))
    return compiled
