"""Keeps compiled kernels on disk, in place of Numba's own cache.

Numba's watches only a kernel's own file, though it copies in code and constants from others. It also trusts
what it reads, and imports all of Numba before it loads anything, which takes 0.1 s and 15 MB.
"""

import fcntl
import os
import pickle
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event
from time import time
from typing import Any
from uuid import uuid4

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, config, serialize
from xxhash import xxh3_128_digest, xxh3_128_hexdigest

from index_builder.jit.precompilation import start_precompiling
from index_builder.jit.sources import PACKAGES, sources_digest

_FOLDER = platformdirs.user_cache_path("orbweb") / "kernels"
_LAST_MISS = _FOLDER.with_name("last-compile")
_NOTICE_SECONDS = 20
_UNUSED_SECONDS = 7 * 86400
_CHECKSUM_BYTES = 16

_has_missed = Event()


class KernelCache(caching.NullCache):
    """A file for each kernel and signature: a checksum, and then the machine code."""

    def __init__(self, function: Any) -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        # The sources are read at import: by the first call, an upgrade may have replaced them.
        sources = sources_digest(function.__module__, function.__code__.co_filename)
        versions = sys.version, numba.__version__, np.__version__, vars(config)["BOUNDSCHECK"]
        self._key = sources, function.__code__.co_firstlineno, versions
        self._is_cacheable = bool(sources) and not function.__closure__
        self._unlock = ExitStack()

    def load_overload(self, signature: Any, context: Any) -> Any:
        """After a miss it holds a lock until the kernel is saved, so no two processes compile the same one."""
        path = self._path(signature, context)
        if result := _load(path, context):
            return result
        _on_miss()
        if self._name.startswith(PACKAGES):
            start_precompiling()
        self._unlock.close()
        with suppress(OSError):
            lock = path.with_name(f"{path.name}.lock")
            fcntl.lockf(self._unlock.enter_context(lock.open("ab")), fcntl.LOCK_EX)
            self._unlock.callback(lock.unlink, missing_ok=True)
        if result := _load(path, context):
            self._unlock.close()
        return result

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError), self._unlock:  # the disk is full, or the folder read-only
            if self._is_cacheable and not result.library.has_dynamic_globals:
                code, partial = serialize.dumps(result._reduce()), _FOLDER / f"{uuid4().hex}.tmp"
                self._unlock.callback(partial.unlink, missing_ok=True)
                partial.write_bytes(xxh3_128_digest(code) + code)
                partial.replace(self._path(signature, result.target_context))

    def _path(self, signature: Any, context: Any) -> Path:
        key = repr((self._key, signature, context.codegen().magic_tuple()))
        return _FOLDER / f"{self._name}-{xxh3_128_hexdigest(key.encode())}"


def _load(path: Path, context: Any) -> Any:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    if checksum != xxh3_128_digest(code):
        return None
    with suppress(OSError):
        path.touch()  # it is still in use
    return compiler.CompileResult._rebuild(context, *pickle.loads(code))


def _on_miss() -> None:
    if not _has_missed.is_set():
        _has_missed.set()
        with suppress(OSError):
            _FOLDER.mkdir(parents=True, exist_ok=True)
            _delete_unused()
        if not _is_recent(_LAST_MISS, _NOTICE_SECONDS):  # or another process of this command has said it
            unkept = f"every time, as {_FOLDER} cannot be written. Set XDG_CACHE_HOME to a folder that can"
            often = "the first time only" if os.access(_FOLDER, os.W_OK) else unkept
            print(
                f"Compiling the code that this step needs. It takes some seconds, {often}.", file=sys.stderr
            )
    with suppress(OSError):
        _LAST_MISS.touch()


def _delete_unused() -> None:
    """Orbweb 0.1 kept its kernels in folders. Files stay a while, since another installation may use them."""
    for path in _FOLDER.iterdir():
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif not _is_recent(path, _UNUSED_SECONDS):
            path.unlink(missing_ok=True)


def _is_recent(path: Path, seconds: float) -> bool:
    try:
        return time() - path.stat().st_mtime < seconds
    except OSError:
        return False
