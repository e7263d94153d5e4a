"""Builds a crawl's index. A fork loads the kernels while the crawl runs, so the crawl's process need not."""

import pickle
import shutil
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, cast

import msgspec

from index_builder.collection.journal import RECORDS, aliases
from index_builder.collection.manifest import INDEX, read_manifest, sum_file
from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from scrapy_project.workers.forks import FORKS
from scrapy_project.workers.parent_watch import end_when_closed

if TYPE_CHECKING:
    from index_builder.build import TaskMap

# A larger build is done in the crawl's own process, where it can use the memory that the pools have freed.
_MOST_PAGES_APART = 100_000
_BUILT = "built.json"


class Built(msgspec.Struct):
    """What a crawl's index was built under and holds, so that a refresh that changes nothing can keep it."""

    rules: str
    pages: int
    copies: int
    keywords: int
    images: int
    index_bytes: int
    blocked: int = 0


class Builder:
    def __init__(self, cleanup: ExitStack) -> None:
        self.map_tasks: TaskMap | None = None  # a cluster's
        self._cleanup = cleanup
        self._fork: Connection | None = None

    def prepare(self) -> None:
        """There will be something to build."""
        if not (self._fork or self.map_tasks or "index_builder.build" in sys.modules):
            self._fork = self._cleanup.enter_context(Connection(FORKS.fork().detach()))
            with suppress(ConnectionError):
                self._fork.send(_serve)

    def build(
        self,
        files: list[Path],
        target: Path,
        blacklists: Blacklists,
        redirects: Mapping[str, str],
        pages: int,
        reusable: Path | None,
    ) -> Built:
        """As `build_index`. The index of the `reusable` generation is copied if it would come out the same."""
        task = [path.absolute() for path in files], target.absolute(), blacklists, redirects
        built = reusable and _copy_index(reusable, target, blacklists, redirects)
        if not built and self._fork and pages <= _MOST_PAGES_APART:
            built = self._build_in_fork(self._fork, task)
        elif not built:
            FORKS.stop() if self._fork else None
            built = _build(*task, self.map_tasks)
        (target / _BUILT).write_bytes(msgspec.json.encode(built))
        return built

    def _build_in_fork(self, fork: Connection, task: object) -> Built:
        try:
            self._cleanup.callback(FORKS.end, int.from_bytes(fork.recv_bytes()))
            fork.send(task)
            result = fork.recv()
        except (ConnectionError, EOFError):
            raise OrbwebError(
                "The process that builds the index was ended, perhaps for lack of memory. "
                "Run the same command to go on."
            ) from None
        if isinstance(result, Exception):
            raise result
        return cast(Built, result)


def _copy_index(
    source: Path, target: Path, blacklists: Blacklists, redirects: Mapping[str, str]
) -> Built | None:
    from index_builder.format import verify_index

    with suppress(OrbwebError, FileNotFoundError, ValueError):
        built = msgspec.json.decode((source / _BUILT).read_bytes(), type=Built)
        same_records = read_manifest(source).files.get(RECORDS) == sum_file(target / RECORDS)
        if same_records and built.rules == blacklists.version and aliases(source, lasting=True) == redirects:
            verify_index(source / INDEX)
            shutil.copytree(source / INDEX, target / INDEX, dirs_exist_ok=True)
            return built
    return None


def _serve(crawl: Connection) -> None:
    from index_builder.build import warm_up

    with suppress(Exception):  # whatever is wrong, the build itself will meet it and report it
        warm_up()
    task = crawl.recv_bytes()
    end_when_closed(crawl.fileno())  # the server may have been killed, and could then not end this
    result: Built | Exception
    try:
        result = _build(*pickle.loads(task))
    except (OrbwebError, OSError) as error:
        result = error
    crawl.send(result)


def _build(
    files: list[Path],
    target: Path,
    blacklists: Blacklists,
    redirects: Mapping[str, str],
    map_tasks: "TaskMap | None" = None,
) -> Built:
    from index_builder.build import build_index

    summary = build_index(files, target, blacklists, redirects, map_tasks)
    return Built(blacklists.version, *(getattr(summary, name) for name in Built.__struct_fields__[1:]))
