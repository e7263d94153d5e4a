"""Keeps compiled kernels on disk, in place of Numba's own cache.

Numba's watches only a kernel's own file, though it copies in code and constants from others. It also trusts
what it reads, and imports all of Numba before it loads anything, which takes 0.1 s and 15 MB.
"""

import os
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, config, event, serialize
from xxhash import xxh3_128_digest, xxh3_128_hexdigest

_FOLDER = platformdirs.user_cache_path("orbweb") / "kernels"
_PACKAGES = ("index_builder", "frontend", "scrapy_project")
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"\n *(?:from ([\w.]+) )?import (\([^)]*|.*)")
_CHECKSUM_BYTES = 16


class KernelCache(caching.NullCache):
    """A file for each kernel and signature: a checksum, and then the machine code."""

    def __init__(self, function: Any) -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        # The sources are read at import: by the first call, an upgrade may have replaced them.
        sources = _sources_digest(function.__module__, function.__code__.co_filename)
        versions = sys.version, numba.__version__, np.__version__, vars(config)["BOUNDSCHECK"]
        self._key = sources, function.__code__.co_firstlineno, versions
        self._is_cacheable = bool(sources) and not function.__closure__

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            stored = self._path(signature, context).read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == xxh3_128_digest(code):
                return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._is_cacheable or result.library.has_dynamic_globals:
            return
        code, partial = serialize.dumps(result._reduce()), _FOLDER / f"{uuid4().hex}.tmp"
        with suppress(OSError):  # the disk is full, or the folder read-only
            try:
                _FOLDER.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(xxh3_128_digest(code) + code)
                partial.replace(self._path(signature, result.target_context))
            finally:
                partial.unlink(missing_ok=True)

    def _path(self, signature: Any, context: Any) -> Path:
        key = repr((self._key, signature, context.codegen().magic_tuple()))
        return _FOLDER / f"{self._name}-{xxh3_128_hexdigest(key.encode())}"


@cache
def _sources_digest(module: str, file: str) -> str:
    """Of a module and all that it imports, directly or not, apart from libraries. Empty if it has no file."""
    path = Path(file).absolute()
    if not path.is_file():
        return ""
    own_root = path.parents[module.count(".") + (path.stem == "__init__")]
    digests, waiting = {}, [(module, path)]
    while waiting:
        name, path = waiting.pop()
        if name not in digests:
            digests[name], imported = _read_module(name, path, own_root, module.partition(".")[0])
            waiting += imported
    return xxh3_128_hexdigest(repr(sorted(digests.items())).encode())


@cache
def _read_module(
    name: str, path: Path, own_root: Path, own_package: str
) -> tuple[str, list[tuple[str, Path]]]:
    """Its digest, and the modules that it imports."""
    source, imported = path.read_bytes(), []
    is_installed = own_root.name.endswith("-packages")
    for module in _imports(source.decode(), name if path.stem == "__init__" else name.rpartition(".")[0]):
        package = module.partition(".")[0]
        if package in _PACKAGES or package == own_package or not is_installed:
            root = _ROOT if package in _PACKAGES else own_root
            imported += [(module, file) for file in _files_of(root, module)]
    return xxh3_128_hexdigest(source), imported


def _imports(source: str, package: str) -> Iterator[str]:
    """Every name that may be a module. Parsing each file would take as long as loading the kernels."""
    for origin, names in _IMPORT.findall(f"\n{source}"):
        with suppress(ImportError):  # the line is no code
            origin = resolve_name(origin, package)
            yield origin
            yield from (f"{origin}.{name}".lstrip(".") for name in re.findall(r"[\w.]+", names))


@cache
def _files_of(root: Path, module: str) -> list[Path]:
    stem = f"{root}/{module.replace('.', '/')}"
    return [Path(file) for file in (f"{stem}.py", f"{stem}/__init__.py") if os.access(file, os.F_OK)]


class _CompileNotice(event.Listener):
    """Tells the user why the first run is slow."""

    is_given = False

    def on_start(self, started: Any) -> None:
        if self.is_given or not isinstance(started.data["dispatcher"]._cache, KernelCache):
            return
        self.is_given = True
        with suppress(OSError):
            _FOLDER.mkdir(parents=True, exist_ok=True)
        unkept = f"every time, as {_FOLDER} cannot be written. Set XDG_CACHE_HOME to a folder that can"
        often = "the first time only" if os.access(_FOLDER, os.W_OK) else unkept
        print(f"Compiling the code that this step needs. It takes a few seconds, {often}.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
