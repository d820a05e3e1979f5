"""The decorators that turn plain loops into kernels, compiled on first use."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec, TypeAlias, TypeVar

from numpy.typing import NDArray

from fastroc.kernels.runtime.shelter import sheltered

Array: TypeAlias = NDArray[Any]
# A kernel's other array arguments compile as read-only, which accepts writable arrays too.
Out: TypeAlias = Annotated[NDArray[Any], "written to"]

Function = TypeVar("Function", bound=Callable[..., Any])
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

unregistered_helpers: list[Callable[..., Any]] = []
_addresses: dict[tuple[Any, ...], int] = {}


def helper(function: Function) -> Function:
    """Let kernels inline `function`. Called from Python, it stays the plain function."""
    unregistered_helpers.append(function)
    return function


def kernel(loop: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile `loop` once for each combination of array dtypes, to run without the GIL.

    A kernel cannot allocate: it fills the arguments that are annotated `Out`.
    """
    dispatcher: Callable[..., Result] | None = None

    @functools.wraps(loop)
    def call(*args: Any) -> Result:
        nonlocal dispatcher
        if dispatcher is not None:
            try:
                return dispatcher(*args)
            except TypeError:  # Not yet compiled for these dtypes.
                pass
        dispatcher = sheltered(lambda: _compiler().dispatcher_accepting(loop, args))
        return dispatcher(*args)

    return call  # type: ignore[return-value]


def address_of(target: Callable[..., None], *example_args: Any) -> int:
    """The address by which `lanes.call_at` runs the kernel `target` on arguments like these."""
    key = (target, *(getattr(argument, "dtype", None) for argument in example_args))
    if key not in _addresses:
        loop = target.__wrapped__  # type: ignore[attr-defined]
        _addresses[key] = sheltered(lambda: _compiler().address_of(loop, example_args))
    return _addresses[key]


def _compiler() -> Any:
    from fastroc.kernels.runtime import compiler

    return compiler
