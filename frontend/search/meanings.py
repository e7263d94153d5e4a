"""What a query's words stand for in a corpus: which spellings, and which terms."""

from typing import NamedTuple

import numpy as np

from frontend.search.deadline import Deadline
from frontend.search.query import Prefix
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.vocabulary import Entry
from index_builder.rules import WordRules

_RANKED_COMPLETIONS = 8
_NOTHING = Entry([], [], [], [], 0, 0)


class Expansion(NamedTuple):
    """The meaning of a prefix, which may be a large part of the dictionary."""

    words: Array
    whole_terms: Array  # those with every spelling among the words
    other_terms: Array
    other_words: Array  # the words of those
    ranked_terms: list[int]  # the commonest
    uses: int  # of those


class Meanings:
    """Looks each of one query's words up once. A blocked word means nothing."""

    def __init__(self, corpus: Corpus, rules: WordRules, deadline: Deadline) -> None:
        self.corpus, self.deadline, self._rules = corpus, deadline, rules or None
        self._entries: dict[str, Entry] = {}
        self._expansions: dict[str, Expansion] = {}

    def of(self, word: str) -> Entry:
        if (entry := self._entries.get(word)) is None:
            self.deadline.check()
            is_blocked = self._rules and self._rules.spans(word)
            entry = self._entries[word] = _NOTHING if is_blocked else self.corpus.vocabulary.look_up(word)
        return entry

    def matching(self, entry: Entry, exact: bool) -> list[int]:
        """The spellings that match."""
        words = entry.as_typed if exact else entry.words
        return self.unblocked(np.array(words, np.int64)).tolist() if self._rules else words

    def of_prefix(self, node: Prefix) -> Expansion:
        if node.text not in self._expansions:
            vocabulary, offsets = self.corpus.vocabulary, self.corpus.postings.score_offsets
            span = vocabulary.words.starting_with(node.text) if node.text else range(0)
            self.deadline.check()
            words = self.unblocked(np.arange(span.start, span.stop))
            terms, places, counts = np.unique(
                vocabulary.word_terms[words], return_inverse=True, return_counts=True
            )
            is_whole = counts == vocabulary.term_words.sizes(terms)
            commonest = terms[highest(offsets[terms + 1] - offsets[terms], _RANKED_COMPLETIONS)]
            uses = int(vocabulary.uses[vocabulary.term_words.take(commonest).items].sum())
            self._expansions[node.text] = Expansion(
                words, terms[is_whole], terms[~is_whole], words[~is_whole[places]], commonest.tolist(), uses
            )
        return self._expansions[node.text]

    def unblocked(self, words: Array) -> Array:
        """Leave out the words that have been blocked since the index was built."""
        if not self._rules or not len(words):
            return words
        spellings = self.corpus.vocabulary.folded(words)
        if not (spans := self._rules.spans("\0".join(spellings))):
            return words
        ends = np.cumsum([len(spelling) + 1 for spelling in spellings])
        return np.delete(words, ends.searchsorted([start for start, _ in spans], "right"))


def highest(counts: Array, most: int) -> Array:
    """The places of the highest counts, highest first. Of equal ones the first wins."""
    keys = -counts.astype(np.int64) << 32 | np.arange(len(counts))
    return np.sort(np.partition(keys, most)[:most] if len(keys) > most else keys) & 0xFFFFFFFF
