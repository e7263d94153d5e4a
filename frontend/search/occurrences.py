"""Where a query's words stand in one document, and in what kind of line."""

import threading
from typing import NamedTuple

import numpy as np

from frontend.search.deadline import has_expired
from frontend.search.plan import SLOTS, TYPED, Slots
from frontend.search.sieve import bits_of, covered, may_have, ranges_of
from index_builder.arrays import Array
from index_builder.format.stored_text import (
    BLOCK,
    StoredText,
    before,
    expect_rest,
    lines_in,
    rest_of,
    rests_in,
    separators_in,
    token_at,
    words_in_line,
)
from index_builder.jit.instructions import bit_length, count_ones, lowest_one, prefetch
from index_builder.jit.kernels import called, inlined, kernel

COLUMNS = 6
# Its count among the document's words, its slots, its line's kind and place, and its own place.
POSITION, FILLED, AS_TYPED, KIND, LINE, AT = range(COLUMNS)
_INFLECTED_SHARE = 0.6
_POLL_MASK = 4095  # the clock is read once in this many tokens
_EXPECTED = 1024  # tokens; past these, the processor has seen where a scan is going


class Room(NamedTuple):
    found: Array  # a row for each position that has one of the words
    by_slot: Array


class Rooms(threading.local):
    """Each thread's room for the longest document. Only the part that is used takes up memory."""

    def __init__(self, tokens: int) -> None:
        self.room = Room(np.empty((tokens + 1, COLUMNS), np.int64), np.zeros(SLOTS))


@inlined
def expect_document(text: StoredText, document: int) -> None:
    start = text.starts[document]
    end = min(text.starts[document + 1], start + _EXPECTED) + BLOCK
    for at in range(start, end, BLOCK):
        prefetch(text.firsts, at)
    for at in range(start, end, 2 * BLOCK):
        expect_rest(text, at)


@called
def find_occurrences(text: StoredText, slots: Slots, document: int, found: Array, timer: Array) -> int:
    """Fill `found`, in order of position, and return how many rows it has."""
    line, end = text.starts[document], text.starts[document + 1]
    cover, rest = slots.sieve.covers[0], rest_of(text, line)
    ranges, count, position = ranges_of(cover, 0), 0, 0
    for at in range(line, end, BLOCK):
        if at & _POLL_MASK < BLOCK and has_expired(timer):
            return 0
        words, lines = ~separators_in(text, at), lines_in(text, at)
        likely = covered(text, at, cover, ranges) & before(at, end)
        while likely:
            earlier, place, row = ~likely & likely - 1, at + lowest_one(likely), np.uintp(count)
            likely &= likely - 1
            token = token_at(text, place, rest + rests_in(text, at, earlier))
            last_line = bit_length(lines & earlier)
            found[row, FILLED], found[row, POSITION] = token, position + count_ones(words & earlier)
            found[row, LINE], found[row, AT] = max(line, (at + last_line - 1) * (last_line > 0)), place
            count += may_have(slots.sieve, token)
        line = max(line, (at + bit_length(lines) - 1) * (lines != 0))
        position, rest = position + count_ones(words), rest + rests_in(text, at, -1)
    count = _fill_slots(text, slots, found, count)
    return keep_whole_phrases(found, count, slots.followers) if slots.followers else count


@inlined
def _fill_slots(text: StoredText, slots: Slots, found: Array, count: int) -> int:
    """The rows come with their token in FILLED. Those that fill no slot are dropped."""
    kept = 0
    for candidate in found[:count]:
        bits, row = bits_of(slots.sieve, candidate[FILLED], 0), np.uintp(kept)
        found[row, POSITION] = candidate[POSITION]
        found[row, LINE] = candidate[LINE]
        found[row, AT] = candidate[AT]
        found[row, FILLED], found[row, AS_TYPED] = bits & ~TYPED, bits >> SLOTS
        found[row, KIND] = text.firsts[np.uintp(candidate[LINE])]
        kept += bits != 0
    return kept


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
