"""Picks the tokens of some words out of the stored text: roughly by their first bytes, then exactly."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.stored_text import StoredText
from index_builder.jit.instructions import bytes_between
from index_builder.jit.kernels import inlined, kernel, query_kernel, wide

_KEY, _VALUE = range(2)
_AT_ONCE = 3  # ranges; the spellings of a word usually lie in one of each length of code
_MOST_FLAGS = 1 << 16
_COVER_SIZE = 1 + 2 * (128 + _AT_ONCE)

Ranges = tuple[int, int, int, int, int, int]


class Sieve(NamedTuple):
    flags: Array  # by a token's low bits: whether any in the table has them
    table: Array  # a hash table from a token and a group to its bits
    covers: Array  # each group's first bytes: a count of ranges, then each one's start and size


def sieve_for(corpus: Corpus, runs: list[int], groups: int = 1) -> Sieve:
    """Each of the runs is a group, the bits that some words' tokens are to get there, their count, and the words."""
    listed, (offsets, tokens) = np.array(runs, np.int64), corpus.word_tokens
    cells = 1 << (4 * _count_tokens(offsets, listed) + 32).bit_length()
    flags, table = np.zeros(min(32 * cells, _MOST_FLAGS), np.uint8), np.zeros((cells, 2), np.int64)
    covers = np.zeros((groups, _COVER_SIZE), np.uint8)
    _fill(offsets, tokens, corpus.first_bytes, listed, flags, table, covers)
    return Sieve(flags, table, covers)


@kernel
def _count_tokens(offsets: Array, runs: Array) -> int:
    count = at = 0
    while at < len(runs):
        for word in runs[at + 3 : at + 3 + runs[at + 2]]:
            count += offsets[word + 1] - offsets[word]
        at += 3 + runs[at + 2]
    return count


@query_kernel
def _fill(
    offsets: Array, tokens: Array, first_bytes: Array, runs: Array, flags: Array, table: Array, covers: Array
) -> None:
    at = 0
    while at < len(runs):
        group, bits, count = runs[at], runs[at + 1], runs[at + 2]
        for word in runs[at + 3 : at + 3 + count]:
            for token in tokens[offsets[word] : offsets[word + 1]]:
                cell = _cell(table, wide(token), group)
                table[cell, _KEY], table[cell, _VALUE] = group << 32 | token, table[cell, _VALUE] | bits
                flags[token & len(flags) - 1] = covers[group, first_bytes[token]] = 1
        at += 3 + count
    for cover in covers:
        # The flags become ranges in place: those of the line kinds are clear, which keeps writing behind reading.
        count = size = 0
        for byte in range(257):
            if cover[byte]:
                size, cover[byte] = size + 1, 0
            elif size:
                cover[2 * count + 1], cover[2 * count + 2] = byte - size, size
                count, size = count + 1, 0
        cover[0] = count


@inlined
def _cell(table: Array, token: int, group: int) -> int:
    key, last = group << 32 | token, len(table) - 1
    cell = ((token + (group << 20)) * 0x61C88647 & 0xFFFFFFFF) * len(table) >> 32
    while (table[np.uintp(cell), _KEY] != key) & (table[np.uintp(cell), _KEY] != 0):
        cell = cell + 1 & last
    return cell


@inlined
def may_have(sieve: Sieve, token: int) -> int:
    """Unlike `bits_of`, this takes no branch."""
    return wide(sieve.flags[np.uintp(token & len(sieve.flags) - 1)])


@inlined
def bits_of(sieve: Sieve, token: int, group: int) -> int:
    return wide(sieve.table[np.uintp(_cell(sieve.table, token, group)), _VALUE])


@inlined
def ranges_of(cover: Array, first: int) -> Ranges:
    at = 2 * first
    return cover[at + 1], cover[at + 2], cover[at + 3], cover[at + 4], cover[at + 5], cover[at + 6]


@inlined
def covered(text: StoredText, at: int, cover: Array, first_ranges: Ranges) -> int:
    """A bit for each token of a block that a cover lets through. Its first ranges can stay in registers."""
    bits = _in_ranges(text, at, first_ranges)
    for first in range(_AT_ONCE, cover[0], _AT_ONCE):
        bits |= _in_ranges(text, at, ranges_of(cover, first))
    return bits


@inlined
def _in_ranges(text: StoredText, at: int, ranges: Ranges) -> int:
    one, one_size, two, two_size, three, three_size = ranges
    bits = bytes_between(text.firsts, at, one, one + one_size)
    bits |= bytes_between(text.firsts, at, two, two + two_size)
    return bits | bytes_between(text.firsts, at, three, three + three_size)
