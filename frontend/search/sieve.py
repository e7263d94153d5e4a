"""Picks the tokens of some words out of the stored text: roughly by their first bytes, then exactly."""

from typing import NamedTuple

import numpy as np

from index_builder.format.stored_text import StoredText
from index_builder.format.tokens import WordTokens
from index_builder.kernels import Array, bytes_between, inlined, kernel, wide

WORD, BITS, GROUP = range(3)
_KEY, _VALUE = range(2)
_BOUNDS = 258  # how many ranges, and then their starts and ends


class Sieve(NamedTuple):
    table: Array  # a hash table from a token and a group to its bits
    covers: Array  # for each group, the ranges of first bytes that its tokens have


def sieve_for(tokens: WordTokens, rows: Array, groups: int = 1) -> Sieve:
    """Each row has a word, the bits that its tokens are to get, and a group. They are in order of group."""
    cells = 1 << (4 * _count_tokens(tokens.of_word.offsets, rows) + 32).bit_length()
    sieve = Sieve(np.zeros((cells, 2), np.int64), np.zeros((groups, _BOUNDS), np.int16))
    _fill(tokens, rows, *sieve)
    return sieve


@kernel
def _count_tokens(offsets: Array, rows: Array) -> int:
    count = 0
    for row in range(len(rows)):
        count += offsets[rows[row, WORD] + 1] - offsets[rows[row, WORD]]
    return count


@kernel
def _fill(tokens: WordTokens, rows: Array, table: Array, covers: Array) -> None:
    offsets, items = tokens.of_word
    for row in range(len(rows)):
        word, group = rows[row, WORD], rows[row, GROUP]
        for token in items[offsets[word] : offsets[word + 1]]:
            cell = _cell(table, token, group)
            table[cell, _KEY] = group << 32 | token
            table[cell, _VALUE] |= rows[row, BITS]
            covers[group, tokens.first_bytes[token]] = 1
    for cover in covers:
        # The flags become bounds in place: those of the line kinds are clear, which keeps writing behind reading.
        count = 0
        for byte in range(1, _BOUNDS - 1):
            if cover[byte] != count & 1:
                count += 1
                cover[count] = byte
        cover[0] = count >> 1


@inlined
def _cell(table: Array, token: int, group: int) -> int:
    key, last = group << 32 | token, len(table) - 1
    cell = key * 0x2545F4914F6CDD1D >> 36 & last
    while (table[np.uintp(cell), _KEY] != key) & (table[np.uintp(cell), _KEY] != 0):
        cell = cell + 1 & last
    return cell


@inlined
def bits_of(sieve: Sieve, token: int, group: int) -> int:
    return wide(sieve.table[np.uintp(_cell(sieve.table, token, group)), _VALUE])


@inlined
def covered(text: StoredText, at: int, sieve: Sieve, group: int) -> int:
    """A bit for each token of a block that may be one of a group's."""
    cover, bits = sieve.covers[np.uintp(group)], 0
    for part in range(cover[0]):
        bits |= bytes_between(text.firsts, at, cover[np.uintp(2 * part + 1)], cover[np.uintp(2 * part + 2)])
    return bits
