"""Finds the tokens of some words in the stored text: a vector test of first bytes, then an exact hash lookup."""

import struct
from typing import NamedTuple

import numpy as np

from frontend.search.deadline import Deadline, has_expired
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.stored_text import StoredText
from index_builder.jit.instructions import bytes_between
from index_builder.jit.kernels import inlined, kernel, wide

SLOTS = 62  # a slot is a bit of an int64
TYPED = 1 << SLOTS
_KEY, _VALUE = range(2)
_RUN_HEADER = struct.Struct("qq")
_NO_WORDS = np.zeros(0, np.int64)
_AT_ONCE = 3  # ranges; the spellings of a word usually lie in one of each length of code
_MOST_FLAGS = 1 << 16
_RANGES_SIZE = 1 + 2 * (128 + _AT_ONCE)

Ranges = tuple[int, int, int, int, int, int]


class TokenFilter(NamedTuple):
    flags: Array  # a one-hash Bloom filter on the tokens' low bits
    table: Array  # a hash table from a token and a group to its bits
    byte_ranges: Array  # each group's first bytes: a count of ranges, then each one's start and size


def run_of(words: Array, as_typed: Array = _NO_WORDS) -> bytes:
    """The words that may fill one slot, as `make_token_filter` takes them. Both arrays are of int64."""
    return _RUN_HEADER.pack(len(words), len(as_typed)) + words.tobytes() + as_typed.tobytes()


def make_token_filter(corpus: Corpus, runs: list[bytes], are_groups: bool, deadline: Deadline) -> TokenFilter:
    """Each run is a group, or else a bit in group 0. The tokens of words as typed also get TYPED."""
    numbers, (offsets, tokens) = np.frombuffer(b"".join(runs), np.int64), corpus.word_tokens
    cells = 1 << (4 * _count_tokens(offsets, numbers) + 32).bit_length()
    flags, table = np.zeros(min(32 * cells, _MOST_FLAGS), np.uint8), np.zeros((cells, 2), np.int64)
    byte_ranges = np.zeros((len(runs) if are_groups else 1, _RANGES_SIZE), np.uint8)
    _fill(offsets, tokens, corpus.first_bytes, numbers, are_groups, flags, table, byte_ranges, deadline.timer)
    deadline.check()
    return TokenFilter(flags, table, byte_ranges)


@kernel
def _count_tokens(offsets: Array, runs: Array) -> int:
    count = at = 0
    while at < len(runs):
        first, at = at + 2, at + 2 + runs[at] + runs[at + 1]
        for word in runs[first:at]:
            count += offsets[word + 1] - offsets[word]
    return count


@kernel
def _fill(
    offsets: Array,
    tokens: Array,
    first_bytes: Array,
    runs: Array,
    are_groups: bool,
    flags: Array,
    table: Array,
    byte_ranges: Array,
    timer: Array,
) -> None:
    at = run = 0
    while at < len(runs):
        group, bit = (run, 1) if are_groups else (0, 1 << run)
        first_typed, end = at + 2 + runs[at], at + 2 + runs[at] + runs[at + 1]
        for place in range(at + 2, end):
            word, bits = runs[place], bit | TYPED * (place >= first_typed)
            if word & 255 == 0 and has_expired(timer):
                return
            for token in tokens[offsets[word] : offsets[word + 1]]:
                cell = _cell(table, wide(token), group)
                table[cell, _KEY], table[cell, _VALUE] = group << 32 | token, table[cell, _VALUE] | bits
                flags[token & len(flags) - 1] = byte_ranges[group, first_bytes[token]] = 1
        at, run = end, run + 1
    for ranges in byte_ranges:
        # Run-length encode the flags in place. The lowest bytes are line kinds, never set, so no flag is lost.
        count = size = 0
        for byte in range(257):
            if ranges[byte]:
                size, ranges[byte] = size + 1, 0
            elif size:
                ranges[2 * count + 1], ranges[2 * count + 2] = byte - size, size
                count, size = count + 1, 0
        ranges[0] = count


@inlined
def _cell(table: Array, token: int, group: int) -> int:
    key, last = group << 32 | token, len(table) - 1
    cell = ((token + (group << 20)) * 0x61C88647 & 0xFFFFFFFF) * len(table) >> 32
    while (table[np.uintp(cell), _KEY] != key) & (table[np.uintp(cell), _KEY] != 0):
        cell = cell + 1 & last
    return cell


@inlined
def may_have(token_filter: TokenFilter, token: int) -> int:
    """Unlike `bits_of`, this takes no branch."""
    return wide(token_filter.flags[np.uintp(token & len(token_filter.flags) - 1)])


@inlined
def bits_of(token_filter: TokenFilter, token: int, group: int) -> int:
    return wide(token_filter.table[np.uintp(_cell(token_filter.table, token, group)), _VALUE])


@inlined
def ranges_of(ranges: Array, first: int) -> Ranges:
    at = 2 * first
    return ranges[at + 1], ranges[at + 2], ranges[at + 3], ranges[at + 4], ranges[at + 5], ranges[at + 6]


@inlined
def candidates_in(text: StoredText, at: int, ranges: Array, first_ranges: Ranges) -> int:
    """A bit for each token of a block whose first byte is in a group's ranges. The first three come in registers."""
    bits = _in_ranges(text, at, first_ranges)
    for first in range(_AT_ONCE, ranges[0], _AT_ONCE):
        bits |= _in_ranges(text, at, ranges_of(ranges, first))
    return bits


@inlined
def _in_ranges(text: StoredText, at: int, ranges: Ranges) -> int:
    one, one_size, two, two_size, three, three_size = ranges
    bits = bytes_between(text.firsts, at, one, one + one_size)
    bits |= bytes_between(text.firsts, at, two, two + two_size)
    return bits | bytes_between(text.firsts, at, three, three + three_size)
