"""Many short strings in one buffer, to be read by number and, when sorted, found by prefix."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from index_builder.format.container import Container, ContainerWriter
from index_builder.kernels import PADDING, Array, joined, kernel, offsets_of

_BATCH = 1 << 16


class Strings(NamedTuple):
    data: Array
    offsets: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        return cls.of_bytes(list(map(str.encode, strings)))

    @classmethod
    def of_bytes(cls, items: list[bytes]) -> Self:
        data = bytearray().join([*items, PADDING])
        return cls(np.frombuffer(data, np.uint8), offsets_of(np.fromiter(map(len, items), int, len(items))))

    @classmethod
    def joined(cls, parts: list["Strings"]) -> Self:
        data = np.concatenate(
            [*(part.data[: part.offsets[-1]] for part in parts), np.frombuffer(PADDING, np.uint8)]
        )
        return cls(data, offsets_of(joined([np.diff(part.offsets) for part in parts])))

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        return cls(container.unpacked(name), offsets_of(container.unpacked(f"{name}.sizes")))

    def write(self, writer: ContainerWriter, name: str) -> None:
        writer.pack(name, self.data)
        writer.pack(f"{name}.sizes", np.diff(self.offsets).astype(np.int32))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def at(self, number: int) -> str:
        return str(self.data.data[self.offsets.item(number) : self.offsets.item(number + 1)], "utf-8")

    def as_bytes(self, first: int = 0, end: int | None = None) -> list[bytes]:
        offsets = self.offsets[first : None if end is None else end + 1]
        data = self.data[offsets[0] : offsets[-1]].tobytes()
        return [data[start:stop] for start, stop in pairwise((offsets - offsets[0]).tolist())]

    def as_text(self, first: int = 0, end: int | None = None) -> list[str]:
        return list(map(bytes.decode, self.as_bytes(first, end)))

    def each(self) -> Iterator[str]:
        for first in range(0, self.size, _BATCH):
            yield from self.as_text(first, first + _BATCH)

    def sorted_order(self) -> Array:
        items = self.as_bytes()
        return np.array(sorted(range(self.size), key=items.__getitem__), np.int64)

    def take(self, numbers: Array) -> "Strings":
        offsets = offsets_of(self.offsets[numbers + 1] - self.offsets[numbers])
        data = np.zeros(offsets[-1] + len(PADDING), np.uint8)
        _gather(self.data, self.offsets[numbers], data, offsets)
        return Strings(data, offsets)

    def starting_with(self, prefix: str) -> range:
        key = prefix.encode()
        return range(*_prefix_range(self.data, self.offsets, key))


@kernel
def _gather(source: Array, starts: Array, data: Array, offsets: Array) -> None:
    for number in range(len(starts)):
        for place in range(offsets[number + 1] - offsets[number]):
            data[offsets[number] + place] = source[starts[number] + place]


@kernel
def _prefix_range(data: Array, offsets: Array, prefix: bytes) -> tuple[int, int]:
    first = low = 0
    for past_equal in range(2):
        first, high = low, len(offsets) - 1
        while low < high:
            middle = (low + high) >> 1
            start, size = offsets[middle], offsets[middle + 1] - offsets[middle]
            shared = 0
            while shared < min(size, len(prefix)) and data[start + shared] == prefix[shared]:
                shared += 1
            if shared == len(prefix):
                is_before = past_equal == 1
            else:
                is_before = shared == size or data[start + shared] < prefix[shared]
            if is_before:
                low = middle + 1
            else:
                high = middle
    return first, low
