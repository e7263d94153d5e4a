"""Evaluates a query tree to the exact set of matching documents, as a bitmap."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from frontend.search.deadline import Deadline
from frontend.search.matching.bitmaps import cardinality, documents_with, first_few
from frontend.search.matching.corpus_reader import CorpusReader
from frontend.search.matching.phrases import documents_with_phrase
from frontend.search.matching.term_lookup import TermLookup
from frontend.search.matching.weighting import WeightedQuery, weigh
from frontend.search.query.tree import And, Filter, Node, Not, Or, Prefix, Query, Words
from index_builder.arrays import Array
from index_builder.format.vocabulary import TermInfo


class Matches(Struct, gc=False):
    """All that ranking and presenting get from matching."""

    documents: Array  # a bitmap
    total: int
    weighted: WeightedQuery
    lookup: TermLookup


class Matcher:
    """It serves one query."""

    def __init__(self, reader: CorpusReader, deadline: Deadline) -> None:
        self.reader, self.deadline, self._corpus = reader, deadline, reader.corpus
        self.lookup = TermLookup(reader, deadline)

    def match(self, query: Query) -> Matches:
        documents = self.documents(query.root, self.reader.live)
        return Matches(documents, cardinality(documents), weigh(query, self.lookup), self.lookup)

    def documents(self, node: Node, within: Array) -> Array:
        """The documents of `within` that match. The fewer those are, the less a phrase costs."""
        self.deadline.check()
        found: Array
        if isinstance(node, Words):
            found = self._words(node, within)
        elif isinstance(node, And):
            found = within
            for part in sorted(node.parts, key=_cheapest_first):
                found = self.documents(part, found)
        elif isinstance(node, Or):
            left = within
            for part in sorted(node.parts, key=_cheapest_first):
                left = left ^ self.documents(part, left)
            found = within ^ left
        elif isinstance(node, Not):
            found = within ^ self.documents(node.part, within)
        elif isinstance(node, Prefix):
            found = self._prefix(node, within)
        else:
            found = within & self.reader.filtered(node)
        return found

    def occurs(self, word: str, within: Array) -> bool:
        """Whether any document has just this spelling. The first few that have its terms usually settle it."""
        if cardinality(within) == self._corpus.size:
            return any(
                map(self._corpus.is_in_text, self.lookup.spellings(self.lookup.entry(word), exact=True))
            )
        node = Words((word,), exact=True)
        candidates = self._having_terms([self.lookup.entry(word)], within)
        few = first_few(candidates, 64)
        return bool(self._words(node, few).any() or self._words(node, candidates ^ few).any())

    def spellings_in(self, words: list[int], within: Array) -> Iterator[str]:
        """How each of these words is written, if one of the documents has it."""
        seen = set()
        for word in map(self._corpus.vocabulary.word, words):
            if word.folded not in seen and self.occurs(word.folded, within):
                seen.add(word.folded)
                yield word.written

    def _having_terms(self, entries: list[TermInfo], within: Array) -> Array:
        for entry in entries:
            within = documents_with(self._corpus.postings, entry.terms, within, self.deadline)
        return within

    def _words(self, node: Words, within: Array) -> Array:
        if self.lookup.blocked.has_phrase(node):
            return np.zeros_like(within)
        entries = [*map(self.lookup.entry, node.words)]
        within = (
            self._having_terms(entries, within) if node.field != "inurl" else within
        )  # URLs have no postings
        slots = [self.lookup.spellings(entry, node.exact) for entry in entries]
        if len(slots) == 1 and not node.field and len(slots[0]) == len(entries[0].words):
            return within  # every spelling of its terms matches, so the postings are exact
        return self._phrase(slots, node.field, within)

    def _phrase(self, slots: Sequence[list[int] | Array], field: str, within: Array) -> Array:
        arrays = [np.asarray(words, np.int64) for words in slots]
        return documents_with_phrase(self._corpus, arrays, field, within, self.deadline)

    def _prefix(self, node: Prefix, within: Array) -> Array:
        expansion, postings = self.lookup.expansion(node.text), self._corpus.postings
        if node.field == "inurl":
            return self._phrase([expansion.words], node.field, within)
        sure = documents_with(postings, expansion.whole_terms, within, self.deadline)
        likely = documents_with(postings, expansion.other_terms, within, self.deadline)
        if node.field:
            return self._phrase([expansion.words], node.field, sure | likely)
        found: Array = sure | self._phrase([expansion.other_words], "", likely & ~sure)
        return found


def _cheapest_first(node: Node) -> int:
    if isinstance(node, Words):
        return 2 if len(node.words) > 1 or node.field else node.exact
    return _cheapest_first(node.part) if isinstance(node, Not) else 1 if isinstance(node, Filter) else 3
