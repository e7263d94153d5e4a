"""The vectors made so far for a draft or a generation: an append-only file that may be cut off at any byte."""

from pathlib import Path

import numpy as np
import xxhash

from index_builder.arrays import Array
from index_builder.collection.generations import PARTIAL
from index_builder.meaning.model import Model


def key_of(text: str) -> int:
    """What a passage's vector is found by."""
    return xxhash.xxh3_64_intdigest(text.encode())


class VectorLog:
    def __init__(self, folder: Path, model: Model) -> None:
        self.path = folder / f"vectors-{model.fingerprint}{PARTIAL}"
        self._entry = np.dtype([("checksum", "<u8"), ("key", "<u8"), ("vector", "i1", model.dimensions)])

    def append(self, keys: Array | list[int], vectors: Array) -> None:
        entries = np.zeros(len(keys), self._entry)
        entries["key"], entries["vector"] = keys, vectors
        entries["checksum"] = _checksums(entries)
        with self.path.open("ab") as file:
            file.truncate(file.tell() - file.tell() % self._entry.itemsize)
            file.write(entries.tobytes())

    def read(self) -> tuple[Array, Array]:
        """The keys, and the vectors as a memory map. A damaged entry has the key 0."""
        try:
            count = self.path.stat().st_size // self._entry.itemsize
            entries: Array = np.asarray(np.memmap(self.path, self._entry, "r", shape=count))
        except (FileNotFoundError, ValueError):  # an empty file cannot be mapped
            entries = np.zeros(0, self._entry)
        return entries["key"] * (entries["checksum"] == _checksums(entries)), entries["vector"]


def _checksums(entries: Array) -> Array:
    rows = entries.view(np.uint8).reshape(-1, entries.itemsize)[:, 8:]
    return np.fromiter((xxhash.xxh3_64_intdigest(row.data) for row in rows), np.uint64, len(rows))
