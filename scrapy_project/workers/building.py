"""The build as its own process runs it."""

import os
import pickle
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from index_builder.errors import OrbwebError
from index_builder.parent_watch import end_when_closed
from index_builder.rules import Blacklists

if TYPE_CHECKING:
    from index_builder.build import BuildSummary, IndexBuilder, TaskMap

# A larger build is done in the crawl's own process, where it can use the memory that the pools have freed.
MOST_PAGES = 100_000

_BATCH_BYTES = 2 << 20
_POLL_SECONDS = 0.03


class BuildTask(NamedTuple):
    files: list[Path]
    target: Path
    blacklists: Blacklists
    redirects: Mapping[str, str]


class Built(msgspec.Struct):
    """What a crawl's index was built under and holds, so that a refresh that changes nothing can keep it."""

    rules: str
    pages: int
    copies: int
    keywords: int
    images: int
    index_bytes: int
    blocked: int = 0


def build(task: BuildTask, map_tasks: "TaskMap | None" = None) -> Built:
    from index_builder.build import build_index

    return _built(task, build_index(*task, map_tasks))


def _built(task: BuildTask, summary: "BuildSummary") -> Built:
    return Built(task.blacklists.version, *(getattr(summary, name) for name in Built.__struct_fields__[1:]))


def serve(records: Path | None, blacklists: Blacklists, crawl: Connection) -> None:
    from index_builder.build import warm_up

    builder = None
    with suppress(Exception):  # whatever is wrong, the build itself will meet it and report it
        warm_up()
        builder = _follow(records, blacklists, crawl) if records else None
    message = crawl.recv_bytes()
    end_when_closed(crawl.fileno())  # the server may have been killed, and could then not end this
    task: BuildTask = pickle.loads(message)
    if task.files != [records] or task.blacklists.version != blacklists.version:
        builder = None
    result: Built | Exception
    try:
        result = _built(task, builder.write(task.redirects)) if builder else build(task)
    except (OrbwebError, OSError) as error:
        result = error
    crawl.send(result)


def _follow(records: Path, blacklists: Blacklists, crawl: Connection) -> "IndexBuilder | None":
    """Takes in the records as they are written, until the crawl sends its task. None if they are too many."""
    from index_builder.build import IndexBuilder
    from index_builder.build.segments.segment import RecordBatch

    builder = IndexBuilder(records.parent, blacklists, is_filtered=True, cleanup=ExitStack())
    count, is_over = 0, False
    with records.open("rb", buffering=1 << 20) as file:
        while count <= MOST_PAGES:
            is_due = is_over or os.fstat(file.fileno()).st_size - file.tell() >= _BATCH_BYTES
            lines = file.readlines(_BATCH_BYTES) if is_due else []
            if lines and not (is_over or lines[-1].endswith(b"\n")):  # the rest of it is being written
                file.seek(-len(lines.pop()), os.SEEK_CUR)
            if lines:
                builder.add(iter([RecordBatch(records, list(enumerate(lines, count + 1)))]))
                count += len(lines)
            elif is_over:
                return builder
            else:
                is_over = crawl.poll(_POLL_SECONDS)
    return None
