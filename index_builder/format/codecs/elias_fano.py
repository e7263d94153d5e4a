"""Lists of rising integers in Elias-Fano code (Vigna, "Quasi-succinct indices", 2013).

A value's low bits are stored as they are; the rest, its *bucket*, in unary: the value at index i sets bit
`bucket + i`. A list is laid out as: skips (the index at every 256th bucket, 32 bits each), low bits, unary bits.

Where a value's bits go depends only on its index and on the list's length. So once the lengths are counted,
every list can be written in its final form, a few values at a time.
"""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from index_builder.arrays import Array, narrowed
from index_builder.format.container import Container, ContainerWriter
from index_builder.jit.instructions import (
    PADDING,
    bit_length,
    count_ones,
    load_word,
    lowest_one,
    store_word,
)
from index_builder.jit.kernels import inlined, kernel, wide

PASS_BYTES = 64 << 20  # the most that one pass of a build keeps in memory

_SKIP_BITS = 8
_WINDOW = 56  # the bits that one load yields at any bit offset
_WINDOW_MASK = (1 << _WINDOW) - 1
_LOW_AT, _UNARY_AT, _LOW_WIDTH = range(3)

Shape = tuple[int, int, int, int, int]  # skips' byte, low bits' bit, unary bits' bit, low width, length


class EliasFanoLists(NamedTuple):
    data: Array
    offsets: Array
    lengths: Array
    universe: int  # every value is below this

    @classmethod
    def planned(cls, lengths: Array, universe: int) -> Self:
        lengths = lengths.astype(np.uint32)
        offsets = np.zeros(len(lengths) + 1, np.int64)
        _lay_out(lengths, universe, offsets)
        return cls(np.zeros(0, np.uint8), offsets, lengths, universe)

    @classmethod
    def read(cls, container: Container, name: str, lengths: Array) -> Self:
        plan = cls.planned(lengths, container.values[name])
        return plan._replace(data=container.mapped(name), offsets=narrowed(plan.offsets))

    def write(self, writer: ContainerWriter, name: str, parts: Iterable[Array]) -> None:
        writer.map(name, chain(parts, [PADDING]))
        writer.values[name] = self.universe

    def allocate_part(self, first: int, end: int) -> tuple["EliasFanoLists", Array]:
        """Zeroed space for the lists from `first` to `end`, and for each the write cursor that `append` moves."""
        offsets = self.offsets[first : end + 1] - self.offsets[first]
        data = np.zeros(offsets[-1] + len(PADDING), np.uint8)
        part = EliasFanoLists(data, offsets, self.lengths[first:end], self.universe)
        cursors = np.zeros((end - first, 3), np.int64)
        _start_cursors(part, cursors)
        return part, cursors

    def finished(self) -> Array:
        _write_skips(self)
        return self.data[: self.offsets[-1]]


@inlined
def _shape(offset: int, length: int, universe: int) -> Shape:
    width = max(bit_length(universe // max(length, 1)) - 1, 0)
    low_at = 8 * offset + 32 * (universe >> width >> _SKIP_BITS)
    return offset, low_at, low_at + length * width, width, length


@inlined
def shape_of(lists: EliasFanoLists, number: int) -> Shape:
    return _shape(wide(lists.offsets[number]), wide(lists.lengths[number]), lists.universe)


@kernel
def _lay_out(lengths: Array, universe: int, offsets: Array) -> None:
    for number in range(len(lengths)):
        offset, _, unary_at, width, length = _shape(offsets[number], wide(lengths[number]), universe)
        offsets[number + 1] = (unary_at + length + (universe >> width) + 8) >> 3 if length else offset


@kernel
def _start_cursors(lists: EliasFanoLists, cursors: Array) -> None:
    for number in range(len(cursors)):
        _, cursors[number, _LOW_AT], cursors[number, _UNARY_AT], cursors[number, _LOW_WIDTH], _ = shape_of(
            lists, number
        )


@inlined
def append(data: Array, cursors: Array, number: int, value: int) -> None:
    cursor = np.uintp(number)
    low_at, unary_at, width = (
        cursors[cursor, _LOW_AT],
        cursors[cursor, _UNARY_AT],
        cursors[cursor, _LOW_WIDTH],
    )
    cursors[cursor, _LOW_AT], cursors[cursor, _UNARY_AT] = low_at + width, unary_at + 1
    low = value & (1 << width) - 1
    store_word(data, low_at >> 3, load_word(data, low_at >> 3) | low << (low_at & 7))
    bit = unary_at + (value >> width)
    data[np.uintp(bit >> 3)] |= 1 << (bit & 7)


@kernel
def _write_skips(lists: EliasFanoLists) -> None:
    for number in range(len(lists.lengths)):
        skips, _, unary_at, width, length = shape_of(lists, number)
        bit = unary_at
        for skip in range(lists.universe >> width >> _SKIP_BITS if length else 0):
            bit = _pass_zeros(lists.data, bit, 1 << _SKIP_BITS)
            index = bit - unary_at - (skip + 1 << _SKIP_BITS)
            store_word(lists.data, skips + 4 * skip, load_word(lists.data, skips + 4 * skip) | index)


@inlined
def _bits(data: Array, at: int) -> int:
    return load_word(data, at >> 3) >> (at & 7) & _WINDOW_MASK


@inlined
def _pass_zeros(data: Array, bit: int, count: int) -> int:
    """Select on zeros: the place just after the next `count` zero bits."""
    if count == 0:
        return bit
    zeros = _bits(data, bit) ^ _WINDOW_MASK
    while count_ones(zeros) < count:
        count -= count_ones(zeros)
        bit += _WINDOW
        zeros = _bits(data, bit) ^ _WINDOW_MASK
    for half in (32, 16, 8, 4, 2, 1):
        below = count_ones(zeros & (1 << half) - 1)
        beyond = (below - count) >> 63  # branchless select: all ones or none
        count -= below & beyond
        zeros >>= half & beyond
        bit += half & beyond
    return bit + 1


@inlined
def seek(data: Array, shape: Shape, target: int, index: int, bucket: int) -> tuple[int, int, bool]:
    """Move a cursor, which starts as (0, 0), forward to the first value that is at least `target`.

    Returns the cursor, whose index is the number of smaller values, and whether `target` is in the list.
    """
    skips, low_at, unary_at, width, length = shape
    wanted, low_mask = target >> width, (1 << width) - 1
    if length == 0:
        return 0, wanted, False
    if wanted >> _SKIP_BITS > bucket >> _SKIP_BITS:
        bucket = wanted >> _SKIP_BITS << _SKIP_BITS
        index = load_word(data, skips + 4 * (wanted >> _SKIP_BITS) - 4) & 0xFFFFFFFF
    index = _pass_zeros(data, unary_at + bucket + index, wanted - bucket) - unary_at - wanted
    while _bits(data, unary_at + wanted + index) & 1:
        low = _bits(data, low_at + index * width) & low_mask
        if low >= target & low_mask:
            return index, wanted, low == target & low_mask
        index += 1
    return index, wanted, False


@inlined
def decode(data: Array, shape: Shape, index: int, bucket: int, count: int, out: Array) -> int:
    """Read `count` values from a cursor into `out`. Returns the bucket of the cursor after them."""
    _, low_at, unary_at, width, _ = shape
    low_mask = (1 << width) - 1
    low_at += index * width
    window = unary_at + bucket + index
    base = bucket  # the bucket of a value whose bit is the window's first
    ones = _bits(data, window)
    for place in range(count):
        while ones == 0:
            window += _WINDOW
            base += _WINDOW
            ones = _bits(data, window)
        bucket = base + lowest_one(ones)
        out[place] = bucket << width | load_word(data, low_at >> 3) >> (low_at & 7) & low_mask
        ones &= ones - 1
        low_at += width
        base -= 1
    return bucket
