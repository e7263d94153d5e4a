"""Where a query's words stand in one document, and in what kind of line."""

import numpy as np

from frontend.search.deadline import has_expired
from frontend.search.matching.thread_buffer import ThreadBuffer
from frontend.search.matching.token_filter import SLOTS, TYPED, bits_of, candidates_in, may_have, ranges_of
from frontend.search.matching.weighting import Slots
from index_builder.arrays import Array
from index_builder.format.lines import BOILERPLATE, HIDDEN
from index_builder.format.stored_text import (
    BLOCK,
    StoredText,
    before,
    is_beyond,
    lines_in,
    prefetch_rest,
    rest_of,
    rests_in,
    separators_in,
    token_at,
    words_in_line,
)
from index_builder.jit.instructions import bit_length, count_ones, lowest_one, prefetch
from index_builder.jit.kernels import called, inlined, kernel, wide

COLUMNS = 6
# The columns of an occurrence: its word position, the slots that it fills, whether it is spelt as typed,
# its line's kind, its line's offset in the stored text, and its own offset.
# The kind of a line that is not the page's own is given as BOILERPLATE.
POSITION, FILLED, AS_TYPED, KIND, LINE, AT = range(COLUMNS)
_INFLECTED_SHARE = 0.6  # what an inflection counts for, against the word as typed
_POLL_MASK = 4095  # the clock is read once in this many tokens
_PREFETCHED = 1024  # tokens; past these, the hardware prefetcher takes over
OCCURRENCES = ThreadBuffer((1 << 16, COLUMNS))  # of one document


@inlined
def prefetch_document(text: StoredText, document: int) -> None:
    start = text.starts[document]
    end = min(text.starts[document + 1], start + _PREFETCHED) + BLOCK
    for at in range(start, end, BLOCK):
        prefetch(text.firsts, at)
    for at in range(start, end, 2 * BLOCK):
        prefetch_rest(text, at)


@called
def find_occurrences(text: StoredText, slots: Slots, document: int, rows: Array, timer: Array) -> int:
    """Put each occurrence in `rows`, in order of position, and return their count."""
    line, end = text.starts[document], text.starts[document + 1]
    byte_ranges, rest = slots.token_filter.byte_ranges[0], rest_of(text, line)
    ranges, count, resolved, position = ranges_of(byte_ranges, 0), 0, 0, 0
    for at in range(line, end, BLOCK):
        if at & _POLL_MASK < BLOCK and has_expired(timer):
            return 0
        words, lines = ~separators_in(text, at), lines_in(text, at)
        likely = candidates_in(text, at, byte_ranges, ranges) & before(at, end)
        while likely:
            earlier, place, row = ~likely & likely - 1, at + lowest_one(likely), np.uintp(count)
            likely &= likely - 1
            token = token_at(text, place, rest + rests_in(text, at, earlier))
            last_line = bit_length(lines & earlier)
            rows[row, FILLED], rows[row, POSITION] = (token, position + count_ones(words & earlier))
            rows[row, LINE], rows[row, AT] = (max(line, (at + last_line - 1) * (last_line > 0)), place)
            count += may_have(slots.token_filter, token)
        line = max(line, (at + bit_length(lines) - 1) * (lines != 0))
        position, rest = position + count_ones(words), rest + rests_in(text, at, -1)
        if at + BLOCK >= end or count + BLOCK > len(rows):
            count = _fill_slots(text, slots, rows, resolved, count)
            count = keep_whole_phrases(rows, count, slots.followers) if slots.followers else count
            count = resolved = _thin_out(rows, count) if at + BLOCK < end else count
    for variant in range(len(slots.stands_for)):
        bit = 1 << len(slots.weights) + variant
        for found in rows[:count]:
            found[FILLED] = found[FILLED] & ~bit | (slots.stands_for[variant] if found[FILLED] & bit else 0)
    return count


@inlined
def _thin_out(rows: Array, count: int) -> int:
    """Make room in a full buffer: of its second half, keep only the first occurrence of each slot."""
    kept, seen = min(count, len(rows) // 2), 0
    for row in range(kept, count):
        for column in range(COLUMNS):
            rows[kept, column] = rows[row, column]
        kept += rows[row, FILLED] & ~seen != 0
        seen |= rows[row, FILLED]
    return kept


@inlined
def _fill_slots(text: StoredText, slots: Slots, rows: Array, first: int, count: int) -> int:
    """The rows from `first` on come with their token in FILLED. Those that fill no slot are dropped."""
    kept = first
    for candidate in rows[first:count]:
        bits, row = bits_of(slots.token_filter, candidate[FILLED], 0), np.uintp(kept)
        rows[row, POSITION] = candidate[POSITION]
        rows[row, LINE] = candidate[LINE]
        rows[row, AT] = candidate[AT]
        rows[row, FILLED], rows[row, AS_TYPED] = bits & ~TYPED, bits >> SLOTS
        kind = wide(text.firsts[np.uintp(candidate[LINE])])
        rows[row, KIND] = BOILERPLATE if is_beyond(kind, BOILERPLATE) else kind
        kept += (bits != 0) & (kind != HIDDEN)
    return kept


@kernel
def keep_whole_phrases(rows: Array, count: int, followers: int) -> int:
    """A phrase's words count only where all of it stands: one pass looks behind each word, one ahead."""
    for row in range(count):
        is_next = row > 0 and rows[row - 1, POSITION] + 1 == rows[row, POSITION]
        rows[row, FILLED] &= ~followers | (rows[row - 1, FILLED] << 1 if is_next else 0)
    for row in range(count - 1, -1, -1):
        is_next = row + 1 < count and rows[row, POSITION] + 1 == rows[row + 1, POSITION]
        rows[row, FILLED] &= ~(followers >> 1) | (rows[row + 1, FILLED] >> 1 if is_next else 0)
    kept = 0
    for row in range(count):
        for column in range(COLUMNS):
            rows[kept, column] = rows[row, column]
        kept += rows[row, FILLED] != 0
    return kept


@inlined
def weight_of(slots: Slots, filled: int) -> float:
    weight = 0.0
    while filled:
        weight += slots.weights[np.uintp(lowest_one(filled))]
        filled &= filled - 1
    return weight


@inlined
def line_fit(text: StoredText, slots: Slots, rows: Array, first: int, count: int) -> tuple[float, float, int]:
    """For the line of row `first`: its recall (the share of the query's weight that it has), its precision (the
    share of its words that are the query's), and the first row after it."""
    filled, useful = 0, 0.0
    row = first
    while row < count and rows[row, LINE] == rows[first, LINE]:
        useful += (rows[row, FILLED] & ~filled != 0) * (1.0 if rows[row, AS_TYPED] else _INFLECTED_SHARE)
        filled |= rows[row, FILLED]
        row += 1
    whole = max(weight_of(slots, (1 << len(slots.weights)) - 1), 1e-9)
    return weight_of(slots, filled) / whole, useful / words_in_line(text, rows[first, LINE]), row
