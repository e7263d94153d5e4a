"""A table of each chunk's terms and token codes, through which the passes over a segment read its text."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.dictionary.lexicon import BREAK, Lexicon
from index_builder.build.dictionary.tokens import Tokens
from index_builder.format.codecs.groups import Groups
from index_builder.format.vocabulary import are_parts
from index_builder.jit.kernels import inlined, kernel, wide
from index_builder.scoring import field_of

# A row for each chunk. Most have one token and at most one word, and then need nothing but their row.
WIDTH, TERM, CODE, OVERFLOW = range(4)
NO_TERM = -1
FOUND_TERM, FOUND_FIELD, FOUND_PART = range(3)


class EncodedBatch(NamedTuple):
    """A segment's documents, with its part of the table."""

    rows: Array  # for the segment's own chunks, so that they stay in the processor's cache
    numbers: Array  # of rows
    offsets: Array
    kinds: Array  # of each line
    line_offsets: Array
    documents: Array  # the one that each record becomes, or -1


def chunk_rows(lexicon: Lexicon, tokens: Tokens) -> tuple[Array, Array]:
    """The table's rows, and an overflow array for chunks of several words.

    At a chunk's OVERFLOW stand the count of its further words; for each, `term << 1 | is_part`; and then the
    codes of its further tokens.
    """
    words, codes = lexicon.chunk_words, tokens.of_chunk
    terms = 2 * lexicon.word_terms[words.items] + are_parts(lexicon.words, words.items)
    rows = np.empty((len(lexicon.widths), 4), np.int32)
    overflow = np.empty(len(terms) + len(codes.items), np.int32)
    _fill_rows(lexicon.widths, Groups(words.offsets, terms), codes, rows, overflow)
    return rows, overflow


@kernel
def _fill_rows(widths: Array, terms: Groups, codes: Groups, rows: Array, overflow: Array) -> None:
    size = 0
    for chunk in range(len(rows)):
        first, end, code = terms.offsets[chunk], terms.offsets[chunk + 1], codes.offsets[chunk]
        rows[chunk, WIDTH], rows[chunk, CODE] = widths[chunk], codes.items[code]
        rows[chunk, TERM] = terms.items[first] >> 1 if end > first else NO_TERM
        rows[chunk, OVERFLOW] = size if end > first + 1 else -1
        if end > first + 1:
            overflow[size] = end - first - 1
            for word in range(1, end - first):
                overflow[size + word] = terms.items[first + word]
            size += end - first
            for token in range(1, widths[chunk]):
                overflow[size], size = codes.items[code + token], size + 1


@inlined
def overflow_code(overflow: Array, first: int, token: int) -> int:
    return wide(overflow[first + overflow[first] + token])


@inlined
def list_terms(rows: Array, overflow: Array, numbers: Array, kinds: Array, found: Array, sizes: Array) -> int:
    """Put a row in `found` for each word of some lines: its term, its field, and whether it is a part.

    Returns their count, and adds the positions that they take to `sizes`, by kind.
    """
    count = line = kind = field = later_field = size = 0
    for number in numbers:
        row = np.uintp(number)
        width = rows[row, WIDTH]
        if width == BREAK:
            sizes[kind] += size
            kind, size = wide(kinds[line]), 0
            line, field, later_field = line + 1, field_of(kind, True), field_of(kind, False)
            continue
        # Branchless: the row is always written, and counted only if the chunk has a term.
        at = np.uintp(count)
        found[at, FOUND_TERM], found[at, FOUND_FIELD], found[at, FOUND_PART] = rows[row, TERM], field, 0
        count += rows[row, TERM] != NO_TERM
        if rows[row, OVERFLOW] >= 0:
            for word in range(overflow[np.uintp(rows[row, OVERFLOW])]):
                at, term = np.uintp(count), overflow[np.uintp(rows[row, OVERFLOW] + 1 + word)]
                found[at, FOUND_TERM] = term >> 1
                found[at, FOUND_FIELD] = field
                found[at, FOUND_PART] = term & 1
                count += 1
        size += width
        field = later_field if width else field
    sizes[kind] += size
    return count
