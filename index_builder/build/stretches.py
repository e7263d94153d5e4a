"""A run's documents as the passes over the text see them."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.lexicon import BREAK, Lexicon
from index_builder.build.tokens import Tokens
from index_builder.format.groups import Groups
from index_builder.format.vocabulary import are_parts
from index_builder.jit.kernels import inlined, kernel, wide
from index_builder.scoring import column_of

# A row for each chunk. Most have one token and at most one word, and then need nothing but their row.
WIDTH, TERM, CODE, MORE = range(4)
NO_TERM = -1
FOUND_TERM, FOUND_COLUMN, FOUND_PART = range(3)


class Stretch(NamedTuple):
    """Some consecutive records."""

    rows: Array  # for the run's own chunks, so that they stay in the processor's cache
    numbers: Array  # of rows
    offsets: Array
    kinds: Array  # of each line
    line_offsets: Array
    documents: Array  # the one that each record becomes, or -1


def chunk_rows(lexicon: Lexicon, tokens: Tokens) -> tuple[Array, Array]:
    """Also returns what the rows have no room for. From a chunk's MORE on stand the count of its further words;
    for each of them twice its term, plus one if it is a part; and then the codes of its further tokens."""
    held, codes = lexicon.held, tokens.of_chunk
    terms = 2 * lexicon.word_terms[held.items] + are_parts(lexicon.words, held.items)
    rows = np.empty((len(lexicon.widths), 4), np.int32)
    more = np.empty(len(terms) + len(codes.items), np.int32)
    _fill_rows(lexicon.widths, Groups(held.offsets, terms), codes, rows, more)
    return rows, more


@kernel
def _fill_rows(widths: Array, terms: Groups, codes: Groups, rows: Array, more: Array) -> None:
    size = 0
    for chunk in range(len(rows)):
        first, end, code = terms.offsets[chunk], terms.offsets[chunk + 1], codes.offsets[chunk]
        rows[chunk, WIDTH], rows[chunk, CODE] = widths[chunk], codes.items[code]
        rows[chunk, TERM] = terms.items[first] >> 1 if end > first else NO_TERM
        rows[chunk, MORE] = size if end > first + 1 else -1
        if end > first + 1:
            more[size] = end - first - 1
            for word in range(1, end - first):
                more[size + word] = terms.items[first + word]
            size += end - first
            for token in range(1, widths[chunk]):
                more[size], size = codes.items[code + token], size + 1


@inlined
def further_code(more: Array, first: int, token: int) -> int:
    return wide(more[first + more[first] + token])


@inlined
def list_terms(rows: Array, more: Array, numbers: Array, kinds: Array, found: Array, sizes: Array) -> int:
    """Put a row in `found` for each word of some lines: its term, its column in a tally, and whether it is a part.

    Returns their count, and adds the positions that they take to `sizes`, by kind.
    """
    count = line = kind = column = size = 0
    for number in numbers:
        row = np.uintp(number)
        width = rows[row, WIDTH]
        if width == BREAK:
            sizes[kind] += size
            kind, size = wide(kinds[line]), 0
            line, column = line + 1, column_of(kind, True)
            continue
        # The term is written even if there is none: that is cheaper than asking.
        at = np.uintp(count)
        found[at, FOUND_TERM], found[at, FOUND_COLUMN], found[at, FOUND_PART] = rows[row, TERM], column, 0
        count += rows[row, TERM] != NO_TERM
        if rows[row, MORE] >= 0:
            for word in range(more[np.uintp(rows[row, MORE])]):
                at, term = np.uintp(count), more[np.uintp(rows[row, MORE] + 1 + word)]
                found[at, FOUND_TERM] = term >> 1
                found[at, FOUND_COLUMN] = column
                found[at, FOUND_PART] = term & 1
                count += 1
        size += width
        column = kind if width else column
    sizes[kind] += size
    return count
