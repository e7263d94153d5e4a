"""How hot loops are compiled.

A kernel is a plain loop over buffers that are passed in. It allocates nothing and checks no bounds.
Every integer is an int64, since Numba turns a mix of signed and unsigned into a float.
"""

# mypy: allow-untyped-calls

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any, TypeVar, cast

import numpy as np
from numba.core.compiler import Flags
from numba.core.registry import CPUDispatcher, cpu_target
from numba.extending import intrinsic, typeof_impl

from index_builder.jit.cache import KernelCache
from index_builder.jit.compiler import InnerCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

wide = cast(Callable[[Any], int], np.int64)  # in a kernel, `int()` would keep a narrow or unsigned type

_OPTIONS: dict[str, Any] = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_TYPING = Parameter("_typing", Parameter.POSITIONAL_ONLY)


class _Kernel(CPUDispatcher):
    def __init__(self, function: Any) -> None:
        super().__init__(function, targetoptions=_OPTIONS | {"nogil": True}, pipeline_class=KernelCompiler)
        self._cache = KernelCache(function)
        self.inner = called(function)


@typeof_impl.register(_Kernel)
def _type_of_kernel(callee: _Kernel, context: Any) -> Any:
    """One kernel calls another as it does an inner function."""
    return cpu_target.typing_context.resolve_value_type(callee.inner)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return cast(Function, _Kernel(function))


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _inner(function, forceinline=True)


def called(function: Function) -> Function:
    """The same for a long one that is used in many places. LLVM decides where to inline it."""
    return _inner(function, forceinline=False)


def _inner(function: Function, forceinline: bool) -> Function:
    """To Numba it is an intrinsic, so it gets no machine code of its own, and no variant for each constant."""
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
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
