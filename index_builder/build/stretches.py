"""A run's documents as the passes over the text see them."""

from typing import NamedTuple

import numpy as np

from index_builder.build.lexicon import BREAK, Lexicon
from index_builder.build.tokens import Tokens
from index_builder.format.vocabulary import are_parts
from index_builder.kernels import Array, inlined, wide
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


class More(NamedTuple):
    """The tokens and words of chunks that have several. MORE is the chunk's number, or else -1."""

    code_offsets: Array
    codes: Array
    term_offsets: Array
    terms: Array  # twice the term, plus one for a part of a word


def chunk_rows(lexicon: Lexicon, tokens: Tokens) -> tuple[Array, More]:
    held, codes = lexicon.held, tokens.of_chunk
    terms, counts = lexicon.word_terms[held.items], np.diff(held.offsets)
    rows = np.empty((len(counts), 4), np.int32)
    rows[:, WIDTH], rows[:, CODE] = lexicon.widths, codes.items[codes.offsets[:-1]]
    rows[:, TERM] = np.where(counts, np.append(terms, 0)[held.offsets[:-1]], NO_TERM)
    rows[:, MORE] = np.where(counts > 1, np.arange(len(counts)), -1)
    return rows, More(*codes, held.offsets, 2 * terms + are_parts(lexicon.words, held.items))


@inlined
def list_terms(rows: Array, more: More, numbers: Array, kinds: Array, found: Array, sizes: Array) -> int:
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
        chunk = rows[row, MORE]
        if chunk >= 0:
            for term in more.terms[more.term_offsets[chunk] + 1 : more.term_offsets[chunk + 1]]:
                at = np.uintp(count)
                found[at, FOUND_TERM], found[at, FOUND_COLUMN], found[at, FOUND_PART] = (
                    term >> 1,
                    column,
                    term & 1,
                )
                count += 1
        size += width
        column = kind if width else column
    sizes[kind] += size
    return count
