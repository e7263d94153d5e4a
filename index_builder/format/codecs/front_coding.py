"""Front coding: sorted strings are stored without the prefix that each shares with the one before."""

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.instructions import PADDING
from index_builder.jit.kernels import kernel

TEXT_END = 0xFF  # no UTF-8 text has it
_MOST_SHARED = 255


def encode(data: Array, offsets: Array) -> tuple[Array, Array]:
    """How many bytes each string shares, and what is left of them, each followed by TEXT_END."""
    shared, tails = np.empty(len(offsets) - 1, np.uint8), np.empty(offsets[-1] + len(offsets), np.uint8)
    return shared, tails[: _encode(data, offsets, shared, tails)]


def decode(shared: Array, tails: Array) -> tuple[Array, Array]:
    size = int(shared.sum(dtype=np.int64)) + len(tails) - len(shared)
    data, offsets = np.zeros(size + len(PADDING), np.uint8), np.zeros(len(shared) + 1, np.int32)
    _decode(shared, tails, data, offsets)
    return data, offsets


@kernel
def _encode(data: Array, offsets: Array, shared: Array, tails: Array) -> int:
    size = previous = 0
    for number in range(len(shared)):
        start, end, count = offsets[number], offsets[number + 1], 0
        most = min(start - previous, end - start, _MOST_SHARED)
        while count < most and data[np.uintp(previous + count)] == data[np.uintp(start + count)]:
            count += 1
        for byte in data[start + count : end]:
            tails[np.uintp(size)] = byte
            size += 1
        shared[number], tails[size] = count, TEXT_END
        size, previous = size + 1, start if end > start else previous
    return size


@kernel
def _decode(shared: Array, tails: Array, data: Array, offsets: Array) -> None:
    size = previous = at = 0
    for number in range(len(shared)):
        start = size
        for place in range(shared[number]):
            data[np.uintp(start + place)] = data[np.uintp(previous + place)]
        size += shared[number]
        while tails[np.uintp(at)] != TEXT_END:
            data[np.uintp(size)] = tails[np.uintp(at)]
            size, at = size + 1, at + 1
        offsets[number + 1], at, previous = size, at + 1, start if size > start else previous
