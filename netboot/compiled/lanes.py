"""Bit tricks for kernels: one word at a time, or 512 bits at once.

LLVM lowers the 512-bit operations to whatever vector registers the processor has. Numba's own
loop vectoriser does not, because the rows here are only a few vectors long.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WORDS = 8
WIDTH = 64 * WORDS
VERTICES = WIDTH // 32

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType()


def _call(builder: Any, name: str, result: Any, value: Any) -> Any:
    signature = ir.FunctionType(result, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [value])


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    offset = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


def _unary(result: Any, emit: Callable[[Any, Any], Any]) -> Any:
    def typer(typing: Any, value: Any) -> Any:
        return result(value), lambda context, builder, signature, args: emit(builder, *args)

    return intrinsic(typer)


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    def typer(typing: Any, left: Any, right: Any) -> Any:
        return _LANES(left, right), lambda context, builder, signature, args: emit(builder, *args)

    return intrinsic(typer)


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """Read 512 bits of a contiguous array, from a flat offset."""
    return _LANES(array, offset), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write 512 bits of a contiguous array, at a flat offset."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return types.void(array, offset, value), emit


@intrinsic
def zeros(typing: Any) -> Any:
    return _LANES(), lambda *call: ir.Constant(_VECTOR, None)


popcount = _unary(types.int64, lambda b, word: b.ctpop(word))
trailing_zeros = _unary(types.int64, lambda b, word: b.cttz(word, cgutils.true_bit))

either = _binary(lambda b, left, right: b.or_(left, right))
both = _binary(lambda b, left, right: b.and_(left, right))
without = _binary(lambda b, left, right: b.and_(left, b.not_(right)))
add = _binary(lambda b, left, right: b.add(left, right))
count_bits = _unary(_LANES, lambda b, value: _call(b, "llvm.ctpop.v8i64", _VECTOR, value))
total = _unary(types.int64, lambda b, value: _call(b, "llvm.vector.reduce.add.v8i64", _WORD, value))
is_empty = _unary(
    types.boolean,
    lambda b, value: b.icmp_unsigned(
        "==", _call(b, "llvm.vector.reduce.or.v8i64", _WORD, value), _WORD(0)
    ),
)
