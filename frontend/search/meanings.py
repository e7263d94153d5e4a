"""What a query's words stand for in a corpus: which spellings, and which terms."""

from typing import NamedTuple

import numpy as np

from frontend.search.effort import Effort
from frontend.search.query import Prefix, Words
from index_builder.format.corpus import Corpus
from index_builder.kernels import Array
from index_builder.rules import WordRules

_RANKED_COMPLETIONS = 8


class Meaning(NamedTuple):
    words: list[int]  # the spellings that match
    as_typed: list[int]  # those that are no inflection of the word, and no part of another
    terms: list[int]  # the terms that they belong to
    uses: int  # of those terms
    spellings: int  # how many those terms have; if they all match, the postings alone will do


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

    def __init__(self, corpus: Corpus, rules: WordRules, effort: Effort) -> None:
        self.corpus, self.effort, self._rules = corpus, effort, rules or None
        self._meanings: dict[tuple[str, bool], Meaning] = {}
        self._expansions: dict[str, Expansion] = {}

    def of_words(self, node: Words) -> list[Meaning]:
        return [self.of(word, node.exact) for word in node.words]

    def of(self, word: str, exact: bool = False) -> Meaning:
        if (meaning := self._meanings.get((word, exact))) is None:
            meaning = self._meanings[word, exact] = self._look_up(word, exact)
        return meaning

    def _look_up(self, word: str, exact: bool) -> Meaning:
        vocabulary = self.corpus.vocabulary
        self.effort.spend(10 + self.corpus.size / 5000)
        if self._rules and self._rules.spans(word):
            return Meaning([], [], [], 0, 0)
        terms = vocabulary.terms_for(word)
        inflections = [number for term in terms for number in vocabulary.words_of(term)]
        as_typed = vocabulary.spelled(word, inflections)
        words = as_typed if exact else inflections
        if self._rules:
            words = self.unblocked(np.array(words, np.int64)).tolist()
        return Meaning(words, as_typed, terms, sum(map(vocabulary.uses.item, inflections)), len(inflections))

    def of_prefix(self, node: Prefix) -> Expansion:
        if node.text not in self._expansions:
            vocabulary, offsets = self.corpus.vocabulary, self.corpus.postings.score_offsets
            span = vocabulary.words.starting_with(node.text) if node.text else range(0)
            self.effort.spend(50 + len(span))
            words = self.unblocked(np.arange(span.start, span.stop))
            terms, places, counts = np.unique(
                vocabulary.word_terms[words], return_inverse=True, return_counts=True
            )
            is_whole = counts == vocabulary.word_counts(terms)
            commonest = terms[
                np.argsort(offsets[terms] - offsets[terms + 1], kind="stable")[:_RANKED_COMPLETIONS]
            ]
            uses = sum(int(vocabulary.uses[vocabulary.words_of(term)].sum()) for term in commonest)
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
