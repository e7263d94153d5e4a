"""Strings from PDFium's C functions. pypdfium2's own wrappers raise on half a surrogate pair."""

import ctypes
from collections.abc import Callable


def pdf_string(function: Callable[..., int], *arguments: object) -> str:
    """`function` takes a buffer and its size last, and returns the size that it needs."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")
