"""The few machine instructions that kernels use and Numba lacks. LLVM finds their like on any processor."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

PADDING = bytes(72)  # ends every buffer that is read a word or a block at a time, and so past its end

_INT64 = ir.IntType(64)


def _instruction(define: Callable[..., Any]) -> Callable[..., int]:
    return cast(Callable[..., int], intrinsic(define))


@_instruction
def count_ones(typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, code, signature, values: code.ctpop(values[0])


@_instruction
def lowest_one(typing: Any, word: Any) -> Any:
    """The place of the lowest set bit; 64 if there is none."""
    defined_for_zero = ir.Constant(ir.IntType(1), 0)
    return types.int64(types.int64), lambda context, code, _, values: code.cttz(values[0], defined_for_zero)


@_instruction
def bit_length(typing: Any, word: Any) -> Any:
    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return code.sub(_INT64(64), code.ctlz(values[0], ir.Constant(ir.IntType(1), 0)))

    return types.int64(types.int64), emit


@_instruction
def reverse_bytes(typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, code, signature, values: code.bswap(values[0])


def _word_address(context: Any, code: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, code, values[0]).data
    return code.bitcast(code.gep(data, [values[1]]), _INT64.as_pointer())


@_instruction
def load_word(typing: Any, data: Any, offset: Any) -> Any:
    """The 8 bytes at any offset of a byte array, least significant first."""
    return types.int64(data, types.int64), lambda *call: call[1].load(_word_address(*call), align=1)


@_instruction
def store_word(typing: Any, data: Any, offset: Any, word: Any) -> Any:
    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        code.store(values[2], _word_address(context, code, signature, values), align=1)
        return values[2]

    return types.int64(data, types.int64, types.int64), emit


def _load_block(context: Any, code: Any, signature: Any, values: Any, block: Any) -> Any:
    return code.load(
        code.bitcast(_word_address(context, code, signature, values), block.as_pointer()), align=1
    )


def _repeated(code: Any, value: Any, block: Any) -> Any:
    first = code.insert_element(block(None), code.trunc(value, block.element), _INT64(0))
    return code.shuffle_vector(first, block(None), ir.VectorType(ir.IntType(32), block.count)(None))


@_instruction
def bytes_between(typing: Any, data: Any, offset: Any, low: Any, high: Any) -> Any:
    """A bit for each of the 64 bytes at an offset: whether `low <= byte < high`. Not every byte may be."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        block = ir.VectorType(ir.IntType(8), 64)
        above = code.sub(
            _load_block(context, code, signature, values, block), _repeated(code, values[2], block)
        )
        span = _repeated(code, code.sub(values[3], values[2]), block)
        return code.bitcast(code.icmp_unsigned("<", above, span), _INT64)

    return types.int64(data, types.int64, types.int64, types.int64), emit


@_instruction
def at_least(typing: Any, numbers: Any, least: Any) -> Any:
    """A bit for each of the first 64 of some 32-bit numbers."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        block = ir.VectorType(ir.IntType(32), 64)
        found = _load_block(context, code, signature, [values[0], _INT64(0)], block)
        return code.bitcast(code.icmp_signed(">=", found, _repeated(code, values[1], block)), _INT64)

    return types.int64(numbers, types.int64), emit


@_instruction
def prefetch(typing: Any, data: Any, offset: Any) -> Any:
    """Start bringing an item of an array, counted as if it were flat, into the cache, without waiting for it."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        address, flag = _word_address(context, code, signature, values), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        code.call(
            code.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape),
            [address, flag(0), flag(3), flag(1)],
        )
        return values[1]

    return types.int64(data, types.int64), emit
