"""The two sorted dictionaries. A *word* is one spelling in one language; a *term* is a stem in one language.

A key is the folded text, a zero byte and the language's letter; a word's key then has its spelling, if folding
changed that. So all the keys for one folded text, or for one prefix, are neighbours. A word that is only part
of what was written, as `map` is of `HashMap`, counts as a spelling of its own, and its key ends in PART.
"""

from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np

from index_builder.arrays import Array
from index_builder.format.codecs.front_coding import TEXT_END
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.hashing import find, hash_table
from index_builder.format.codecs.strings import Strings, texts_in
from index_builder.format.container import Container, ContainerWriter
from index_builder.jit.instructions import PADDING
from index_builder.jit.kernels import kernel, wide
from index_builder.text.languages import stems_of

PART = "\1"
_PART_BYTE = ord(PART)
_PADDED = len(PADDING)
_FIRST_LETTER = ord("0")


def key_ending(language: int) -> str:
    return f"\0{chr(_FIRST_LETTER + language)}"


class Word(NamedTuple):
    folded: str
    written: str
    is_part: bool


class DictionaryEntry(msgspec.Struct, gc=False):
    """What a typed word stands for."""

    words: list[int]  # every spelling of its terms
    as_typed: list[int]  # those that are no inflection of it, and no part of another word
    terms: list[int]  # one in each language that has it
    languages: list[int]
    uses: int  # of the words
    typed_uses: int


def word_of_key(key: str) -> Word:
    folded, _, rest = key.partition("\0")
    return Word(folded, rest[1:].removesuffix(PART) or folded, rest.endswith(PART))


def are_parts(words: Strings, numbers: Array) -> Array:
    flags: Array = words.data[words.offsets[numbers + 1] - 1] == _PART_BYTE
    return flags


def write_vocabulary(
    writer: ContainerWriter,
    name: str,
    words: Strings,
    terms: Strings,
    word_terms: Array,
    uses: Array,
    languages: list[int],
) -> None:
    words.write(writer, f"{name}.words")
    terms.write(writer, f"{name}.terms")
    writer.pack(f"{name}.word_terms", word_terms, deltas=True)
    writer.pack(f"{name}.uses", uses.astype(np.uint32))
    writer.values[f"{name}.languages"] = languages


class Vocabulary:
    def __init__(self, container: Container, name: str) -> None:
        self.words = Strings.read(container, f"{name}.words")
        self.terms = Strings.read(container, f"{name}.terms")
        self.word_terms = container.unpacked(f"{name}.word_terms")
        self.uses = container.unpacked(f"{name}.uses")  # of each word
        self.languages: list[int] = container.values[f"{name}.languages"]
        each_term = Groups(np.arange(self.words.size + 1, dtype=np.int32), self.word_terms)
        self.term_words = each_term.inverted(self.terms.size)
        self._most_words = int(np.diff(self.term_words.offsets).max(initial=0))
        self._endings = [(language, key_ending(language)) for language in self.languages]

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        return (*self.terms, hash_table(self.terms), *self.term_words, *self.words, self.uses)

    def word(self, number: int) -> Word:
        return word_of_key(self.words.at(number))

    def folded(self, words: Array) -> list[str]:
        data, offsets = self.words
        out = np.empty((offsets[words + 1] - offsets[words]).sum(), np.uint8)
        return texts_in(out, _write_folded(data, offsets, np.ascontiguousarray(words, np.int64), out))

    def look_up(self, folded: str) -> DictionaryEntry:
        entry, found = DictionaryEntry([], [], [], [], 0, 0), np.empty(self._most_words, np.int32)
        for language, ending in self._endings:
            key = f"{stems_of([folded], language)[0]}{ending}{folded}".encode() + PADDING
            arguments = (*self._tables, np.frombuffer(key, np.uint8), found)
            term, count, typed, uses, typed_uses = _look_up(*arguments)
            if count:
                words = found[:count].tolist()
                entry.words += words
                entry.as_typed += words[:typed]
                entry.terms.append(term)
                entry.languages.append(language)
                entry.uses += uses
                entry.typed_uses += typed_uses
        return entry


@kernel
def _write_folded(keys: Array, offsets: Array, words: Array, out: Array) -> int:
    size = 0
    for word in words:
        at = wide(offsets[word])
        while keys[at]:
            out[size], size, at = keys[at], size + 1, at + 1
        out[size], size = TEXT_END, size + 1
    return size


@kernel
def _look_up(
    terms: Array,
    term_offsets: Array,
    cells: Array,
    word_ranges: Array,
    term_words: Array,
    words: Array,
    word_offsets: Array,
    uses: Array,
    key: Array,
    found: Array,
) -> tuple[int, int, int, int, int]:
    """`key` has a term's key and then a folded word. The term's words go into `found`, those spelt so first.

    Returns the term; the count of all its words, and of those; and the uses of both.
    """
    term_size = 2
    while key[term_size - 2]:
        term_size += 1
    term, spelling = find(terms, term_offsets, cells, key, term_size), key[term_size : len(key) - _PADDED + 1]
    count = typed = all_uses = typed_uses = 0
    for word in term_words[word_ranges[term] : word_ranges[term + 1] if term >= 0 else 0]:
        start, end, shared = word_offsets[word], word_offsets[word + 1], 0
        while shared < len(spelling) and words[start + shared] == spelling[shared]:
            shared += 1
        found[count] = word
        if shared == len(spelling) and words[end - 1] != _PART_BYTE:
            found[count], found[typed] = found[typed], word
            typed, typed_uses = typed + 1, typed_uses + wide(uses[word])
        count, all_uses = count + 1, all_uses + wide(uses[word])
    return term, count, typed, all_uses, typed_uses
