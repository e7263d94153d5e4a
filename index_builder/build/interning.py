"""Dictionary encoding: gives each different string, with its language, a number in order of first sight."""

import numpy as np

from index_builder.format.strings import Strings
from index_builder.kernels import PADDING, Array, inlined, kernel, load_word, prefetch, store_word, wide

# A string of up to 15 bytes is its own key, so most look-ups touch nothing but their slot.
_HEAD, _TAIL, _ENTRY = range(3)
_HOME = 2
_LONG = 16
_MULTIPLIER = 0x2545F4914F6CDD1D


class Interner:
    def __init__(self, capacity: int = 1 << 15) -> None:
        capacity = 1 << (capacity - 1).bit_length()
        self.size = 0
        self._slots = np.zeros((2 * capacity, 3), np.int64)
        self._data = np.zeros(16 * capacity, np.uint8)
        self._offsets = np.zeros(capacity + 1, np.int64)
        self._languages = np.zeros(capacity, np.uint8)

    @property
    def strings(self) -> Strings:
        return Strings(self._data[: self._offsets[self.size] + len(PADDING)], self._offsets[: self.size + 1])

    @property
    def languages(self) -> Array:
        return self._languages[: self.size]

    def add(self, strings: Strings, languages: Array | None = None) -> Array:
        languages = np.zeros(strings.size, np.uint8) if languages is None else languages
        return self.add_ranges(strings.data, strings.offsets[:-1], strings.offsets[1:], languages)

    def add_ranges(self, text: Array, starts: Array, ends: Array, languages: Array) -> Array:
        numbers = np.empty(len(starts), np.int32)
        done = 0
        while True:
            table = (self._slots, self._data, self._offsets, self._languages, np.empty((64, 3), np.int64))
            done, self.size = _intern(text, starts, ends, languages, numbers, done, self.size, *table)
            if done == len(starts):
                return numbers
            self._grow(int(ends[done] - starts[done]))

    def _grow(self, wanted: int) -> None:
        if self.size < len(self._languages):
            self._data = np.pad(self._data, (0, len(self._data) + wanted))
            return
        self._offsets = np.pad(self._offsets, (0, self.size))
        self._languages = np.pad(self._languages, (0, self.size))
        slots, self._slots = self._slots, np.zeros((4 * self.size, 3), np.int64)
        _rehash(slots, self._slots)


@inlined
def _first_bytes(text: Array, at: int, count: int) -> int:
    bits = 4 * min(max(count, 0), 8)
    return load_word(text, at) & (1 << bits << bits) - 1


@inlined
def _mix(state: int, word: int) -> int:
    state = (state ^ word) * _MULTIPLIER
    return state ^ (state >> 32 & 0xFFFFFFFF)


@inlined
def _hash(text: Array, start: int, end: int) -> int:
    state = _mix(0, end - start)
    for at in range(start, end, 8):
        state = _mix(state, _first_bytes(text, at, end - at))
    return _mix(state, 0)


@kernel
def hash_ranges(text: Array, starts: Array, ends: Array, hashes: Array) -> None:
    for number in range(len(starts)):
        hashes[number] = _hash(text, starts[number], ends[number])


@inlined
def _home(head: int, tail: int, language: int) -> int:
    return _mix(_mix(language, head), tail)


@inlined
def _equal(text: Array, start: int, size: int, data: Array, offsets: Array, number: int) -> bool:
    differences = size ^ offsets[number + 1] - offsets[number]
    for at in range(0, 0 if differences else size, 8):
        differences |= _first_bytes(text, start + at, size - at) ^ _first_bytes(
            data, offsets[number] + at, size - at
        )
    return bool(differences == 0)


@kernel
def _intern(
    text: Array,
    starts: Array,
    ends: Array,
    languages: Array,
    numbers: Array,
    done: int,
    count: int,
    slots: Array,
    data: Array,
    offsets: Array,
    kept_languages: Array,
    keys: Array,
) -> tuple[int, int]:
    """Goes on from string `done` until the table is full. Returns how far it got, and the table's size."""
    mask = len(slots) - 1
    for first in range(done, len(starts), len(keys)):
        # Work out some keys and fetch their slots together, rather than wait for each in turn.
        batch = min(len(keys), len(starts) - first)
        for row in range(batch):
            start = starts[np.uintp(first + row)]
            size = ends[np.uintp(first + row)] - start
            head = _first_bytes(text, start, size)
            if size < _LONG:
                tail = _first_bytes(text, start + 8, size - 8) | size << 56
            else:
                tail = _hash(text, start, start + size) & (1 << 56) - 1 | _LONG << 56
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
                    size < _LONG or _equal(text, start, size, data, offsets, (entry >> 8) - 1)
                ):
                    break
                slot = slot + 1 & mask
                entry = slots[np.uintp(slot), _ENTRY]
            if entry == 0:
                if count == len(kept_languages) or offsets[count] + size + 16 > len(data):
                    return first + row, count
                for at in range(0, size, 8):
                    store_word(data, offsets[count] + at, _first_bytes(text, start + at, size - at))
                offsets[count + 1], kept_languages[count] = offsets[count] + size, language
                count += 1
                entry = count << 8 | language
                slots[slot, _HEAD], slots[slot, _TAIL], slots[slot, _ENTRY] = head, tail, entry
            numbers[place] = (entry >> 8) - 1
    return len(starts), count


@kernel
def _rehash(old: Array, slots: Array) -> None:
    for row in range(len(old)):
        head, tail, entry = old[row, _HEAD], old[row, _TAIL], old[row, _ENTRY]
        if entry:
            slot = _home(head, tail, entry & 0xFF) & len(slots) - 1
            while slots[slot, _ENTRY]:
                slot = slot + 1 & len(slots) - 1
            slots[slot, _HEAD], slots[slot, _TAIL], slots[slot, _ENTRY] = head, tail, entry
