"""Runs the analyzer once on each different chunk, and numbers the words and terms that come out."""

from typing import NamedTuple

import numpy as np

from index_builder.build.interning import Interner
from index_builder.format.lines import LINE_KINDS, OPENING_LINES
from index_builder.format.names import term_code
from index_builder.format.strings import Strings
from index_builder.format.vocabulary import PART, are_parts, key_ending
from index_builder.kernels import Array, inlined, joined, offsets_of, wide
from index_builder.rules.words import MASK
from index_builder.scoring import column_of, word_shares
from index_builder.text import analysis
from index_builder.text.analysis import as_written, find_words
from index_builder.text.folding import fold
from index_builder.text.languages import stems_of

_BATCH = 1 << 16
_PART_TAG = 0x80  # added to the language of a word that is part of an atom
WIDTH, _COUNT, _FIRST_WORD, _FIRST_ENTRY = range(4)
WORD, PLACE, KIND = range(3)


class ChunkTable(NamedTuple):
    chunks: (
        Array  # a row for each chunk: its width, how many words it has, the first, and where they are listed
    )
    entries: Array  # a row for each word of each chunk: the word, and its place in the chunk
    word_terms: Array
    word_shares: Array  # what one use of each word adds to a tally


class Lexicon(NamedTuple):
    table: ChunkTable
    words: Strings
    terms: Strings
    codes: Array  # what each chunk adds to the code of a name


def analyze_chunks(chunks: Strings, languages: Array) -> Lexicon:
    """The first chunks must be the line breaks, one for each kind of line."""
    spellings = Interner()
    lower = np.frombuffer(bytearray(chunks.data).lower(), np.uint8)  # so that most spellings are seen once
    columns: list[list[Array]] = [[], [], [], []]
    for first in range(0, chunks.size, _BATCH):
        owners, starts, ends, places, roles = find_words(
            chunks.data, chunks.offsets[first:][: _BATCH + 1]
        ).T.copy()
        tags = languages[first + owners] | (roles == analysis.PART) * np.uint8(_PART_TAG)
        found = spellings.add_ranges(lower, starts, ends, tags)
        for column, values in zip(
            columns, (first + owners, places, found, roles == analysis.ATOM), strict=True
        ):
            column.append(values.astype(np.int32))
    owners, places, found, is_atom = (joined(column, np.int32) for column in columns)
    words, word_numbers, terms, word_terms = _number_words(spellings)

    widths = np.bincount(owners, is_atom, chunks.size)
    others = np.flatnonzero(widths == 0)
    # A masked word keeps its place, so that its neighbours don't become a phrase.
    widths[others] = [MASK in chunk for chunk in chunks.take(others).each()]
    widths[:OPENING_LINES] = 1
    entries = np.column_stack([np.append(word_numbers[found], 0), np.append(places, 0)]).astype(np.int32)
    counts = np.bincount(owners, minlength=chunks.size)
    offsets = offsets_of(counts)
    rows = np.column_stack([widths, counts, entries[offsets[:-1], WORD], offsets[:-1]]).astype(np.int32)
    codes = term_code(word_terms[entries[:-1, WORD]].astype(np.int64)) * is_atom
    table = ChunkTable(rows, entries, word_terms, word_shares(are_parts(words)))
    return Lexicon(table, words, terms, np.diff(offsets_of(codes)[offsets]))


def _number_words(spellings: Interner) -> tuple[Strings, Array, Strings, Array]:
    """The sorted words, each spelling's number among them, the sorted terms, and each word's term."""
    keys, stems = Interner(spellings.size), Interner(spellings.size)
    key_numbers, stem_numbers = np.empty((2, spellings.size), np.int32)
    for tag in np.flatnonzero(np.bincount(spellings.languages)).tolist():
        language, mark = tag & ~_PART_TAG, PART if tag & _PART_TAG else ""
        ending, members = key_ending(language), np.flatnonzero(spellings.languages == tag)
        for batch in np.split(members, range(_BATCH, len(members), _BATCH)):
            folded = spellings.strings.take(batch).as_text()
            word_keys = [word + ending + mark for word in folded]
            for place in [place for place, word in enumerate(folded) if not word.isascii()]:
                written = as_written(folded[place])
                folded[place] = plain = fold(written)
                word_keys[place] = plain + ending + ("" if plain == written else written) + mark
            key_numbers[batch] = keys.add(Strings.of(word_keys))
            stem_numbers[batch] = stems.add(
                Strings.of([stem + ending for stem in stems_of(folded, language)])
            )
    word_order, term_order = keys.strings.sorted_order(), stems.strings.sorted_order()
    word_numbers, word_terms = inverse(word_order)[key_numbers], np.empty(keys.size, np.int32)
    word_terms[word_numbers] = inverse(term_order)[stem_numbers]
    return keys.strings.take(word_order), word_numbers, stems.strings.take(term_order), word_terms


def inverse(order: Array) -> Array:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places


@inlined
def list_words(table: ChunkTable, tokens: Array, found: Array, sizes: Array) -> int:
    """Put a row in `found` for each word of some chunks: the word, its position, and its column in a tally.

    Returns their count, and adds the positions that they take to `sizes`, by kind.
    """
    count = position = kind = line_start = 0
    for token in tokens:
        chunk = np.uintp(token)
        if token < LINE_KINDS:
            sizes[kind] += position - line_start
            kind, line_start = token, position + table.chunks[chunk, WIDTH]
        # The first word is written even if there is none: that is cheaper than asking.
        row = np.uintp(count)
        column = column_of(kind, position == line_start)
        found[row, WORD], found[row, PLACE] = table.chunks[chunk, _FIRST_WORD], position
        found[row, KIND] = column
        for extra in range(1, table.chunks[chunk, _COUNT]):
            entry, row = np.uintp(table.chunks[chunk, _FIRST_ENTRY] + extra), np.uintp(count + extra)
            found[row, WORD], found[row, KIND] = table.entries[entry, WORD], column
            found[row, PLACE] = position + table.entries[entry, PLACE]
        count += table.chunks[chunk, _COUNT]
        position += table.chunks[chunk, WIDTH]
    sizes[kind] += position - line_start
    return count


def word_counts(table: ChunkTable, chunk_counts: Array) -> Array:
    weights = np.repeat(chunk_counts, table.chunks[:, _COUNT])
    return np.bincount(table.entries[:-1, WORD], weights, len(table.word_terms)).astype(np.int64)


@inlined
def words_in(table: ChunkTable, chunk: int) -> int:
    return wide(table.chunks[np.uintp(chunk), _COUNT])
