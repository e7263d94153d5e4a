"""The index file: named arrays and values behind a magic number, a format version and a checksum.

    magic (8) | version (8) | sections, each aligned to 64 | table (MessagePack) | table's offset (8) | XXH3 (8)

A *mapped* section is read in place. A *packed* one is compressed, and unpacked when it is first used.
"""

import mmap
import os
import struct
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
import xxhash
import zstandard
from numpy.typing import NDArray

from index_builder.errors import DamagedIndexError, OrbwebError, OutdatedIndexError

FILE_NAME = "index.orb"
FORMAT_VERSION = 4
# The largest packed array of bytes, and of wider numbers. Each server process unpacks a copy of its own.
_MOST_PACKED = 12 << 20, 3 << 20
_MAGIC = b"ORBWEBIX"
_HEADER = struct.Struct("<8sQ")
_NUMBER = struct.Struct("<Q")


class _Section(msgspec.Struct, array_like=True):
    offset: int
    size: int
    dtype: str = ""
    is_packed: bool = False
    has_deltas: bool = False


class _Table(msgspec.Struct):
    sections: dict[str, _Section] = {}
    values: dict[str, Any] = {}


class ContainerWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._checksum = xxhash.xxh3_64()
        self._table = _Table()
        self.values = self._table.values
        self._write(_HEADER.pack(_MAGIC, FORMAT_VERSION))

    def map(self, name: str, pieces: Iterable[bytes | NDArray[Any]]) -> None:
        self._write(bytes(-self._file.tell() % 64))
        offset = self._file.tell()
        for piece in pieces:
            self._write(piece if isinstance(piece, bytes) else piece.reshape(-1).view(np.uint8).data)
            del piece  # frees it before the next piece is made
        self._table.sections[name] = _Section(offset, self._file.tell() - offset)

    def pack(self, name: str, array: NDArray[Any], *, deltas: bool = False) -> None:
        """`deltas` asks for delta coding, which suits signed numbers that are mostly near the one before."""
        if is_packed := is_small(array):
            self.map(name, [_compressed(_zigzag_deltas(array) if deltas else array)])
        else:
            self.map(name, [np.ascontiguousarray(array)])
        section = self._table.sections[name]
        section.dtype, section.is_packed, section.has_deltas = array.dtype.str, is_packed, deltas

    def pack_bytes(self, name: str, pieces: Iterable[NDArray[np.uint8]], size: int) -> None:
        """Like `pack`, for about `size` bytes that may be too many to hold at once."""
        if size <= _MOST_PACKED[0]:
            self.pack(name, np.concatenate([*pieces]))
        else:
            self.map(name, pieces)

    def finish(self) -> None:
        self._write(msgspec.msgpack.encode(self._table) + _NUMBER.pack(self._file.tell()))
        self._file.write(_NUMBER.pack(self._checksum.intdigest()))

    def _write(self, data: bytes | memoryview) -> None:
        self._checksum.update(data)
        self._file.write(data)


class Container:
    """An index file whose every byte has been checked, since kernels trust what they read."""

    def __init__(self, folder: Path) -> None:
        path = folder / FILE_NAME
        remedy = "Run `orbweb index` to rebuild it from the records."
        try:
            with path.open("rb") as file:
                self.size = os.fstat(file.fileno()).st_size
                if self.size < _HEADER.size + 2 * _NUMBER.size or not _checksum_matches(file, self.size):
                    raise DamagedIndexError(f"{path} is damaged: it has been cut or altered. {remedy}")
                # A private map is writable, so its arrays share compiled kernels with ordinary ones.
                self._data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
                self._file = os.dup(file.fileno())  # held open, since a generation in use may be deleted
                weakref.finalize(self, os.close, self._file)
        except FileNotFoundError as error:
            raise DamagedIndexError(f"{path} is missing. {remedy}") from error
        except OSError as error:
            raise OrbwebError(f"Cannot read {path}: {error.strerror}.") from error
        _, version = _HEADER.unpack_from(self._data)
        if version > FORMAT_VERSION:
            raise OrbwebError(
                f"{path} was written by a newer Orbweb (index format {version}). Upgrade Orbweb."
            )
        if version < FORMAT_VERSION:
            raise OutdatedIndexError(f"{path} has an older format ({version}). {remedy}")
        (table_offset,) = _NUMBER.unpack(self._data[-16:-8])
        table = msgspec.msgpack.decode(self._data[table_offset:-16], type=_Table)
        self._sections = table.sections
        self.values = table.values

    def view(self, name: str) -> memoryview:
        section = self._sections[name]
        return self._data[section.offset : section.offset + section.size]

    def mapped(self, name: str, dtype: type[np.generic] = np.uint8) -> NDArray[Any]:
        return np.frombuffer(self.view(name), dtype)

    def editable(self, name: str) -> NDArray[np.uint8]:
        """A private copy of a mapped section, which takes memory only where it is changed."""
        section, data = self._sections[name], mmap.mmap(self._file, 0, access=mmap.ACCESS_COPY)
        return np.frombuffer(data, np.uint8, section.size, section.offset)

    def unpacked(self, name: str) -> NDArray[Any]:
        section = self._sections[name]
        dtype = np.dtype(section.dtype or np.uint8)
        if not section.is_packed:
            return self.mapped(name, dtype.type)
        planes = np.frombuffer(zstandard.decompress(self.view(name)), np.uint8).reshape(dtype.itemsize, -1)
        items = np.empty(planes.shape[::-1], np.uint8)
        for place, plane in enumerate(planes):
            items[:, place] = plane
        array: NDArray[Any] = items.reshape(-1).view(dtype)
        if section.has_deltas:
            np.cumsum(array >> 1 ^ -(array & 1), out=array, dtype=dtype)
        return array


def is_small(array: NDArray[Any]) -> bool:
    return array.nbytes <= _MOST_PACKED[array.itemsize > 1]


def _zigzag_deltas(array: NDArray[Any]) -> NDArray[Any]:
    """The differences, with the sign in the lowest bit."""
    deltas: NDArray[Any] = np.diff(array, prepend=array.dtype.type(0))
    deltas <<= 1
    deltas[deltas < 0] ^= -1
    return deltas


def _compressed(array: NDArray[Any]) -> bytes:
    # Byte shuffling: all first bytes, then all second bytes, and so on. The high bytes then compress well.
    planes = np.ascontiguousarray(array).view(np.uint8).reshape(-1, array.itemsize).T
    return zstandard.compress(np.ascontiguousarray(planes).reshape(-1).data)


def _checksum_matches(file: BinaryIO, size: int) -> bool:
    # The file is read, not mapped, so that pages which no query needs stay out of this process's memory.
    checksum = xxhash.xxh3_64()
    for left in range(size - _NUMBER.size, 0, -(1 << 18)):
        checksum.update(file.read(min(left, 1 << 18)))
    return file.read() == _NUMBER.pack(checksum.intdigest())


def verify_index(folder: Path) -> None:
    Container(folder)
