"""Checks, restores and deletes a collection's generations."""

from contextlib import suppress
from pathlib import Path

import msgspec

from index_builder.collection import Collection
from index_builder.collection.generations import describe
from index_builder.collection.manifest import INDEX, find_damage, read_manifest, without_remedy
from index_builder.collection.ocr_cache import unneeded_scans
from index_builder.errors import OrbwebError, OutdatedIndexError
from index_builder.wording import counted


class Verified(msgspec.Struct):
    generation: str  # a description
    is_current: bool
    damage: list[str]  # a message for each file


class RolledBack(msgspec.Struct):
    generation: str  # a description of the one that is now current
    undo: str | None  # the number of the one that was, if it can be restored


class Kept(msgspec.Struct):
    number: int
    pages: int
    published: float  # seconds since the epoch


class Pruned(msgspec.Struct):
    deleted: list[str]  # a description of each thing
    left: list[str]  # the paths that were moved aside for Orbweb's links, and hold the user's own files


def verify(collection: Collection) -> list[Verified]:
    """Checks every file against its checksum, in the current generation and then in the others."""
    current = collection.current()
    checks = [Verified(describe(current), True, find_damage(current) or _check_format(current))]
    for other in reversed(collection.others()):
        damage = [f"{without_remedy(fault)}. `orbweb prune` deletes it." for fault in find_damage(other)]
        checks.append(Verified(describe(other), False, damage))
    return checks


def other_generations(collection: Collection) -> list[Kept]:
    """Those that a rollback can go to, newest first."""
    kept = []
    for generation in reversed(collection.others()):
        with suppress(OrbwebError):
            manifest = read_manifest(generation)
            kept.append(Kept(int(generation.name), manifest.pages, manifest.published))
    return kept


def rollback(collection: Collection, number: int | None = None) -> RolledBack:
    """Makes that generation current; by default, the one that was current before."""
    if not collection.generations():
        collection.current()  # raises, before the lock would create the folder
    with collection.lock():
        before = set(collection.generations()) - set(collection.others())
        now = collection.roll_back(number)
    return RolledBack(describe(now), next((path.name for path in before - {now}), None))


def prune(collection: Collection, *, unfinished: bool = False, dry_run: bool = False) -> Pruned:
    """Deletes every generation but the current one, the text of scans that only those need, and with
    `unfinished`, an unfinished crawl."""
    if not collection.unfinished():
        collection.current()  # raises, before the lock would create the folder
    with collection.lock():
        folders = {generation: describe(generation) for generation in collection.others()}
        displaced = collection.displaced()
        copies = [f"Orbweb's copies in {path}" for path, files in displaced.items() if files]
        if (folders or copies) and (damage := find_damage(collection.current())):
            raise OrbwebError(f"{damage[0]} Nothing was deleted, since an earlier generation may be needed.")
        if unfinished and (draft := collection.unfinished()):
            folders[draft] = "the unfinished crawl"
        crawls = [*collection.generations(), *filter(None, [collection.unfinished()])]
        scans = unneeded_scans(collection, [crawl for crawl in crawls if crawl not in folders])
        left = [
            str(top)
            for top, files in displaced.items()
            if any(not (path.is_dir() or path in files) for path in (top, *top.rglob("*")))
        ]
        if not dry_run:
            for folder in folders:
                collection.delete(folder)
            collection.delete_copies(displaced)
            for path in scans:
                path.unlink()
    texts = [f"the text of {counted(len(scans), 'scanned file')}"] if scans else []
    return Pruned([*folders.values(), *copies, *texts], left)


def _check_format(generation: Path) -> list[str]:
    from index_builder.format import verify_index

    try:
        verify_index(generation / INDEX)
    except OutdatedIndexError:  # that is no damage: it is rebuilt when it is opened
        return []
    except OrbwebError as error:
        return [str(error)]
    return []
