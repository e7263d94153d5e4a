"""Builds a crawl's index. A fork loads the kernels while the crawl runs, so the crawl's process need not."""

import pickle
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from socket import socket
from typing import TYPE_CHECKING, BinaryIO, cast

import msgspec

from index_builder.collection.journal import RECORDS, aliases
from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from scrapy_project.workers.forks import FORKS
from scrapy_project.workers.frames import frame, read_frame, write_frame
from scrapy_project.workers.lifeline import end_when_closed

if TYPE_CHECKING:
    from index_builder.build import TaskMap

# A larger build is done in the crawl's own process, where it can use the memory that the pools have freed.
_MOST_PAGES_APART = 100_000


class Built(msgspec.Struct):
    """What a crawl's index was built under and holds, so that a refresh that changes nothing can keep it."""

    rules: str
    pages: int
    copies: int
    keywords: int
    images: int
    index_bytes: int


class Builder:
    def __init__(self, cleanup: ExitStack) -> None:
        self.map_tasks: TaskMap | None = None  # a cluster's
        self._cleanup = cleanup
        self._fork: tuple[socket, BinaryIO] | None = None

    def prepare(self) -> None:
        """There will be something to build."""
        if self._fork or self.map_tasks or "index_builder.build" in sys.modules:
            return
        connection = self._cleanup.enter_context(FORKS.fork())
        answers = self._cleanup.enter_context(connection.makefile("rb"))
        self._fork = connection, answers
        with suppress(ConnectionError):
            connection.sendall(frame(pickle.dumps(_serve)))

    def build(self, draft: Path, target: Path, blacklists: Blacklists, pages: int) -> Built:
        """Index the records in `draft`, and write to `target`."""
        if not self._fork:
            return _build(draft, target, blacklists, self.map_tasks)
        if pages > _MOST_PAGES_APART:
            FORKS.stop()
            return _build(draft, target, blacklists)
        (connection, answers), answer = self._fork, b""
        with suppress(ConnectionError):
            self._cleanup.callback(FORKS.end, int.from_bytes(read_frame(answers)))
            connection.sendall(frame(pickle.dumps((draft.absolute(), target.absolute(), blacklists))))
            answer = read_frame(answers)
        if not answer:
            raise OrbwebError(
                "The process that builds the index was ended, perhaps for lack of memory. "
                "Run the same command to go on."
            )
        if isinstance(result := pickle.loads(answer), Exception):
            raise result
        return cast(Built, result)


def _serve(tasks: BinaryIO, results: BinaryIO) -> None:
    from index_builder.build import warm_up

    with suppress(Exception):  # whatever is wrong, the build itself will meet it and report it
        warm_up()
    if task := read_frame(tasks):
        end_when_closed(tasks.fileno())  # the server may have been killed, and could then not end this
        result: Built | Exception
        try:
            result = _build(*pickle.loads(task))
        except (OrbwebError, OSError) as error:
            result = error
        write_frame(results, pickle.dumps(result))


def _build(draft: Path, target: Path, blacklists: Blacklists, map_tasks: "TaskMap | None" = None) -> Built:
    from index_builder.build import build_index

    summary = build_index([draft / RECORDS], target, blacklists, aliases(draft), map_tasks)
    return Built(
        blacklists.version,
        summary.pages,
        summary.copies,
        summary.keywords,
        summary.images,
        summary.index_bytes,
    )
