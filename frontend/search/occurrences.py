"""Where a query's words stand in one document, and in what kind of line."""

import threading
from typing import NamedTuple

import numpy as np

from frontend.search.plan import SLOTS, Slots
from index_builder.format.elias_fano import Lists, expect, read_range, shape_of
from index_builder.format.lines import DESCRIPTION, GAP, OPENING_LINES, TITLE
from index_builder.format.outline import Outline
from index_builder.kernels import Array, inlined, kernel, lowest_one, wide

COLUMNS = 6
POSITION, FILLED, AS_TYPED, KIND, SPAN_START, SPAN_END = range(COLUMNS)
_INFLECTED_SHARE = 0.6


class Room(NamedTuple):
    found: Array  # a row for each position that has a word: the slots that it fills, and its span of text
    decoded: Array
    filled: Array  # by position in the document; left all zero
    is_filled: Array  # the same, as a bitmap
    by_slot: Array


class Rooms(threading.local):
    """Each thread's room for the longest document. Only the part that is used takes up memory."""

    def __init__(self, positions: int) -> None:
        found, decoded = np.empty((positions, COLUMNS), np.int64), np.empty(positions, np.int64)
        filled, is_filled = np.zeros(positions, np.int64), np.zeros(positions // 64 + 1, np.int64)
        self.room = Room(found, decoded, filled, is_filled, np.zeros(SLOTS))


@inlined
def expect_documents(lists: Lists, outline: Outline, slots: Slots, documents: Array) -> None:
    for row in range(len(slots.words) + 1):
        data = lists.data if row < len(slots.words) else outline.spans.data
        shape = shape_of(lists, slots.words[row, 0]) if row < len(slots.words) else shape_of(outline.spans, 0)
        for document in documents:
            expect(data, shape, outline.openings[OPENING_LINES * document])


@kernel
def find_occurrences(lists: Lists, outline: Outline, slots: Slots, document: int, room: Room) -> int:
    """Fill `room.found`, in order of position, and return how many rows it has."""
    found, decoded, filled, is_filled, _ = room
    openings = outline.openings[OPENING_LINES * document :]
    start, end = wide(openings[TITLE]), wide(openings[OPENING_LINES])
    for row in range(len(slots.words)):
        bits = slots.words[row, 1] | slots.words[row, 2] << SLOTS
        for position in decoded[: read_range(lists, slots.words[row, 0], start, end, decoded)[1]]:
            filled[np.uintp(position - start)] |= bits
            is_filled[np.uintp(position - start >> 6)] |= 1 << (position - start & 63)
    count = 0
    for block in range((end - start >> 6) + 1):
        bits, is_filled[block] = is_filled[block], 0
        while bits:
            place = 64 * block + lowest_one(bits)
            found[count, POSITION], found[count, FILLED] = start + place, filled[place] & (1 << SLOTS) - 1
            found[count, AS_TYPED], filled[place] = filled[place] >> SLOTS, 0
            count += 1
            bits &= bits - 1
    if slots.followers:
        count = keep_whole_phrases(found, count, slots.followers)

    first_span, spans = read_range(outline.spans, 0, wide(openings[GAP]), end, decoded)
    decoded[spans] = end - 1
    span = 0
    for row in range(count):
        if found[row, POSITION] < openings[GAP]:
            kind = TITLE + (found[row, POSITION] >= openings[DESCRIPTION])
            span_start, span_end = openings[kind], openings[kind + 1] - 1
        else:
            while decoded[span + 1] <= found[row, POSITION]:
                span += 1
            kind, span_start, span_end = (
                outline.span_kinds[first_span + span],
                decoded[span],
                decoded[span + 1],
            )
        found[row, KIND], found[row, SPAN_START], found[row, SPAN_END] = kind, span_start, span_end
    return count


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
        for column in range(KIND):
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
def span_fit(slots: Slots, found: Array, first: int, count: int) -> tuple[float, float, int]:
    """For the span that row `first` is in: the share of the query that it has from there on, the share of it
    that is the query, and the first row after it."""
    filled, useful = 0, 0.0
    row = first
    while row < count and found[row, SPAN_START] == found[first, SPAN_START]:
        useful += (found[row, FILLED] & ~filled != 0) * (1.0 if found[row, AS_TYPED] else _INFLECTED_SHARE)
        filled |= found[row, FILLED]
        row += 1
    whole = max(weight_of(slots, (1 << len(slots.weights)) - 1), 1e-9)
    return weight_of(slots, filled) / whole, useful / (found[first, SPAN_END] - found[first, SPAN_START]), row
