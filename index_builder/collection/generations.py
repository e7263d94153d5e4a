"""The output folder: numbered generations, of which the link `current` publishes one."""

import fcntl
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from index_builder.collection import durable
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import (
    INDEX,
    MANIFEST,
    SIGNED_IN,
    Manifest,
    encode_checksummed,
    find_damage,
    read_manifest,
    sum_file,
    without_remedy,
)
from index_builder.config import output_option
from index_builder.errors import BusyError, DamagedIndexError, NoIndexError, OrbwebError, UsageError
from index_builder.wording import counted, file_size

EARLIER_KEPT = 2  # generations of the current collection that a rollback can go back to
MEANING = f"{INDEX}/meaning."  # starts the names of the vectors' files, which search can do without
PARTIAL = ".partial"  # ends the name of a file of unfinished work, which is in no manifest

_LINKS = ("current", RECORDS, INDEX)  # the symbolic links in the output folder

# A POSIX lock is not inherited by children, but does not exclude other threads of its process. This set does.
_held_locks: set[Path] = set()


class Published(NamedTuple):
    generation: Path
    replaced: Path | None  # the other collection that was current until now

    def notice(self, output: Path) -> str:
        """What to tell the user about the replaced collection, if there is one."""
        if not self.replaced:
            return ""
        where = output_option(output)
        return (
            f"This is {describe(self.generation)}. "
            f"It replaces the collection in {describe(self.replaced)}: "
            f"`orbweb rollback{where}` brings that back, and `orbweb prune{where}` deletes it."
        )


class Generations:
    def __init__(self, output: Path) -> None:
        self.output = output
        self._folder = output.absolute() / "generations"
        self._current = output.absolute() / "current"
        self._next = output.absolute() / ".next"  # the link that is about to become `current`

    def exists(self) -> bool:
        return os.path.lexists(self._current)

    def current(self) -> Path:
        """The published generation's folder."""
        if not self.exists():
            if self.output.is_dir() and not os.access(self.output, os.X_OK):
                raise OrbwebError(f"Cannot read {self.output}: Permission denied.")
            remedy = (
                "Its first crawl is unfinished. If that has stopped, `orbweb crawl` resumes it."
                if self.unfinished()
                else "Make one with `orbweb crawl URL`."
            )
            raise NoIndexError(f"There is no index in {self.output} yet. {remedy}")
        if not self._current.is_dir():
            raise DamagedIndexError(
                f"{self._current} leads to no generation. Run `orbweb rollback`, or crawl again."
            )
        return self._published()

    def find_current(self) -> Path | None:
        """None if nothing is published, or the link is broken."""
        return self._published() if self._current.is_dir() else None

    def current_since(self) -> float | None:
        """When the current generation became so, by publishing or by a rollback."""
        try:
            return self._current.lstat().st_mtime
        except OSError:
            return None

    def _published(self) -> Path:
        """Where `current` leads. After `cp -rL` it is a copy of a generation, and stands for that generation."""
        if not self._current.is_symlink():
            for generation in self.generations():
                with suppress(OSError):
                    if (generation / MANIFEST).read_bytes() == (self._current / MANIFEST).read_bytes():
                        return generation
        return self._current.resolve()

    def generations(self) -> list[Path]:
        """Oldest first."""
        folders = [path.resolve() for path in self._folder.glob("*") if path.name.isdecimal()]
        return sorted(folders, key=lambda path: int(path.name))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Makes this the one writer. Whatever changes the folder runs inside it."""
        path = self.output.resolve() / "lock"
        busy = f"Another Orbweb command is writing to {self.output}"
        if path in _held_locks:
            raise BusyError(f"{busy}. Wait for it to end.")
        if foreign := self._foreign_folder(path):
            raise OrbwebError(
                f"{self.output / foreign} is not Orbweb's, and a collection needs that name. "
                "Move it, or choose another --output."
            )
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            file = path.open("a+b", buffering=0)
        except OSError as error:
            raise OrbwebError(
                f"Cannot write to {self.output}: {error.strerror}. Choose another --output."
            ) from error
        with file:
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError) as error:
                process = path.read_text(errors="replace").strip() or "unknown"
                raise BusyError(f"{busy} (process {process}). Wait for it to end, or stop it.") from error
            with suppress(OSError):  # `prune` must work on a full disk
                file.truncate(0)
                file.write(b"%d\n" % os.getpid())
            _held_locks.add(path)
            try:
                self._recover()
                yield
            finally:
                _held_locks.remove(path)

    def _foreign_folder(self, lock: Path) -> str | None:
        """The user's own folder, if it has the name of one whose contents a writer deletes."""
        if not os.path.lexists(self._folder):
            return "draft" if (draft := self.unfinished()) and not (draft / RECORDS).exists() else None
        return "generations" if not (self.exists() or os.path.lexists(lock)) and self.generations() else None

    def draft(self) -> Path:
        """The folder of the crawl under way. It outlives a crash, until it is published or discarded."""
        draft = self._folder.with_name("draft")
        draft.mkdir(exist_ok=True)
        return draft

    def unfinished(self) -> Path | None:
        """The draft, if a crawl has left something in it."""
        draft = self._folder.with_name("draft")
        return draft if any(path.suffix != PARTIAL for path in draft.glob("*")) else None

    def discard_draft(self) -> None:
        self.delete(self.draft())

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """An empty folder to build a generation in, which leaves the draft alone."""
        folder = self._folder / f".building-{secrets.token_hex(4)}"
        folder.mkdir()
        try:
            yield folder
        except OSError as error:
            raise OrbwebError(
                f"Cannot build in {self.output}: {error.strerror}. The published index is still in place."
            ) from error
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def publish(self, draft: Path, *, pages: int, replaces: bool = False, private: bool = False) -> Published:
        """Make the draft current. With `replaces` it starts a new collection, and the old one is kept.

        `private` says that it holds pages that were crawled with credentials.
        """
        before = self.find_current()
        number = max((int(path.name) for path in self.generations()), default=0) + 1
        series = number if replaces or not before else _series_of(before) or number
        previous = int(before.name) if before and before.name.isdecimal() else None
        generation = self._folder.resolve() / str(number)
        try:
            (draft / MANIFEST).unlink(missing_ok=True)
            for path in draft.glob(f"{MEANING}*"):  # unchecked copies, which came with a reused word index
                path.unlink()
            if private:
                (draft / SIGNED_IN).touch()
            paths = sorted(path for path in draft.rglob("*") if path.suffix != PARTIAL)
            for path in paths:
                durable.sync(path)
            files = {path.relative_to(draft).as_posix(): sum_file(path) for path in paths if path.is_file()}
            manifest = Manifest(
                published=time.time(),
                series=series,
                previous=previous,
                pages=pages,
                files=files,
                private=private,
            )
            durable.write(draft / MANIFEST, encode_checksummed(manifest))
            self._link_next(generation)
            durable.rename(draft, generation)
            self._switch()
        except OSError as error:
            raise OrbwebError(
                f"Cannot publish in {self.output}: {error.strerror}. The index is unchanged."
            ) from error
        earlier = [path for path in self.others() if _series_of(path) == series]
        for path in sorted(earlier, key=lambda path: path == before)[:-EARLIER_KEPT]:
            self.delete(path)
        return Published(generation, before if replaces else None)

    def roll_back(self, number: int | None = None) -> Path:
        """Make this generation current; by default, the one that was current before."""
        kept = {int(path.name): path for path in self.generations()}
        if number is None and (number := self._earlier(kept)) is None:
            raise OrbwebError(f"There is no earlier generation in {self.output} to go back to.")
        if number not in kept:
            raise UsageError(
                f"There is no generation {number}. `orbweb status` lists the ones that are kept."
            )
        if damage := [fault for fault in find_damage(kept[number]) if MEANING not in fault]:
            fault = without_remedy(damage[0])
            raise OrbwebError(
                f"{fault}, so nothing was changed. Name another generation: `orbweb rollback N`."
            )
        self._link_next(kept[number])
        self._switch()
        return kept[number]

    def _earlier(self, kept: dict[int, Path]) -> int | None:
        with suppress(DamagedIndexError):
            if (previous := read_manifest(self._current).previous) in kept:
                return previous
        name = self._published().name
        return max((number for number in kept if not name.isdecimal() or number < int(name)), default=None)

    def others(self) -> list[Path]:
        current = self._published()
        return [path for path in self.generations() if path != current]

    def replaced(self) -> list[Path]:
        """The generations of other collections than the current one."""
        series = _series_of(self._published())
        return [path for path in self.others() if _series_of(path) not in (series, None)]

    def displaced(self) -> dict[Path, list[Path]]:
        """The files and folders that were renamed to make way for links, each with its files that are Orbweb's.

        Those are the copies that `cp -rL` made. A file counts only if the copied manifest has its checksum.
        """
        paths = sorted(
            path
            for name in _LINKS
            for path in self.output.glob(f"{name}.[0-9]*.kept")
            if not path.is_symlink()
        )
        known = set()
        for path in paths:
            with suppress(OrbwebError):
                known |= {*read_manifest(path).files.items(), (MANIFEST, sum_file(path / MANIFEST))}

        def is_copy(file: Path, top: Path) -> bool:
            link = top.name.rsplit(".", 2)[0]
            name = Path("" if link == "current" else link, file.relative_to(top)).as_posix()
            return file.is_file() and not file.is_symlink() and (name, sum_file(file)) in known

        return {top: [file for file in (top, *top.rglob("*")) if is_copy(file, top)] for top in paths}

    def delete_copies(self, displaced: dict[Path, list[Path]]) -> None:
        """Deletes what `displaced` gave. Manifests go last, so that the rest is still known after a crash."""
        files = [file for copies in displaced.values() for file in copies]
        for file in sorted(files, key=lambda file: file.name == MANIFEST):
            file.unlink()
            for folder in takewhile(self.output.__ne__, file.parents):
                with suppress(OSError):  # it is not empty
                    folder.rmdir()

    def delete(self, folder: Path) -> None:
        # The rename comes first, so that a crash leaves no half-deleted generation.
        trash = self._folder / ".deleting"
        folder.rename(trash)
        shutil.rmtree(trash)

    def _link_next(self, generation: Path) -> None:
        self._next.unlink(missing_ok=True)
        self._next.symlink_to(Path("generations", generation.name))
        durable.sync(self._next.parent)

    def _switch(self) -> None:
        for path in map(self._current.with_name, _LINKS):
            if path.exists() and not path.is_symlink():  # the user's own, or a copy that followed the links
                path.rename(path.with_name(f"{path.name}.{time.time_ns()}.kept"))
            if path != self._current and not path.is_symlink():
                path.symlink_to(Path("current", path.name))
        durable.rename(self._next, self._current)

    def _recover(self) -> None:
        """Finish or clear what a killed writer left, and refuse a collection from a newer Orbweb."""
        if self._next.is_dir():
            self._switch()
        for folder in (*self._folder.glob(".building*"), self._folder / ".deleting"):
            shutil.rmtree(folder, ignore_errors=True)
        self._next.unlink(missing_ok=True)
        with suppress(DamagedIndexError):
            read_manifest(self._current)


def add_to_manifest(generation: Path, names: list[str]) -> None:
    """Publishes more files in a generation. A server that has it open sees its manifest change."""
    manifest = read_manifest(generation)
    for name in names:
        durable.sync(generation / name)
        manifest.files[name] = sum_file(generation / name)
    durable.sync(generation / INDEX)
    durable.write(generation / MANIFEST, encode_checksummed(manifest))


def _series_of(generation: Path) -> int | None:
    try:
        return read_manifest(generation).series
    except OrbwebError:
        return None


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def describe(generation: Path) -> str:
    """Such as `generation 3 (1,169 pages, 12.0 MB)`."""
    try:
        pages = counted(read_manifest(generation).pages, "page")
    except OrbwebError:
        pages = "unreadable"
    return f"generation {generation.name} ({pages}, {file_size(size_of(generation))})"
