"""Runs the analyzer once on each different chunk, and numbers the words and terms that come out."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array, joined, offsets_of
from index_builder.build.interning import Interner
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import Strings
from index_builder.format.names import term_code
from index_builder.format.vocabulary import PART, key_ending
from index_builder.rules.words import MASK
from index_builder.text import analysis
from index_builder.text.analysis import as_written, find_words
from index_builder.text.folding import fold
from index_builder.text.languages import stems_of

_BATCH = 1 << 16
_PART_TAG = 0x80  # added to the language of a word that is part of an atom
BREAK = -1  # the width that marks a line break


class Lexicon(NamedTuple):
    words: Strings
    terms: Strings
    word_terms: Array
    # By chunk:
    widths: Array  # the positions that it takes
    codes: Array  # what it adds to the code of a name
    chunk_words: Groups  # its words, an atom first
    places: Array  # for each of those, its position in the chunk


def analyze_chunks(chunks: Strings, languages: Array) -> Lexicon:
    spellings = Interner(chunks.size)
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
    spelt, tags = spellings.strings, spellings.languages
    del spellings  # frees its hash table
    words, word_numbers, terms, word_terms = _number_words(spelt, tags)

    widths = np.bincount(owners, is_atom, chunks.size).astype(np.int32)
    others = np.flatnonzero(widths == 0)
    # A masked word keeps its place, so that its neighbours don't become a phrase.
    widths[others] = [BREAK if chunk == "\n" else MASK in chunk for chunk in chunks.take(others).each()]
    chunk_words = Groups.of(np.bincount(owners, minlength=chunks.size), word_numbers[found])
    atom_codes = term_code(word_terms[chunk_words.items].astype(np.int64)) * is_atom
    codes = np.diff(offsets_of(atom_codes)[chunk_words.offsets])
    return Lexicon(words, terms, word_terms, widths, codes, chunk_words, places)


def _number_words(spellings: Strings, tags: Array) -> tuple[Strings, Array, Strings, Array]:
    """The sorted words, each spelling's number among them, the sorted terms, and each word's term."""
    keys, stems = Interner(spellings.size), Interner(spellings.size)
    key_numbers, stem_numbers = np.empty((2, spellings.size), np.int32)
    for tag in np.flatnonzero(np.bincount(tags)).tolist():
        language, mark = tag & ~_PART_TAG, PART if tag & _PART_TAG else ""
        ending, members = key_ending(language), np.flatnonzero(tags == tag)
        for batch in np.split(members, range(_BATCH, len(members), _BATCH)):
            folded = spellings.take(batch).as_text()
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
