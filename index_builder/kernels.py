"""How hot loops are compiled and cached, and the few machine instructions that they use.

A kernel is a plain loop over buffers that are passed in. It allocates nothing and checks no bounds.
Every integer is an int64, since Numba turns a mix of signed and unsigned into a float.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial, wraps
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
import xxhash
from llvmlite import ir
from numba.core import event, types
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

PADDING = bytes(
    72
)  # ends every buffer that `load_word` or `bytes_between` reads, since they look past its end

wide = cast(Callable[[Any], int], np.int64)  # in a kernel, `int()` would keep a narrow or unsigned type

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CACHE = platformdirs.user_cache_path("orbweb")
_INT64 = ir.IntType(64)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    config: Any = numba.config
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    usual, config.CACHE_DIR = config.CACHE_DIR, folder
    try:
        compiled: Any = numba.njit(cache=bool(folder), nogil=True, **_OPTIONS)(function)
    finally:
        config.CACHE_DIR = usual
    with suppress(AttributeError):
        # Numba imports its whole library before it loads cached code: 0.1 s and 15 MB that kernels have no use for.
        compiled._cache.load_overload = compiled._cache._load_overload
        compiled._cache.save_overload = partial(_save_if_room, compiled._cache.save_overload)
    return cast(Function, compiled)


def _save_if_room(save: Callable[..., None], *arguments: Any) -> None:
    with suppress(OSError):
        save(*arguments)


def query_kernel(function: Function) -> Function:
    """For one that each query calls, where Numba's look at the arguments' types takes as long as the work.

    Only the first call gets that look, so every array must be contiguous and keep its number of dimensions.
    """
    compiled: Any = kernel(function)
    entry_point = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal entry_point
        entry_point = entry_point or compiled.compile(tuple(map(numba.typeof, arguments)))
        try:
            return entry_point(*arguments)
        except TypeError:  # items of another width, as a huge corpus has
            return compiled(*arguments)

    return cast(Function, call)


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def called(function: Function) -> Function:
    """The same for a long one that is used in many places, which would take long to compile in each."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def spliced(function: Function) -> Function:
    """For a step that is called once or twice. It is not compiled by itself first, which saves that time."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


@cache
def _cache_folder(package: Path) -> str:
    """Empty if it cannot be written."""
    # Numba watches only a kernel's own file, though it copies in code and constants from others.
    shared = Path(__file__).parent
    paths = {
        path
        for folder in (package, shared, shared / "format", shared / "text")
        for path in folder.glob("*.py")
    }
    sources = [path.read_bytes() for path in sorted(paths)]
    digest = xxhash.xxh3_64_hexdigest(b"".join(sources))
    folder = _CACHE / "kernels" / digest
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return str(folder) if os.access(folder, os.W_OK) else ""


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith(
            ("index_builder.", "frontend.", "scrapy_project.")
        )
        if ours and not self.given:
            self.given = True
            unkept = f"every time, as {_CACHE} cannot be written. Set XDG_CACHE_HOME to a folder that can"
            often = "the first time only" if _cache_folder(Path(__file__).parent) else unkept
            print(
                f"Compiling the code that this step needs. It takes a few seconds, {often}.", file=sys.stderr
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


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


def offsets_of(lengths: Array | list[int]) -> Array:
    """Where each of some consecutive pieces starts, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def batches_of(offsets: Array, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of pieces, of about `size` each."""
    edges = np.searchsorted(offsets, range(size, offsets[-1], size)).tolist()
    return pairwise(sorted({0, *edges, len(offsets) - 1}))


def narrowed(rising: Array) -> Array:
    """Halve the memory that a server holds an array in, if its last value allows."""
    return rising.astype(np.int32) if rising[-1] < 1 << 31 else rising


def joined(arrays: list[Array], dtype: type[np.generic] = np.int64) -> Array:
    """Concatenate arrays, of which there may be none."""
    return np.concatenate([np.zeros(0, dtype), *arrays], dtype=dtype, casting="unsafe")
