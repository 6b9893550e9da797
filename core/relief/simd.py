"""A Numba type for WIDTH integers that are worked on together, and the few things done to it.

Left to vectorise a loop itself, the compiler keeps the running sums in memory, at three times the
cost. LLVM fits these vectors to whichever registers the processor has. For compiled code only.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

WIDTH = 32


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.vector = ir.VectorType(ir.IntType(dtype.bitwidth), WIDTH)
        super().__init__(name=f"Lanes({dtype})")


@register_model(Vector)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Vector) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _emits(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, values: emit(builder, *values)


def _row_address(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    first = builder.gep(data, [builder.mul(row, row.type(WIDTH))])
    return builder.bitcast(first, Vector(array_type.dtype).vector.as_pointer())


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """A row of a C-ordered array of WIDTH columns."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, array, *values), align=4)

    return Vector(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row_address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, Vector(array.dtype)), emit


@intrinsic
def repeat(typing: Any, number: Any) -> Any:
    lanes = Vector(types.unliteral(number))

    def emit(builder: Any, value: Any) -> Any:
        first = builder.insert_element(lanes.vector(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, Vector(types.int32).vector(None))

    return lanes(lanes.dtype), _emits(emit)


@intrinsic
def add(typing: Any, a: Any, b: Any) -> Any:
    return a(a, a), _emits(lambda builder, a, b: builder.add(a, b))


@intrinsic
def larger(typing: Any, a: Any, b: Any) -> Any:
    return a(a, a), _emits(lambda to, a, b: to.select(to.icmp_signed(">", a, b), a, b))


@intrinsic
def smaller(typing: Any, a: Any, b: Any) -> Any:
    return a(a, a), _emits(lambda to, a, b: to.select(to.icmp_signed("<", a, b), a, b))


@intrinsic
def subtract(typing: Any, a: Any, b: Any) -> Any:
    return a(a, a), _emits(lambda builder, a, b: builder.sub(a, b))


@intrinsic
def halve(typing: Any, a: Any) -> Any:
    return a(a), _emits(lambda builder, a: builder.ashr(a, a.type([1] * WIDTH)))


def _choice(comparison: str) -> Any:
    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.icmp_signed(comparison, a, b), then, otherwise)

    return _emits(emit)


@intrinsic
def if_equal(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return then(a, a, then, then), _choice("==")


@intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return then(a, a, then, then), _choice("<")


@intrinsic
def where_less(typing: Any, a: Any, b: Any) -> Any:
    """An integer with a bit set for each lane in which `a` is less than `b`."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.icmp_signed("<", a, b), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, a), _emits(emit)


@intrinsic
def first_lane(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return types.uint64(types.int64), _emits(lambda to, bits: to.cttz(bits, ir.IntType(1)(1)))
