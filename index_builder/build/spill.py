"""Keeps a build's bulky intermediate results on disk, in a file that has no name and ends with the build."""

import os
import pickle
from collections.abc import Iterator
from typing import BinaryIO, Generic, TypeVar

Item = TypeVar("Item")


class SpillList(Generic[Item]):
    """An append-only list on disk. Several may share a file."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self._offsets: list[int] = []

    def append(self, item: Item) -> None:
        self._offsets.append(self.file.seek(0, os.SEEK_END))
        pickle.dump(item, self.file, protocol=5)

    def __iter__(self) -> Iterator[Item]:
        for offset in self._offsets:
            self.file.seek(offset)
            yield pickle.load(self.file)
