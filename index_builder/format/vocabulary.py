"""The two sorted dictionaries. A *word* is one spelling in one language; a *term* is a stem in one language.

A key is the folded text, a zero byte and the language's letter; a word's key then has its spelling, if folding
changed that. So all the keys for one folded text, or for one prefix, are neighbours. A word that is only part
of what was written, as `map` is of `HashMap`, counts as a spelling of its own, and its key ends in PART.
"""

from typing import NamedTuple

import numpy as np

from index_builder.format.container import Container, ContainerWriter
from index_builder.format.groups import Groups
from index_builder.format.hashing import Finder
from index_builder.format.strings import Strings
from index_builder.kernels import Array
from index_builder.text.languages import stems_of

PART = "\1"
_FIRST_LETTER = ord("0")


def key_ending(language: int) -> str:
    return f"\0{chr(_FIRST_LETTER + language)}"


class Word(NamedTuple):
    folded: str
    written: str
    is_part: bool


def word_of_key(key: str) -> Word:
    folded, _, rest = key.partition("\0")
    return Word(folded, rest[1:].removesuffix(PART) or folded, rest.endswith(PART))


def are_parts(words: Strings, numbers: Array) -> Array:
    flags: Array = words.data[words.offsets[numbers + 1] - 1] == ord(PART)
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
    writer.pack_differences(f"{name}.word_terms", word_terms)
    writer.pack(f"{name}.uses", uses.astype(np.uint32))
    writer.values[f"{name}.languages"] = languages


class Vocabulary:
    def __init__(self, container: Container, name: str) -> None:
        self.words = Strings.read(container, f"{name}.words")
        self.terms = Strings.read(container, f"{name}.terms")
        self.word_terms = container.summed(f"{name}.word_terms")
        self.uses = container.unpacked(f"{name}.uses")  # of each word
        self.languages: list[int] = container.values[f"{name}.languages"]
        self._word_data, self._word_offsets = self.words.data.data, self.words.offsets.data
        each_term = Groups(np.arange(self.words.size + 1, dtype=np.int32), self.word_terms)
        self._term_offsets, term_words = each_term.inverted(self.terms.size)
        self._term_words, self._term_finder = term_words.data, Finder.of(self.terms)
        self._endings = [(language, key_ending(language)) for language in self.languages]

    def word(self, number: int) -> Word:
        return word_of_key(self.words.at(number))

    def folded(self, words: Array) -> list[str]:
        return [key.partition("\0")[0] for key in self.words.take(words).as_text()]

    def spelled(self, folded: str, words: list[int]) -> list[int]:
        """Those of some words that are just this, and no part of a longer one."""
        key, part = f"{folded}\0".encode(), ord(PART)
        data, offsets = self._word_data, self._word_offsets
        return [
            word
            for word in words
            if data[offsets[word] : offsets[word] + len(key)] == key and data[offsets[word + 1] - 1] != part
        ]

    def terms_for(self, folded: str) -> list[int]:
        """The term that a word stands for in each language that has it."""
        find = self._term_finder.find
        terms = [find(stems_of([folded], language)[0] + ending) for language, ending in self._endings]
        return [term for term in terms if term >= 0] if -1 in terms else terms

    def language_of(self, term: int) -> int:
        return int(self.terms.data.item(self.terms.offsets.item(term + 1) - 1) - _FIRST_LETTER)

    def words_of(self, term: int) -> list[int]:
        return self._term_words[self._term_offsets.item(term) : self._term_offsets.item(term + 1)].tolist()

    def word_counts(self, terms: Array) -> Array:
        counts: Array = self._term_offsets[terms + 1] - self._term_offsets[terms]
        return counts
