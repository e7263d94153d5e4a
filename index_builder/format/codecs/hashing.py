"""Hashing and comparing bytes in kernels, and finding one string among many."""

import numpy as np

from index_builder.arrays import Array
from index_builder.format.codecs.strings import Strings
from index_builder.jit.instructions import load_word
from index_builder.jit.kernels import inlined, kernel, wide

_MULTIPLIER = 0x2545F4914F6CDD1D


@inlined
def first_bytes(text: Array, at: int, count: int) -> int:
    bits = 4 * min(max(count, 0), 8)
    return load_word(text, at) & (1 << bits << bits) - 1


@inlined
def mix(state: int, word: int) -> int:
    state = (state ^ word) * _MULTIPLIER
    return state ^ (state >> 32 & 0xFFFFFFFF)


@inlined
def hash_of(text: Array, start: int, end: int) -> int:
    state = mix(0, end - start)
    for at in range(start, end, 8):
        state = mix(state, first_bytes(text, at, end - at))
    return mix(state, 0)


@inlined
def is_equal(text: Array, start: int, size: int, data: Array, offsets: Array, number: int) -> bool:
    differences = size ^ offsets[number + 1] - offsets[number]
    for at in range(0, 0 if differences else size, 8):
        differences |= first_bytes(text, start + at, size - at) ^ first_bytes(
            data, offsets[number] + at, size - at
        )
    return bool(differences == 0)


def hash_table(strings: Strings) -> Array:
    """With linear probing. Each cell has 1 + a string's number, or 0."""
    cells = np.zeros(strings.size * 3 // 2 + 1, np.int32)
    _fill(*strings, cells)
    return cells


@inlined
def _home(text: Array, start: int, end: int, cells: Array) -> int:
    return (hash_of(text, start, end) & 0x7FFFFFFF) * len(cells) >> 31


@kernel
def _fill(data: Array, offsets: Array, cells: Array) -> None:
    for number in range(len(offsets) - 1):
        cell = _home(data, wide(offsets[number]), wide(offsets[number + 1]), cells)
        while cells[cell]:
            cell = (cell + 1) % len(cells)
        cells[cell] = number + 1


@inlined
def find(data: Array, offsets: Array, cells: Array, key: Array, size: int) -> int:
    """The number of the string that is `key[:size]`, or -1."""
    cell = _home(key, 0, size, cells)
    while cells[cell] and not is_equal(key, 0, size, data, offsets, cells[cell] - 1):
        cell = (cell + 1) % len(cells)
    return wide(cells[cell]) - 1
