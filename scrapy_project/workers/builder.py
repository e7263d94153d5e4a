"""Builds a crawl's index. A fork does it, and takes in the records while the crawl is still writing them."""

import shutil
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, cast

import msgspec

from index_builder.collection import durable
from index_builder.collection.journal import RECORDS, aliases
from index_builder.collection.manifest import INDEX, read_manifest, sum_file
from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from scrapy_project.workers.building import MOST_PAGES, BuildTask, Built, build, serve
from scrapy_project.workers.forks import FORKS

if TYPE_CHECKING:
    from index_builder.build import TaskMap

_BUILT = "built.json"


class Builder:
    def __init__(self, cleanup: ExitStack) -> None:
        self.map_tasks: TaskMap | None = None  # a cluster's
        self._cleanup = cleanup
        self._fork: Connection | None = None

    def prepare(self, records: Path | None, blacklists: Callable[[], Blacklists]) -> None:
        """There will be something to build. `records` is the draft's file, if it is likely to be built as it is."""
        if not (self._fork or self.map_tasks or "index_builder.build" in sys.modules):
            self._fork = self._cleanup.enter_context(Connection(FORKS.fork().detach()))
            with suppress(ConnectionError):
                self._fork.send(partial(serve, records, blacklists()))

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
        task = BuildTask([path.absolute() for path in files], target.absolute(), blacklists, redirects)
        built = reusable and _copy_index(reusable, target, blacklists, redirects)
        if not built and self._fork and pages <= MOST_PAGES:
            built = self._build_in_fork(self._fork, task)
        elif not built:
            FORKS.stop() if self._fork else None
            built = build(task, self.map_tasks)
        (target / _BUILT).write_bytes(msgspec.json.encode(built))
        return built

    def _build_in_fork(self, fork: Connection, task: BuildTask) -> Built:
        try:
            self._cleanup.callback(FORKS.end, int.from_bytes(fork.recv_bytes()))
            fork.send(task)
            # While this process is idle, so that publishing need not wait for the disk.
            for path in task.files:
                durable.sync(path)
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
