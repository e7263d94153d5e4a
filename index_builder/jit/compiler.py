"""A Numba pipeline for kernels, which compiles them sooner than the default one.

By default, each function is optimized three times and turned into machine code, and then again as a part of each
caller. Here a kernel and all that it calls are optimized together, once.
"""

# mypy: allow-untyped-calls

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.runtime.nrt import rtsys

# Left out are those for closures, exceptions, `is None`, array expressions and reference counts.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _InnerLibrary(codegen.JITCodeLibrary):
    """The LLVM IR of a function that only kernels call, as it was emitted."""

    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:  # Numba's allocator
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(_InnerLibrary):
    _finalize_final_module = codegen.JITCodeLibrary._finalize_final_module

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:  # so LLVM may drop its unused arguments
                function.linkage = binding.Linkage.internal
        options = binding.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization, options.slp_vectorization = True, False
        options.loop_unrolling = options.loop_interleaving = False  # they made no kernel faster
        passes = binding.create_pass_builder(self._codegen._tm, options)
        passes.getModulePassManager().run(self._final_module, passes)

    def _get_module_for_linking(self) -> Any:
        """Only the names. No caller links a kernel, yet this is cached with it, and parsed at each load."""
        names = (function.name for function in self.get_defined_functions())
        return binding.parse_assembly("".join(f'define void @"{name}"() {{ ret void }}\n' for name in names))


class InnerCompiler(compiler.CompilerBase):
    library = _InnerLibrary

    def define_pipelines(self) -> list[Any]:
        state, passes = self.state, PassManager("kernel")
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        for step in _PASSES:
            passes.add_pass(step)
        passes.finalize()
        return [passes]


class KernelCompiler(InnerCompiler):
    library = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        with _collector_paused():
            return super().compile_extra(function)


@contextmanager
def _collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
