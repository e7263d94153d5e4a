"""Many short strings in one buffer, to be read by number and, when sorted, found by prefix."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from index_builder.arrays import Array, joined, narrowed, offsets_of
from index_builder.format.codecs.front_coding import TEXT_END, decode, encode
from index_builder.format.container import Container, ContainerWriter, is_small
from index_builder.jit.instructions import PADDING, load_word, reverse_bytes, store_word
from index_builder.jit.kernels import inlined, kernel

_TEXT_END = bytes([TEXT_END]).decode(errors="surrogateescape")
_BATCH = 1 << 16
_HEAD, _NUMBER = range(2)


class Strings(NamedTuple):
    data: Array
    offsets: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        items = list(strings)
        data = np.frombuffer(bytearray("".join(items).encode() + PADDING), np.uint8)
        offsets = offsets_of(np.fromiter(map(len, items), int, len(items)))
        return cls(
            data, offsets if offsets[-1] + len(PADDING) == len(data) else _character_starts(data)[offsets]
        )

    @classmethod
    def of_bytes(cls, items: list[bytes]) -> Self:
        data = bytearray().join([*items, PADDING])
        return cls(np.frombuffer(data, np.uint8), offsets_of(np.fromiter(map(len, items), int, len(items))))

    @classmethod
    def cut_from(cls, source: Array, starts: Array, ends: Array) -> Self:
        offsets = offsets_of(ends - starts)
        data = np.zeros(offsets[-1] + len(PADDING), np.uint8)
        _gather(source, starts.astype(np.int64), data, offsets)
        return cls(data, offsets)

    @classmethod
    def joined(cls, parts: list["Strings"]) -> Self:
        data = np.concatenate(
            [*(part.data[: part.offsets[-1]] for part in parts), np.frombuffer(PADDING, np.uint8)]
        )
        return cls(data, offsets_of(joined([np.diff(part.offsets) for part in parts])))

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        if container.values[name] == "front_coded":
            return cls(*decode(container.unpacked(f"{name}.shared"), container.unpacked(name)))
        return cls(container.unpacked(name), container.unpacked(f"{name}.offsets"))

    def write(self, writer: ContainerWriter, name: str) -> None:
        writer.values[name] = "front_coded" if is_small(self.data) else "whole"
        if is_small(self.data):
            shared, tails = encode(self.data, self.offsets)
            writer.pack(f"{name}.shared", shared)
            writer.pack(name, tails)
        else:
            writer.pack(name, self.data)
            writer.pack(f"{name}.offsets", narrowed(self.offsets), deltas=True)

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def at(self, number: int) -> str:
        return self.data[self.offsets.item(number) : self.offsets.item(number + 1)].tobytes().decode()

    def as_text(self, first: int = 0, end: int | None = None) -> list[str]:
        offsets = self.offsets[first : None if end is None else end + 1]
        data = self.data[offsets[0] : offsets[-1]]
        text, offsets = str(data.data, "utf-8"), offsets - offsets[0]
        if len(text) < len(data):
            offsets = _character_starts(data).searchsorted(offsets)
        return [text[start:stop] for start, stop in pairwise(offsets.tolist())]

    def each(self) -> Iterator[str]:
        for first in range(0, self.size, _BATCH):
            yield from self.as_text(first, first + _BATCH)

    def sorted_order(self) -> Array:
        sides = np.empty((2, self.size, 2), np.int64)
        return sides[_merge_sort(self.data, self.offsets, sides), :, _NUMBER].copy()

    def take(self, numbers: Array) -> "Strings":
        return Strings.cut_from(self.data, self.offsets[numbers], self.offsets[numbers + 1])

    def starting_with(self, prefix: str) -> range:
        key = prefix.encode()
        return range(*_prefix_range(self.data, self.offsets, key))


def _character_starts(data: Array) -> Array:
    return np.flatnonzero(data & 0xC0 != 0x80)


def texts_in(out: Array, size: int) -> list[str]:
    """The strings that a kernel has written, each followed by TEXT_END."""
    return out[:size].tobytes().decode("utf-8", "surrogateescape").split(_TEXT_END)[:-1]


@inlined
def copy_bytes(source: Array, start: int, end: int, out: Array, size: int) -> int:
    """Add to the `size` bytes in `out`, and return the new size. Up to seven more are overwritten."""
    for place in range(0, end - start, 8):
        store_word(out, size + place, load_word(source, start + place))
    return size + end - start


@kernel
def _gather(source: Array, starts: Array, data: Array, offsets: Array) -> None:
    for number in range(len(starts)):
        copy_bytes(
            source,
            starts[number],
            starts[number] + offsets[number + 1] - offsets[number],
            data,
            offsets[number],
        )
    store_word(data, offsets[-1], 0)


@inlined
def _sort_key(data: Array, offsets: Array, number: int, skipped: int) -> int:
    """Seven bytes of a string and then how many of them it has, as a number that sorts as they do."""
    size = min(offsets[number + 1] - offsets[number] - skipped, 7)
    big_endian = reverse_bytes(load_word(data, offsets[number] + skipped) & (1 << 8 * size) - 1)
    return big_endian >> 4 & (1 << 60) - 1 | size


@kernel
def _merge_sort(data: Array, offsets: Array, sides: Array) -> int:
    """A bottom-up merge sort between two buffers. Returns the one that ends up sorted."""
    count, side, run = len(offsets) - 1, 0, 1
    for number in range(count):
        sides[0, number, _HEAD], sides[0, number, _NUMBER] = _sort_key(data, offsets, number, 0), number
    while run < count:
        old, new = sides[side], sides[1 - side]
        for first in range(0, count, 2 * run):
            left, right = first, min(first + run, count)
            middle, end = right, min(first + 2 * run, count)
            for place in range(first, end):
                takes_right = left == middle
                if left < middle and right < end:
                    one, other, skipped = old[left, _HEAD], old[right, _HEAD], 0
                    while one == other and one & 7 == 7:
                        skipped += 7
                        one = _sort_key(data, offsets, old[left, _NUMBER], skipped)
                        other = _sort_key(data, offsets, old[right, _NUMBER], skipped)
                    takes_right = other < one
                taken = right if takes_right else left
                new[place, _HEAD], new[place, _NUMBER] = old[taken, _HEAD], old[taken, _NUMBER]
                left, right = left + 1 - takes_right, right + takes_right
        side, run = 1 - side, 2 * run
    return side


@kernel
def _prefix_range(data: Array, offsets: Array, prefix: bytes) -> tuple[int, int]:
    first, low, beyond = 0, 0, len(offsets) - 1
    for past_equal in range(2):
        first, high = low, beyond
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
                beyond = beyond if is_before else middle  # this shortens the second search
            if is_before:
                low = middle + 1
            else:
                high = middle
    return first, low
