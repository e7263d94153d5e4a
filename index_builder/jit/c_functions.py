"""Lets kernels call a library's C functions. They are bound by name, so the compiled code can be cached."""

import ctypes
from collections.abc import Callable
from typing import Any, cast

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from index_builder.arrays import Array

_WORD = ir.IntType(64)
_BYTES = types.Array(types.uint8, 1, "C")


def _bind(library: ctypes.CDLL, name: str, result: ir.Type) -> Callable[..., Any]:
    """Returns a function that emits the call in LLVM IR."""
    binding.add_symbol(name, ctypes.cast(library[name], ctypes.c_void_p).value)

    def call(code: Any, *arguments: Any) -> Any:
        shape = ir.FunctionType(result, [argument.type for argument in arguments])
        return code.call(cgutils.get_or_insert_function(code.module, shape, name), arguments)

    return call


def returning_integer(library: ctypes.CDLL, name: str, bits: int = 64) -> Callable[[int], int]:
    """Bind a function that takes one pointer, and returns an integer or a pointer."""
    call = _bind(library, name, ir.IntType(bits))

    def define(typing: Any, address: Any) -> Any:
        return types.int64(types.int64), lambda _, code, __, values: code.zext(call(code, *values), _WORD)

    return cast(Callable[[int], int], intrinsic(define))


def returning_bytes(library: ctypes.CDLL, name: str) -> Callable[[int], Array]:
    """Bind `char *name(void *, size_t *length)`. The bytes are not copied, and a null argument gives none."""
    call = _bind(library, name, ir.IntType(8).as_pointer())

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        data = cgutils.alloca_once_value(code, ir.IntType(8).as_pointer()(None))
        size = cgutils.alloca_once_value(code, _WORD(0))
        with code.if_then(cgutils.is_not_null(code, values[0])):
            code.store(call(code, values[0], size), data)
        array = context.make_array(_BYTES)(context, code)
        context.populate_array(
            array,
            data=code.load(data),
            shape=[code.load(size)],
            strides=[_WORD(1)],
            itemsize=_WORD(1),
            meminfo=None,
        )
        return array._getvalue()

    return cast(Callable[[int], Array], intrinsic(lambda typing, address: (_BYTES(types.int64), emit)))
