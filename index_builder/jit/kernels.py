"""How hot loops are compiled.

A kernel is a plain loop over buffers that are passed in. It allocates nothing and checks no bounds.
Every integer is an int64, since Numba turns a mix of signed and unsigned into a float.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import types

from index_builder.jit.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

wide = cast(Callable[[Any], int], np.int64)  # in a kernel, `int()` would keep a narrow or unsigned type

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _inner(function, forceinline=True)


def called(function: Function) -> Function:
    """The same for a long one that is used in many places, which would take long to compile in each."""
    return _inner(function, forceinline=False)


def _inner(function: Function, forceinline: bool) -> Function:
    options: dict[str, Any] = _OPTIONS | {"forceinline": forceinline, "no_cpython_wrapper": True}
    compiled: Any = numba.njit(**options)(function)
    # Numba would compile it anew for each constant that it is given.
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(tuple(map(types.unliteral, kinds)), named)
    return cast(Function, compiled)


def spliced(function: Function) -> Function:
    """For a step that is called once or twice. It is not compiled by itself first, which saves that time."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
