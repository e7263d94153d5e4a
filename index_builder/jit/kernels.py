"""How hot loops are compiled.

A kernel is a plain loop over buffers that are passed in. It allocates nothing and checks no bounds.
Every integer is an int64, since Numba turns a mix of signed and unsigned into a float.
"""

# mypy: allow-untyped-calls

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler import Flags
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from index_builder.jit.cache import KernelCache
from index_builder.jit.compiler import InnerCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

wide = cast(Callable[[Any], int], np.int64)  # in a kernel, `int()` would keep a narrow or unsigned type

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_TYPING = Parameter("_typing", Parameter.POSITIONAL_ONLY)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    compiled: Any = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _inner(function, forceinline=True)


def called(function: Function) -> Function:
    """The same for a long one that is used in many places. LLVM decides where to inline it."""
    return _inner(function, forceinline=False)


def _inner(function: Function, forceinline: bool) -> Function:
    """To Numba it is an intrinsic, so it gets no machine code of its own, and no variant for each constant."""
    options = _OPTIONS | {"nopython": True, "no_cpython_wrapper": True, "forceinline": forceinline}
    parameters = Signature.from_callable(function)

    def define(typing: Any, *kinds: Any, **named: Any) -> Any:
        flags = cpu_target.options.parse_as_flags(Flags(), options)
        flags.no_compile = True
        kinds = parameters.bind(*kinds, **named).args
        result = InnerCompiler(typing, cpu_target.target_context, None, kinds, None, flags, {}).compile_extra(
            function
        )

        def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
            context.add_linking_libs([result.library])
            return context.call_internal(code, result.fndesc, signature, values)

        return result.signature, emit

    vars(define)["__signature__"] = Signature([_TYPING, *parameters.parameters.values()])
    define.__name__ = function.__name__
    return cast(Function, intrinsic(define))
