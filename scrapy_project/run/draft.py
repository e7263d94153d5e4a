"""The generation that a crawl is writing. It can be cut off at any byte, and taken up again."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from index_builder.collection import Collection
from index_builder.collection.journal import JOURNAL, RECORDS, Visit, checksum, encode_visit, whole_turns
from scrapy_project.items import placed_records
from scrapy_project.run.planning import Saved, write_saved

Turns = Iterator[tuple[Visit, bytes]]


def write_turns(turns: Turns, journal: BinaryIO, records: BinaryIO, first_position: int = 1) -> None:
    for position, (visit, record) in enumerate(turns, first_position):
        if record and visit.position != position:
            is_intact = visit.checksum == checksum(record)
            record = placed_records(record, visit.depth, position)
            visit.checksum = checksum(record) if is_intact else visit.checksum
        visit.position = position
        journal.write(encode_visit(visit))
        records.write(record)


class Draft:
    def __init__(
        self, collection: Collection, options: Saved, cleanup: ExitStack, is_temporary: bool
    ) -> None:
        """A temporary one leaves the collection's own draft alone, and cannot be resumed."""
        self._collection = collection
        self._options = options
        self._cleanup = cleanup
        self._workspace = cleanup.enter_context(collection.workspace()) if is_temporary else None
        self._files: dict[str, BinaryIO] = {}
        self._early: list[Visit] = []

    @property
    def folder(self) -> Path:
        return self._workspace or self._collection.draft()

    @cached_property
    def records(self) -> Path:
        return self.folder / RECORDS

    def turns(self) -> Turns:
        if not self._files:
            return ((visit, b"") for visit in self._early)
        return ((visit, record) for visit, _, record in whole_turns(self.folder))

    def resume(self) -> Turns:
        """The turns that were written whole, with their records. What follows them is cut off."""
        sizes = dict.fromkeys((JOURNAL, RECORDS), 0)
        for visit, line, record in whole_turns(self.folder):
            yield visit, record
            sizes[JOURNAL] += len(line)
            sizes[RECORDS] += len(record)
        self._open(sizes)

    def write(self, visit: Visit, record: bytes) -> None:
        if not self._files:
            # Another crawl's draft stays until this one has a page, so that a mistyped seed costs nothing.
            if not record:
                self._early.append(visit)
                return
            self._clear()
            self._open(dict.fromkeys((JOURNAL, RECORDS), 0))
            self._append(JOURNAL, b"".join(map(encode_visit, self._early)))
        self._append(RECORDS, record)
        self._append(JOURNAL, encode_visit(visit))

    def discard(self) -> None:
        if self._files:
            self._clear()

    def _clear(self) -> None:
        if not self._workspace:
            self._collection.discard_draft()

    def _open(self, sizes: dict[str, int]) -> None:
        write_saved(self.folder, self._options)
        for name, size in sizes.items():
            self._files[name] = self._cleanup.enter_context((self.folder / name).open("ab", buffering=0))
            self._files[name].truncate(size)

    def _append(self, name: str, data: bytes) -> None:
        while data:  # a write stops short just before the disk is full
            data = data[self._files[name].write(data) :]
