"""Dictionary encoding: gives each different string, with its language, a number in order of first sight."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.format.codecs.hashing import first_bytes, hash_of, is_equal, mix
from index_builder.format.codecs.strings import Strings
from index_builder.jit.instructions import PADDING, prefetch, store_word
from index_builder.jit.kernels import inlined, kernel, wide

# An open-addressing hash table. A string of up to 15 bytes is stored in its slot, so most look-ups read only that.
_HEAD, _TAIL, _ENTRY = range(3)
_HOME = 2
_LONG = 16
_PADDED = len(PADDING)


class HashTable(NamedTuple):
    slots: Array
    data: Array
    offsets: Array
    languages: Array
    size: Array  # of one item
    keys: Array  # scratch space for one batch of look-ups


class Interner:
    def __init__(self, capacity: int = 1 << 15) -> None:
        capacity = 1 << (capacity - 1).bit_length()
        self.table = HashTable(
            np.zeros((2 * capacity, 3), np.int64),
            np.zeros(12 * capacity + len(PADDING), np.uint8),
            np.zeros(capacity + 1, np.int64),
            np.zeros(capacity, np.uint8),
            np.zeros(1, np.int64),
            np.empty((64, 3), np.int64),
        )

    @property
    def size(self) -> int:
        return int(self.table.size[0])

    @property
    def strings(self) -> Strings:
        offsets = self.table.offsets[: self.size + 1]
        return Strings(self.table.data[: offsets[-1] + len(PADDING)], offsets)

    @property
    def languages(self) -> Array:
        return self.table.languages[: self.size]

    def add(self, strings: Strings, languages: Array | None = None) -> Array:
        return self.add_ranges(strings.data, strings.offsets[:-1], strings.offsets[1:], languages)

    def add_ranges(self, text: Array, starts: Array, ends: Array, languages: Array | None = None) -> Array:
        languages = np.zeros(len(starts), np.uint8) if languages is None else languages
        numbers, done = np.empty(len(starts), np.int32), 0
        while (
            done := done + intern(self.table, text, *(it[done:] for it in (starts, ends, languages, numbers)))
        ) < len(starts):
            self.grow()
        return numbers

    def grow(self) -> None:
        """Double whatever has run out."""
        slots, data, offsets, languages, *rest = self.table
        if self.size < len(languages):
            data = np.pad(data, (0, len(data)))
        else:
            offsets, languages = np.pad(offsets, (0, self.size)), np.pad(languages, (0, self.size))
            slots = np.zeros((4 * self.size, 3), np.int64)
            _rehash(self.table.slots, slots)
        self.table = HashTable(slots, data, offsets, languages, *rest)


@inlined
def _home(head: int, tail: int, language: int) -> int:
    return mix(mix(language, head), tail)


@kernel
def intern(
    table: HashTable, text: Array, starts: Array, ends: Array, languages: Array, numbers: Array
) -> int:
    """Number the strings, stopping early if the table is full. Returns how many were numbered."""
    slots, data, offsets, kept_languages, _, keys = table
    mask = len(slots) - 1
    for first in range(0, len(starts), len(keys)):
        # Hash a batch and prefetch its slots first, so that the cache misses overlap.
        batch = min(len(keys), len(starts) - first)
        for row in range(batch):
            start = starts[np.uintp(first + row)]
            size = ends[np.uintp(first + row)] - start
            head = first_bytes(text, start, size)
            if size < _LONG:
                tail = first_bytes(text, start + 8, size - 8) | size << 56
            else:
                tail = hash_of(text, start, start + size) & (1 << 56) - 1 | _LONG << 56
            slot = _home(head, tail, wide(languages[np.uintp(first + row)])) & mask
            keys[row, _HEAD], keys[row, _TAIL], keys[row, _HOME] = head, tail, slot
            prefetch(slots, 3 * slot)
        for row in range(batch):
            place = np.uintp(first + row)
            head, tail, slot, language = (
                keys[row, _HEAD],
                keys[row, _TAIL],
                keys[row, _HOME],
                wide(languages[place]),
            )
            start, size = starts[place], ends[place] - starts[place]
            entry = slots[np.uintp(slot), _ENTRY]
            while entry:
                key = slots[np.uintp(slot), _HEAD] ^ head | slots[np.uintp(slot), _TAIL] ^ tail
                if key | entry & 0xFF ^ language == 0 and (
                    size < _LONG or is_equal(text, start, size, data, offsets, (entry >> 8) - 1)
                ):
                    break
                slot = slot + 1 & mask
                entry = slots[np.uintp(slot), _ENTRY]
            if entry == 0:
                count = table.size[0]
                if count == len(kept_languages) or offsets[count] + size + _PADDED > len(data):
                    return first + row
                for at in range(0, size, 8):
                    store_word(data, offsets[count] + at, first_bytes(text, start + at, size - at))
                offsets[count + 1], kept_languages[count] = offsets[count] + size, language
                table.size[0] = count + 1
                entry = count + 1 << 8 | language
                slots[slot, _HEAD], slots[slot, _TAIL], slots[slot, _ENTRY] = head, tail, entry
            numbers[place] = (entry >> 8) - 1
    return len(starts)


@kernel
def _rehash(old: Array, slots: Array) -> None:
    for row in range(len(old)):
        head, tail, entry = old[row, _HEAD], old[row, _TAIL], old[row, _ENTRY]
        if entry:
            slot = _home(head, tail, entry & 0xFF) & len(slots) - 1
            while slots[slot, _ENTRY]:
                slot = slot + 1 & len(slots) - 1
            slots[slot, _HEAD], slots[slot, _TAIL], slots[slot, _ENTRY] = head, tail, entry
