"""Looks a query's words and prefixes up in the dictionary, for their terms and spellings."""

from typing import NamedTuple

import numpy as np

from frontend.search.deadline import Deadline
from frontend.search.matching.corpus_reader import CorpusReader
from frontend.search.query.tree import Words
from index_builder.arrays import Array
from index_builder.format.vocabulary import DictionaryEntry
from index_builder.text.analysis import analyze

_RANKED_TERMS = 8  # of a prefix
_MATCHED_COMPLETIONS, _RANKED_COMPLETIONS = 256, 16  # of an unfinished word; the commonest
NO_ENTRY = DictionaryEntry([], [], [], [], 0, 0)


class Expansion(NamedTuple):
    """The words that start with a prefix, which may be a large part of the dictionary."""

    words: Array
    whole_terms: Array  # the terms whose every spelling is among the words
    other_terms: Array
    other_words: Array  # the words of `other_terms`
    ranked_terms: list[int]  # the commonest terms
    uses: int  # of `ranked_terms`


class Completions(NamedTuple):
    """What the last word of some unfinished ones may become."""

    entry: DictionaryEntry  # of it and of all its completions together
    endings: list[list[str]]  # the likeliest. One has several words if it goes on into a compound.
    wholes: list[str]  # the likeliest completions of the compound that it ends


class TermLookup:
    """It serves one query, and looks each word up once. A blocked word has no terms."""

    def __init__(self, reader: CorpusReader, deadline: Deadline) -> None:
        self.corpus, self.rules, self.deadline = reader.corpus, reader.blacklists.words, deadline
        self.reader, self.blocked = reader, reader.blocked_words
        self._entries: dict[str, DictionaryEntry] = {}
        self._expansions: dict[str, Expansion] = {}
        self._completions: dict[Words, Completions] = {}

    def entry(self, word: str) -> DictionaryEntry:
        if (entry := self._entries.get(word)) is None:
            self.deadline.check()
            entry = self._entries[word] = NO_ENTRY if word in self.blocked else self.reader.look_up(word)
        return entry

    def entries(self, node: Words) -> list[DictionaryEntry]:
        entries = [*map(self.entry, node.words)]
        if node.unfinished:
            entries[-1] = self.completions(node).entry
        return entries

    def completions(self, node: Words) -> Completions:
        if node not in self._completions:
            self._completions[node] = self._complete(node)
        return self._completions[node]

    def _complete(self, node: Words) -> Completions:
        vocabulary, last = self.corpus.vocabulary, node.words[-1]
        words, wholes, endings = self._commonest(last), [], []
        if node.wholes and (pieces := analyze(node.wholes[-1])[0])[-1:] == [last]:
            wholes = self._likeliest(self._commonest(node.wholes[-1]))
            endings = [ending for whole in wholes if (ending := analyze(whole)[0][len(pieces) - 1 :])]
        entries = [*map(self.entry, {last, *(ending[0] for ending in endings)})]
        typed = [word for entry in entries for word in entry.as_typed]
        words = np.array([*dict.fromkeys([*words.tolist(), *typed])], np.int64)
        terms = sorted({*vocabulary.word_terms[words].tolist(), *self.entry(last).terms})
        spellings = vocabulary.term_words.take(np.array(terms, np.int64)).items
        uses = int(vocabulary.uses[words].sum())
        entry = DictionaryEntry(spellings.tolist(), words.tolist(), terms, [], uses, uses)
        return Completions(
            entry, endings or [analyze(word)[0] or [word] for word in self._likeliest(words)], wholes
        )

    def _commonest(self, prefix: str) -> Array:
        self.deadline.check()
        vocabulary = self.corpus.vocabulary
        words = self.blocked.allowed_in(vocabulary.words.starting_with(prefix) if prefix else range(0))
        commonest: Array = words[highest(vocabulary.uses[words], _MATCHED_COMPLETIONS)]
        return commonest

    def _likeliest(self, words: Array) -> list[str]:
        """The first word of each of the first terms."""
        vocabulary = self.corpus.vocabulary
        firsts = np.sort(np.unique(vocabulary.word_terms[words], return_index=True)[1])
        return vocabulary.folded(words[firsts[:_RANKED_COMPLETIONS]])

    def spellings(self, entry: DictionaryEntry, exact: bool) -> list[int]:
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
