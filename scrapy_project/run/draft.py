"""The generation that a crawl is writing. It can be cut off at any byte, and taken up again."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import msgspec

from index_builder.collection import Collection, durable
from index_builder.collection.journal import JOURNAL, RECORDS, Visit, checksum, encode_visit, whole_turns
from index_builder.collection.manifest import OPTIONS
from scrapy_project.items import placed_records
from scrapy_project.run.planning import Saved

Turns = Iterator[tuple[Visit, bytes]]


class Draft:
    def __init__(self, collection: Collection, options: Saved, cleanup: ExitStack) -> None:
        self._collection = collection
        self._options = options
        self._cleanup = cleanup
        self._files: dict[str, BinaryIO] = {}
        self._early: list[Visit] = []

    @property
    def folder(self) -> Path:
        return self._collection.draft()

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
            self._collection.discard_draft()
            self._open(dict.fromkeys((JOURNAL, RECORDS), 0))
            self._append(JOURNAL, b"".join(map(encode_visit, self._early)))
        self._append(RECORDS, record)
        self._append(JOURNAL, encode_visit(visit))

    def write_options(self, folder: Path) -> None:
        durable.write(folder / OPTIONS, msgspec.json.encode(self._options))

    def copy_to(self, folder: Path, edit: Callable[[Turns], Turns]) -> Path:
        """Write the edited turns' journal into the folder. Gives a file with their records."""
        path = self.folder / "merged.jsonl"
        turns = edit((visit, record) for visit, _, record in whole_turns(self.folder))
        self._cleanup.callback(path.unlink, missing_ok=True)
        with (folder / JOURNAL).open("wb") as journal, path.open("wb") as records:
            for position, (visit, record) in enumerate(turns, 1):
                if record and visit.position != position:
                    is_intact = visit.checksum == checksum(record)
                    record = placed_records(record, visit.depth, position)
                    visit.checksum = checksum(record) if is_intact else visit.checksum
                visit.position = position
                journal.write(encode_visit(visit))
                records.write(record)
        return path

    def discard(self) -> None:
        if self._files:
            self._collection.discard_draft()

    def _open(self, sizes: dict[str, int]) -> None:
        (self.folder / "merged.jsonl").unlink(missing_ok=True)
        self.write_options(self.folder)
        for name, size in sizes.items():
            self._files[name] = self._cleanup.enter_context((self.folder / name).open("ab", buffering=0))
            self._files[name].truncate(size)

    def _append(self, name: str, data: bytes) -> None:
        while data:  # a write stops short just before the disk is full
            data = data[self._files[name].write(data) :]
