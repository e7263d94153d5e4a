"""Which documents match a query: exactly, as a bitmap."""

from collections.abc import Callable, Sequence

import numpy as np

from frontend.search.bitmaps import documents_with, first_few, size_of
from frontend.search.meanings import Meanings
from frontend.search.phrases import documents_with_phrase
from frontend.search.query import And, Filter, Node, Not, Or, Prefix, Words
from index_builder.arrays import Array


class Matcher:
    def __init__(self, meanings: Meanings, filtered: Callable[[Filter], Array]) -> None:
        self.meanings, self._filtered = meanings, filtered
        self._corpus, self._deadline = meanings.corpus, meanings.deadline

    def matches(self, node: Node, within: Array) -> Array:
        """The documents of `within` that match. The fewer those are, the less a phrase costs."""
        self._deadline.check()
        found: Array
        if isinstance(node, Words):
            found = self._words(node, within)
        elif isinstance(node, And):
            found = within
            for part in sorted(node.parts, key=_cost):
                found = self.matches(part, found)
        elif isinstance(node, Or):
            left = within
            for part in sorted(node.parts, key=_cost):
                left = left ^ self.matches(part, left)
            found = within ^ left
        elif isinstance(node, Not):
            found = within ^ self.matches(node.part, within)
        elif isinstance(node, Prefix):
            found = self._prefix(node, within)
        else:
            found = within & self._filtered(node)
        return found

    def occurs(self, word: str, within: Array) -> bool:
        """Whether any document has just this spelling. The first few that have its terms usually settle it."""
        if size_of(within) == self._corpus.size:
            return any(
                map(self._corpus.is_in_text, self.meanings.matching(self.meanings.of(word), exact=True))
            )
        node = Words((word,), exact=True)
        candidates = self._having_terms(node, within)
        few = first_few(candidates, 64)
        return bool(self._words(node, few).any() or self._words(node, candidates ^ few).any())

    def _having_terms(self, node: Words, within: Array) -> Array:
        if node.field != "inurl":  # the postings leave out words that only the URL has
            for word in node.words:
                within = documents_with(
                    self._corpus.postings, self.meanings.of(word).terms, within, self._deadline
                )
        return within

    def _words(self, node: Words, within: Array) -> Array:
        meanings, within = self.meanings, self._having_terms(node, within)
        entries = [*map(meanings.of, node.words)]
        slots = [meanings.matching(entry, node.exact) for entry in entries]
        if len(slots) == 1 and not node.field and len(slots[0]) == len(entries[0].words):
            return within  # every spelling of its terms will do
        return self._phrase(slots, node.field, within)

    def _phrase(self, slots: Sequence[list[int] | Array], field: str, within: Array) -> Array:
        arrays = [np.asarray(words, np.int64) for words in slots]
        return documents_with_phrase(self._corpus, arrays, field, within, self._deadline)

    def _prefix(self, node: Prefix, within: Array) -> Array:
        expansion, postings = self.meanings.of_prefix(node), self._corpus.postings
        if node.field == "inurl":
            return self._phrase([expansion.words], node.field, within)
        sure, likely = (
            documents_with(postings, terms, within, self._deadline)
            for terms in (expansion.whole_terms, expansion.other_terms)
        )
        if node.field:
            return self._phrase([expansion.words], node.field, sure | likely)
        found: Array = sure | self._phrase([expansion.other_words], "", likely & ~sure)
        return found


def _cost(node: Node) -> int:
    if isinstance(node, Words):
        return 2 if len(node.words) > 1 or node.field else node.exact
    return _cost(node.part) if isinstance(node, Not) else 1 if isinstance(node, Filter) else 3
