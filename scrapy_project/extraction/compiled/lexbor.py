"""The functions of lexbor's C API that kernels call. A node or an attribute is its address, and 0 is none.

selectolax exports them from its extension module. They are bound by name, so compiled code can be cached.
"""

import ctypes
from collections.abc import Callable
from typing import Any, cast

import selectolax.lexbor
from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from index_builder.arrays import Array

ELEMENT_NODE, TEXT_NODE = 1, 3

_LIBRARY = ctypes.CDLL(selectolax.lexbor.__file__)
_WORD = ir.IntType(64)
_BYTES = types.Array(types.uint8, 1, "C")


def _bind(name: str, result: ir.Type) -> Callable[..., Any]:
    """Gives what emits a call."""
    binding.add_symbol(name, ctypes.cast(_LIBRARY[name], ctypes.c_void_p).value)

    def call(code: Any, *arguments: Any) -> Any:
        shape = ir.FunctionType(result, [argument.type for argument in arguments])
        return code.call(cgutils.get_or_insert_function(code.module, shape, name), arguments)

    return call


def _giving_number(name: str, bits: int = 64) -> Callable[[int], int]:
    call = _bind(name, ir.IntType(bits))

    def define(typing: Any, address: Any) -> Any:
        return types.int64(types.int64), lambda _, code, __, values: code.zext(call(code, *values), _WORD)

    return cast(Callable[[int], int], intrinsic(define))


def _giving_bytes(name: str) -> Callable[[int], Array]:
    """The bytes are lexbor's own, and last as long as the tree. Address 0 has none."""
    call = _bind(name, ir.IntType(8).as_pointer())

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


node_type = _giving_number("lxb_dom_node_type_noi", bits=32)
tag_number = _giving_number("lxb_dom_node_tag_id_noi")
first_child = _giving_number("lxb_dom_node_first_child_noi")
next_sibling = _giving_number("lxb_dom_node_next_noi")
text_of = _giving_bytes("lxb_dom_node_text_content")
first_attribute = _giving_number("lxb_dom_element_first_attribute_noi")  # only elements may be asked
next_attribute = _giving_number("lxb_dom_element_next_attribute_noi")
name_of = _giving_bytes("lxb_dom_attr_qualified_name")
value_of = _giving_bytes("lxb_dom_attr_value_noi")
