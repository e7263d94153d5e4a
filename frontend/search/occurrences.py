"""Where a query's words stand in one document, and in what kind of line."""

import threading
from typing import NamedTuple

import numpy as np

from frontend.search.plan import SLOTS, TYPED, Slots
from frontend.search.sieve import bits_of, covered
from index_builder.format.lines import URL
from index_builder.format.stored_text import (
    BLOCK,
    FIRST,
    REST,
    StoredText,
    before,
    expect,
    lines_in,
    rests_in,
    separators_in,
    token_at,
    words_in_line,
)
from index_builder.kernels import Array, bit_length, count_ones, inlined, kernel, lowest_one

COLUMNS = 7
# Its count among the document's words, its slots, its line's kind and place, its own place and its rest's.
POSITION, FILLED, AS_TYPED, KIND, LINE, AT, REST_AT = range(COLUMNS)
_INFLECTED_SHARE = 0.6


class Room(NamedTuple):
    found: Array  # a row for each position that has one of the words
    by_slot: Array


class Rooms(threading.local):
    """Each thread's room for the longest document. Only the part that is used takes up memory."""

    def __init__(self, tokens: int) -> None:
        self.room = Room(np.empty((tokens + 1, COLUMNS), np.int64), np.zeros(SLOTS))


@inlined
def expect_documents(text: StoredText, documents: Array) -> None:
    for document in documents:
        expect(text, document, FIRST)
        expect(text, document, REST)


@kernel
def find_occurrences(text: StoredText, slots: Slots, document: int, found: Array) -> int:
    """Fill `found`, in order of position, and return how many rows it has. The URL is left out."""
    line, rest, end = (
        text.starts[document, FIRST],
        text.starts[document, REST],
        text.starts[document + 1, FIRST],
    )
    count = position = 0
    for at in range(line, end, BLOCK):
        words, lines = ~separators_in(text, at), lines_in(text, at)
        likely = covered(text, at, slots.sieve, 0) & before(at, end)
        while likely:
            earlier, place, row = ~likely & likely - 1, at + lowest_one(likely), np.uintp(count)
            likely &= likely - 1
            own_line = at + bit_length(lines & earlier) - 1 if lines & earlier else line
            kind, own_rest = text.firsts[np.uintp(own_line)], rest + rests_in(text, at, earlier)
            bits = bits_of(slots.sieve, token_at(text, place, own_rest), 0)
            found[row, POSITION] = position + count_ones(words & earlier)
            found[row, FILLED], found[row, AS_TYPED] = bits & ~TYPED, bits >> SLOTS
            found[row, KIND], found[row, LINE], found[row, AT], found[row, REST_AT] = (
                kind,
                own_line,
                place,
                own_rest,
            )
            count += (bits != 0) & (kind != URL)
        line = at + bit_length(lines) - 1 if lines else line
        position, rest = position + count_ones(words), rest + rests_in(text, at, -1)
    return keep_whole_phrases(found, count, slots.followers) if slots.followers else count


@kernel
def keep_whole_phrases(found: Array, count: int, followers: int) -> int:
    """A phrase's words count only where all of it stands: one pass looks behind each word, one ahead."""
    for row in range(count):
        is_next = row > 0 and found[row - 1, POSITION] + 1 == found[row, POSITION]
        found[row, FILLED] &= ~followers | (found[row - 1, FILLED] << 1 if is_next else 0)
    for row in range(count - 1, -1, -1):
        is_next = row + 1 < count and found[row, POSITION] + 1 == found[row + 1, POSITION]
        found[row, FILLED] &= ~(followers >> 1) | (found[row + 1, FILLED] >> 1 if is_next else 0)
    kept = 0
    for row in range(count):
        for column in range(COLUMNS):
            found[kept, column] = found[row, column]
        kept += found[row, FILLED] != 0
    return kept


@inlined
def weight_of(slots: Slots, filled: int) -> float:
    weight = 0.0
    while filled:
        weight += slots.weights[np.uintp(lowest_one(filled))]
        filled &= filled - 1
    return weight


@inlined
def line_fit(
    text: StoredText, slots: Slots, found: Array, first: int, count: int
) -> tuple[float, float, int]:
    """For the line that row `first` is in: the share of the query that it has from there on, the share of it
    that is the query, and the first row after it."""
    filled, useful = 0, 0.0
    row = first
    while row < count and found[row, LINE] == found[first, LINE]:
        useful += (found[row, FILLED] & ~filled != 0) * (1.0 if found[row, AS_TYPED] else _INFLECTED_SHARE)
        filled |= found[row, FILLED]
        row += 1
    whole = max(weight_of(slots, (1 << len(slots.weights)) - 1), 1e-9)
    return weight_of(slots, filled) / whole, useful / words_in_line(text, found[first, LINE]), row
