"""The generation that a crawl is writing. It can be cut off at any byte, and taken up again."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from index_builder.collection import Collection, durable
from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, Visit, encode_visit, whole_turns
from index_builder.collection.sources import OPTIONS


class Draft:
    def __init__(self, collection: Collection, options: bytes, cleanup: ExitStack) -> None:
        self._collection = collection
        self._options = options
        self._cleanup = cleanup
        self._files: dict[str, BinaryIO] = {}
        self._early: list[Visit] = []

    @property
    def folder(self) -> Path:
        return self._collection.draft()

    def resume(self) -> Iterator[tuple[Visit, bytes]]:
        """The turns that were written whole, with their records. What follows them is cut off."""
        sizes = dict.fromkeys((JOURNAL, RECORDS), 0)
        for visit, line, record in whole_turns(self.folder):
            yield visit, record
            sizes[JOURNAL] += len(line)
            sizes[RECORDS] += len(record)
        self._open(sizes)

    def write_visit(self, visit: Visit) -> None:
        if self._files:
            self._append(JOURNAL, encode_visit(visit))
            return
        # Another crawl's draft stays until this one has a page, so that a mistyped seed costs nothing.
        self._early.append(visit)
        if visit.outcome is Outcome.STORED:
            self._collection.discard_draft()
            self._open(dict.fromkeys((JOURNAL, RECORDS), 0))
            for early in self._early:
                self.write_visit(early)

    def write_record(self, record: bytes) -> None:
        self._append(RECORDS, record)

    def discard(self) -> None:
        if self._files:
            self._collection.discard_draft()

    def _open(self, sizes: dict[str, int]) -> None:
        durable.write(self.folder / OPTIONS, self._options)
        for name, size in sizes.items():
            self._files[name] = self._cleanup.enter_context((self.folder / name).open("ab", buffering=0))
            self._files[name].truncate(size)

    def _append(self, name: str, data: bytes) -> None:
        while data:  # a write stops short just before the disk is full
            data = data[self._files[name].write(data) :]
