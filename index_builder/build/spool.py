"""Keeps a build's bulky intermediate results on disk, in a file that has no name and ends with the build."""

import os
import pickle
import threading
from collections.abc import Iterator
from typing import BinaryIO, Generic, TypeVar

Item = TypeVar("Item")
_SEEKING = threading.Lock()


class Spool(Generic[Item]):
    """A list that can be appended to and gone through. Several may share a file, and threads may share them."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self._offsets: list[int] = []

    def append(self, item: Item) -> None:
        with _SEEKING:
            self._offsets.append(self.file.seek(0, os.SEEK_END))
            pickle.dump(item, self.file, protocol=5)

    def __iter__(self) -> Iterator[Item]:
        for offset in self._offsets:
            with _SEEKING:
                self.file.seek(offset)
                item = pickle.load(self.file)
            yield item
