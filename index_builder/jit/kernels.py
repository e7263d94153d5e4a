"""How hot loops are compiled and cached.

A kernel is a plain loop over buffers that are passed in. It allocates nothing and checks no bounds.
Every integer is an int64, since Numba turns a mix of signed and unsigned into a float.
"""

import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
import xxhash
from numba.core import event, types

Function = TypeVar("Function", bound=Callable[..., Any])

wide = cast(Callable[[Any], int], np.int64)  # in a kernel, `int()` would keep a narrow or unsigned type

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CACHE = platformdirs.user_cache_path("orbweb")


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


@cache
def _cache_folder(package: Path) -> str:
    """Empty if it cannot be written."""
    # Numba watches only a kernel's own file, though it copies in code and constants from others.
    shared = Path(__file__).parents[1]
    paths = {
        path
        for folder in (package, shared, shared / "jit", shared / "format", shared / "text")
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
