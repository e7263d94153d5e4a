"""Looks a query's words and prefixes up in the dictionary, for their terms and spellings."""

from typing import NamedTuple

import numpy as np

from frontend.search.deadline import Deadline
from frontend.search.matching.corpus_reader import CorpusReader
from index_builder.arrays import Array
from index_builder.format.vocabulary import TermInfo

_RANKED_TERMS = 8  # of a prefix
_NO_ENTRY = TermInfo([], [], [], [], 0, 0)


class Expansion(NamedTuple):
    """The words that start with a prefix, which may be a large part of the dictionary."""

    words: Array
    whole_terms: Array  # the terms whose every spelling is among the words
    other_terms: Array
    other_words: Array  # the words of `other_terms`
    ranked_terms: list[int]  # the commonest terms
    uses: int  # of `ranked_terms`


class TermLookup:
    """It serves one query, and looks each word up once. A blocked word has no terms."""

    def __init__(self, reader: CorpusReader, deadline: Deadline) -> None:
        self.corpus, self.rules, self.deadline = reader.corpus, reader.blacklists.words, deadline
        self.blocked = reader.blocked_words
        self._entries: dict[str, TermInfo] = {}
        self._expansions: dict[str, Expansion] = {}

    def entry(self, word: str) -> TermInfo:
        if (entry := self._entries.get(word)) is None:
            self.deadline.check()
            entry = self._entries[word] = (
                _NO_ENTRY if word in self.blocked else self.corpus.vocabulary.look_up(word)
            )
        return entry

    def spellings(self, entry: TermInfo, exact: bool) -> list[int]:
        return self.blocked.removed_from(entry.as_typed if exact else entry.words)

    def expansion(self, prefix: str) -> Expansion:
        self.deadline.check()
        if prefix not in self._expansions:
            self._expansions[prefix] = self._expand(prefix)
        return self._expansions[prefix]

    def _expand(self, prefix: str) -> Expansion:
        vocabulary, offsets = self.corpus.vocabulary, self.corpus.postings.score_offsets
        words = self.blocked.allowed_in(vocabulary.words.starting_with(prefix) if prefix else range(0))
        word_terms = vocabulary.word_terms[words]
        self.deadline.check()
        terms, counts = np.unique(word_terms, return_counts=True)
        self.deadline.check()
        is_whole = counts == vocabulary.term_words.sizes(terms)
        other_words = words[~is_whole[terms.searchsorted(word_terms)]]
        self.deadline.check()
        commonest = terms[highest(offsets[terms + 1] - offsets[terms], _RANKED_TERMS)]
        uses = int(vocabulary.uses[vocabulary.term_words.take(commonest).items].sum())
        return Expansion(words, terms[is_whole], terms[~is_whole], other_words, commonest.tolist(), uses)


def highest(counts: Array, most: int) -> Array:
    """The indices of the highest counts, highest first. Of equal ones the first wins."""
    packed = -counts.astype(np.int64) << 32 | np.arange(len(counts))
    return np.sort(np.partition(packed, most)[:most] if len(packed) > most else packed) & 0xFFFFFFFF
