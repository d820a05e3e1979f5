"""Teaches Numba the functions and operators of `lanes`, as target-independent LLVM."""

import inspect
import operator
import sys
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

from fastroc.kernels.runtime import lanes

# Part of every cache key, since a change here changes the machine code.
SOURCE = inspect.getsource(sys.modules[__name__])

_INDEX = ir.IntType(32)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


register_model(LanesType)(_LanesModel)


class _Call:
    """One call being lowered: its values, their Numba types, and the type of its result."""

    def __init__(self, context: Any, builder: Any, sig: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = sig.args, sig.return_type

    def llvm(self, kind: Any) -> Any:
        return self.context.get_value_type(kind)

    def argument(self, position: int, kind: Any) -> Any:
        """An argument as `kind`; a scalar is repeated in every lane if `kind` has lanes."""
        value, given = self.values[position], self.types[position]
        if isinstance(given, LanesType):
            return value
        value = self.context.cast(self.builder, value, given, _element(kind))
        if not isinstance(kind, LanesType):
            return value
        empty = ir.Constant(self.llvm(kind), ir.Undefined)
        first = self.builder.insert_element(empty, value, _INDEX(0))
        return self.builder.shuffle_vector(first, empty, ir.VectorType(_INDEX, kind.width)(None))


Typer = Callable[..., Any]
Emitter = Callable[[_Call], Any]


def _primitive(function: Any, typer: Typer, *patterns: Any) -> Callable[[Emitter], Emitter]:
    """Register an emitter for `function`; `typer` gives its result type, or None to decline."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, keywords: Any) -> Any:
            result = typer(*args)
            return None if result is None else signature(result, *args)

    infer_global(function)(Template)

    def register(emit: Emitter) -> Emitter:
        for pattern in patterns or [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(lambda *call: emit(_Call(*call)))
        return emit

    return register


def _element(kind: Any) -> Any:
    return kind.dtype if isinstance(kind, LanesType) else types.unliteral(kind)


def _like(kind: Any, dtype: Any) -> Any:
    return LanesType(dtype, kind.width) if isinstance(kind, LanesType) else dtype


def _sized(dtype: Any, width: Any) -> Any:
    known = isinstance(width, types.IntegerLiteral)
    return LanesType(dtype, width.literal_value) if known else None


def _shared_lanes(*operands: Any) -> Any:
    found = {kind for kind in operands if isinstance(kind, LanesType)}
    return found.pop() if len(found) == 1 else None


def _is_float(kind: Any) -> bool:
    return isinstance(_element(kind), types.Float)


def _is_signed(kind: Any) -> bool:
    return getattr(_element(kind), "signed", False)


def _constant(llvm_type: Any, value: int) -> Any:
    is_vector = isinstance(llvm_type, ir.VectorType)
    return llvm_type([value] * llvm_type.count if is_vector else value)


# Memory


class _Window:
    """The elements of a call's array that lanes of type `kind` cover."""

    def __init__(self, call: _Call, kind: LanesType) -> None:
        self.call, self.builder, self.kind = call, call.builder, kind
        self.array = call.context.make_array(call.types[0])(
            call.context, call.builder, call.values[0]
        )
        self.start = call.argument(1, types.intp)

    def index(self, lane: int) -> Any:
        return self.builder.add(self.start, self.start.type(lane))

    def holds(self, lane: int) -> Any:
        return self.builder.icmp_signed("<", self.index(lane), self.array.nitems)

    def element(self, index: Any) -> Any:
        if numba.config.BOUNDSCHECK:
            cgutils.do_boundscheck(self.call.context, self.builder, index, self.array.nitems)
        return self.builder.gep(self.array.data, [index])

    def vector(self) -> Any:
        self.element(self.index(self.kind.width - 1))
        return self.builder.bitcast(
            self.element(self.start), self.call.llvm(self.kind).as_pointer()
        )


def _loaded(array: Any, start: Any, width: Any) -> Any:
    return _sized(array.dtype, width) if array.layout == "C" else None


def _stored(array: Any, start: Any, value: Any) -> Any:
    fits = array.layout == "C" and array.mutable and array.dtype == value.dtype
    return types.none if fits else None


@_primitive(lanes.load, _loaded)
def _load(call: _Call) -> Any:
    return call.builder.load(_Window(call, call.result).vector(), align=1)


@_primitive(lanes.store, _stored)
def _store(call: _Call) -> None:
    call.builder.store(call.values[2], _Window(call, call.types[2]).vector(), align=1)


@_primitive(lanes.load_clipped, _loaded)
def _load_clipped(call: _Call) -> Any:
    builder, window = call.builder, _Window(call, call.result)
    slot = cgutils.alloca_once(builder, call.llvm(call.result))
    with builder.if_else(window.holds(call.result.width - 1), likely=True) as (whole, part):
        with whole:
            builder.store(_load(call), slot)
        with part, cgutils.for_range(builder, window.start.type(call.result.width)) as lane:
            last = builder.sub(window.array.nitems, window.start.type(1))
            index = builder.add(window.start, lane.index)
            index = builder.select(builder.icmp_signed("<", index, last), index, last)
            value = builder.load(window.element(index), align=1)
            builder.store(builder.insert_element(builder.load(slot), value, lane.index), slot)
    return builder.load(slot)


@_primitive(lanes.store_clipped, _stored)
def _store_clipped(call: _Call) -> None:
    builder, window = call.builder, _Window(call, call.types[2])
    with builder.if_else(window.holds(window.kind.width - 1), likely=True) as (whole, part):
        with whole:
            _store(call)
        with part, cgutils.for_range(builder, builder.sub(window.array.nitems, window.start)) as at:
            value = builder.extract_element(call.values[2], at.index)
            builder.store(value, window.element(builder.add(window.start, at.index)), align=1)


@_primitive(lanes.prefetch, lambda array, index: types.none)
def _prefetch(call: _Call) -> None:
    builder, window = call.builder, _Window(call, call.types[0])
    address = builder.bitcast(builder.gep(window.array.data, [window.start]), cgutils.voidptr_t)
    declared = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
    intrinsic = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
    to_read, into_second_level, as_data = _INDEX(0), _INDEX(2), _INDEX(1)
    builder.call(intrinsic, [address, to_read, into_second_level, as_data])


# Making and converting lanes


@_primitive(lanes.repeat, lambda value, width: _sized(_element(value), width))
def _repeat(call: _Call) -> Any:
    return call.argument(0, call.result)


@_primitive(lanes.joined, lambda first, second: LanesType(first.dtype, 2 * first.width))
def _joined(call: _Call) -> Any:
    order = ir.VectorType(_INDEX, call.result.width)(list(range(call.result.width)))
    return call.builder.shuffle_vector(*call.values, order)


@_primitive(lanes.cast, lambda source, dtype: _like(source, dtype.dtype))
def _cast(call: _Call) -> Any:
    source, target = call.types[0].dtype, call.result.dtype
    if source == target:
        return call.values[0]
    wider = source == types.boolean or target.bitwidth > source.bitwidth
    if _is_float(source) and _is_float(target):
        instruction = "fpext" if wider else "fptrunc"
    elif _is_float(source):
        instruction = "fptosi" if _is_signed(target) else "fptoui"
    elif _is_float(target):
        instruction = "sitofp" if _is_signed(source) else "uitofp"
    else:
        instruction = ("sext" if _is_signed(source) else "zext") if wider else "trunc"
    return getattr(call.builder, instruction)(call.values[0], call.llvm(call.result))


def _reinterpreted(source: Any, dtype: Any) -> Any:
    return LanesType(dtype.dtype, source.width * source.dtype.bitwidth // dtype.dtype.bitwidth)


@_primitive(lanes.reinterpret, _reinterpreted)
def _reinterpret(call: _Call) -> Any:
    return call.builder.bitcast(call.values[0], call.llvm(call.result))


@_primitive(lanes.transpose, lambda square: square if len(square) == square[0].width else None)
def _transpose(call: _Call) -> Any:
    """By swapping ever larger corners, each of which is one instruction or none."""
    rows, width = cgutils.unpack_tuple(call.builder, call.values[0]), len(call.result)
    for gap in (1 << power for power in range(width.bit_length() - 1)):
        upper = [width + lane - gap if lane & gap else lane for lane in range(width)]
        picks = [ir.VectorType(_INDEX, width)([lane + by for lane in upper]) for by in (0, gap)]
        rows = [
            call.builder.shuffle_vector(rows[at & ~gap], rows[at | gap], picks[bool(at & gap)])
            for at in range(width)
        ]
    return call.context.make_tuple(call.builder, call.result, rows)


@_primitive(lanes.where, lambda condition, *choices: _shared_lanes(*choices))
def _where(call: _Call) -> Any:
    return call.builder.select(call.values[0], *(call.argument(i, call.result) for i in (1, 2)))


@_primitive(
    operator.getitem,
    lambda source, lane: source.dtype if isinstance(source, LanesType) else None,
    (LanesType, types.Integer),
)
def _one_lane(call: _Call) -> Any:
    return call.builder.extract_element(*call.values)


# Bits


@_primitive(lanes.mask_bits, lambda condition: types.uint64)
def _mask_bits(call: _Call) -> Any:
    packed = call.builder.bitcast(call.values[0], ir.IntType(call.types[0].width))
    return call.builder.zext(packed, call.llvm(types.uint64))


def _define_intrinsic(function: Any, name: str) -> None:
    """For an LLVM intrinsic whose operands and result have the first one's type."""

    @_primitive(function, lambda first, *others: _like(first, _element(first)))
    def emit(call: _Call) -> Any:
        kind, llvm_type = call.result, call.llvm(call.result)
        prefix = f"v{kind.width}" if isinstance(kind, LanesType) else ""
        overload = f"{name}.{prefix}{'f' if _is_float(kind) else 'i'}{_element(kind).bitwidth}"
        operands = [call.argument(position, kind) for position in range(len(call.values))]
        declared = ir.FunctionType(llvm_type, [llvm_type] * len(operands))
        intrinsic = cgutils.get_or_insert_function(call.builder.module, declared, overload)
        return call.builder.call(intrinsic, operands)


_define_intrinsic(lanes.popcount, "llvm.ctpop")
_define_intrinsic(lanes.sqrt, "llvm.sqrt")
_define_intrinsic(lanes.multiply_add, "llvm.fmuladd")


@_primitive(lanes.trailing_zeros, lambda word: types.int64)
def _trailing_zeros(call: _Call) -> Any:
    return call.builder.cttz(call.argument(0, types.uint64), cgutils.false_bit)


def _swap_order(builder: Any, bits: Any, dtype: Any) -> Any:
    """Between a `dtype` value's bits and its ordinal: the same steps serve both ways."""
    lowest = _constant(bits.type, -(1 << (dtype.bitwidth - 1)))
    if _is_float(dtype):
        negative = builder.icmp_signed("<", bits, _constant(bits.type, 0))
        return builder.select(negative, builder.sub(lowest, bits), bits)
    return bits if _is_signed(dtype) else builder.xor(bits, lowest)


def _signed(dtype: Any) -> Any:
    return types.Integer.from_bitwidth(dtype.bitwidth)


@_primitive(lanes.ordinal, lambda value: _like(value, _signed(_element(value))))
def _ordinal(call: _Call) -> Any:
    bits = call.builder.bitcast(call.values[0], call.llvm(call.result))
    return _swap_order(call.builder, bits, _element(call.types[0]))


@_primitive(lanes.from_ordinal, lambda number, dtype: dtype.dtype)
def _from_ordinal(call: _Call) -> Any:
    bits = _swap_order(call.builder, call.argument(0, _signed(call.result)), call.result)
    return call.builder.bitcast(bits, call.llvm(call.result))


# Operators

_OPERANDS = [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)]
# The instructions for floats, signed integers and unsigned integers.
_ARITHMETIC = {
    operator.add: ("fadd", "add", "add"),
    operator.sub: ("fsub", "sub", "sub"),
    operator.mul: ("fmul", "mul", "mul"),
    operator.truediv: ("fdiv", "", ""),
    operator.and_: ("", "and_", "and_"),
    operator.or_: ("", "or_", "or_"),
    operator.xor: ("", "xor", "xor"),
    operator.lshift: ("", "shl", "shl"),
    operator.rshift: ("", "ashr", "lshr"),
}
_COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.eq: "==",
    operator.ge: ">=",
    operator.gt: ">",
}


def _define_operator(function: Any, instructions: tuple[str, str, str], *symbol: str) -> None:
    def instruction(kind: LanesType) -> str:
        return instructions[0 if _is_float(kind) else 1 if _is_signed(kind) else 2]

    def typer(*operands: Any) -> Any:
        kind = _shared_lanes(*operands)
        if kind is None or not instruction(kind):
            return None
        return _like(kind, types.boolean) if symbol else kind

    @_primitive(function, typer, *_OPERANDS)
    def emit(call: _Call) -> Any:
        kind = _shared_lanes(*call.types)
        operands = call.argument(0, kind), call.argument(1, kind)
        return getattr(call.builder, instruction(kind))(*symbol, *operands)


for _function, _instructions in _ARITHMETIC.items():
    _define_operator(_function, _instructions)
for _function, _symbol in _COMPARISONS.items():
    _define_operator(_function, ("fcmp_ordered", "icmp_signed", "icmp_unsigned"), _symbol)


# Calls by address


@_primitive(lanes.call_at, lambda address, args: types.none)
def _call_at(call: _Call) -> None:
    builder, convention, kinds = call.builder, call.context.call_conv, call.types[1].types
    pointer_type = convention.get_function_type(types.none, kinds).as_pointer()
    target = builder.inttoptr(call.values[0], pointer_type)
    arguments = cgutils.unpack_tuple(builder, call.values[1])
    status, _ = convention.call_function(builder, target, types.none, kinds, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
