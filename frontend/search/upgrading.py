"""Opens an index of an older format, by building a new one from its records in the user's cache.

The collection is only read. So it may be read-only or locked, and keeps every generation that a rollback needs.
"""

import fcntl
import logging
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
from xxhash import xxh3_64_hexdigest

from index_builder.collection.journal import RECORDS, aliases
from index_builder.collection.manifest import INDEX, checked, read_manifest, sum_file
from index_builder.errors import DamagedIndexError, OrbwebError, OutdatedIndexError
from index_builder.format.index import Index
from index_builder.rules import Blacklists

log = logging.getLogger(__name__)


def open_index(generation: Path) -> Index:
    collection = generation.parent.parent if generation.parent.name == "generations" else generation.parent
    cache = platformdirs.user_cache_path("orbweb") / "upgraded" / xxh3_64_hexdigest(bytes(collection))
    try:
        index = Index(generation / INDEX)
    except OutdatedIndexError:
        index = _upgraded(generation, cache)
        with suppress(DamagedIndexError):  # its pages are as old as the generation
            index.summary.built_at = read_manifest(generation).published
        return index
    shutil.rmtree(cache, ignore_errors=True)  # it may hold pages that have since been purged
    return index


def _upgraded(generation: Path, cache: Path) -> Index:
    name = sum_file(checked(generation, RECORDS, may_grow=True)).xxh3
    with suppress(OSError):  # without a cache, each process builds its own
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (cache / "lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # a server's workers wait for the first
            with suppress(DamagedIndexError, OutdatedIndexError):
                return Index(cache / name / INDEX)
            for stale in filter(Path.is_dir, cache.iterdir()):
                shutil.rmtree(stale)
            (cache / name).mkdir()
            return _build(generation, cache / name)
    try:
        with TemporaryDirectory() as folder:
            return _build(generation, Path(folder))
    except OSError as error:
        raise OrbwebError(
            f"The index in {generation} has an older format, and cannot be rebuilt in {cache}: "
            f"{error.strerror}. Run `orbweb index`."
        ) from error


def _build(generation: Path, folder: Path) -> Index:
    from index_builder.build import build_index

    log.warning(
        "The index has an older format. Rebuilding it from its records, in a cache. "
        "`orbweb index` upgrades the collection itself."
    )
    (folder / RECORDS).symlink_to(generation / RECORDS)
    build_index([folder / RECORDS], folder, Blacklists([]), aliases(generation))  # the lists apply to queries
    return Index(folder / INDEX)
