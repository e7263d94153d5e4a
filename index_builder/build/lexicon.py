"""Runs the analyzer once on each different chunk, and numbers the words and terms that come out."""

from typing import NamedTuple

import numpy as np

from index_builder.build.interning import Interner
from index_builder.format.lines import BODY, LINE_KINDS, OPENING_LINES
from index_builder.format.names import term_code
from index_builder.format.strings import Strings
from index_builder.format.vocabulary import PART, are_parts, key_ending
from index_builder.kernels import Array, inlined, joined, offsets_of, wide
from index_builder.rules.words import MASK
from index_builder.scoring import LEADS, word_shares
from index_builder.text.analysis import analyze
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
    widths = np.zeros(chunks.size, np.int64)
    columns: list[list[Array]] = [[], [], [], []]
    for first in range(0, chunks.size, _BATCH):
        batch = chunks.as_text(first, first + _BATCH)
        analyses = list(map(analyze, batch))
        atom_counts = np.array([len(atoms) for atoms, _ in analyses], np.int64)
        extras = [(owner, *extra) for owner, (_, found) in enumerate(analyses) if found for extra in found]
        owners = np.repeat(np.arange(len(batch)), atom_counts)
        places = np.arange(len(owners)) - offsets_of(atom_counts)[owners]
        is_atom = np.arange(len(owners) + len(extras)) < len(owners)
        owners = first + np.append(owners, np.array([owner for owner, _, _ in extras], np.int64))
        places = np.append(places, np.array([place for _, place, _ in extras], np.int64))
        written = [atom for atoms, _ in analyses for atom in atoms] + [word for _, _, word in extras]
        tags = languages[owners]
        tags[~is_atom] |= np.array([_PART_TAG * word.isalnum() for _, _, word in extras], np.uint8)
        found = spellings.add(Strings.of(written), tags)
        order = np.argsort(owners << 32 | places, kind="stable")  # a word's positions must rise
        for column, values in zip(columns, (owners, places, found, is_atom), strict=True):
            column.append(values[order].astype(np.int32))
        widths[first : first + len(batch)] = atom_counts
        # A masked word keeps its place, so that its neighbours don't become a phrase.
        widths[
            [first + place for place in np.flatnonzero(atom_counts == 0).tolist() if MASK in batch[place]]
        ] = 1
    widths[:LINE_KINDS] = np.arange(LINE_KINDS) < OPENING_LINES
    owners, places, found, is_atom = (joined(column, np.int32) for column in columns)
    words, word_numbers, terms, word_terms = _number_words(spellings)

    entries = np.column_stack([np.append(word_numbers[found], 0), np.append(places, 0)]).astype(np.int32)
    counts = np.bincount(owners, minlength=chunks.size)
    offsets = offsets_of(counts)
    rows = np.column_stack([widths, counts, entries[offsets[:-1], WORD], offsets[:-1]]).astype(np.int32)
    codes = term_code(word_terms[entries[:-1, WORD]].astype(np.int64)) * is_atom
    table = ChunkTable(rows, entries, word_terms, word_shares(are_parts(words)))
    return Lexicon(table, words, terms, np.diff(offsets_of(codes)[offsets]))


def _number_words(spellings: Interner) -> tuple[Strings, Array, Strings, Array]:
    """The sorted words, each spelling's number among them, the sorted terms, and each word's term."""
    stems = Interner()
    key_parts, stem_parts, members = [], [], []
    for tag in np.unique(spellings.languages).tolist():
        language, mark = tag & ~_PART_TAG, PART if tag & _PART_TAG else ""
        ending = key_ending(language)
        numbers = np.flatnonzero(spellings.languages == tag)
        members.append(numbers)
        for first in range(0, len(numbers), _BATCH):
            written = spellings.strings.take(numbers[first : first + _BATCH]).as_text()
            folded = [word if word.isascii() else fold(word) for word in written]
            pairs = zip(folded, written, strict=True)
            word_keys = [f"{plain}{ending}{'' if plain == word else word}{mark}" for plain, word in pairs]
            key_parts.append(Strings.of(word_keys))
            stem_parts.append(stems.add(Strings.of([stem + ending for stem in stems_of(folded, language)])))
    keys = Strings.joined(key_parts)
    word_order, term_order = keys.sorted_order(), stems.strings.sorted_order()
    word_numbers = inverse(joined(members)[word_order])
    word_terms = inverse(term_order)[joined(stem_parts)[word_order]]
    return keys.take(word_order), word_numbers, stems.strings.take(term_order), word_terms


def inverse(order: Array) -> Array:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places


@inlined
def list_words(table: ChunkTable, tokens: Array, found: Array, sizes: Array) -> int:
    """Put a row in `found` for each word of some chunks: the word, its position, and its line's kind.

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
        column = LEADS if (kind == BODY) & (position == line_start) else kind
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
