"""Evaluates a query tree to the exact set of matching documents, as a bitmap.

Words are sought in each page's own content. A word that no page has there is sought in the templates and
quotations too. Beside a word of a page's own, its context also counts: its site's name, and breadcrumbs.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from frontend.search.deadline import Deadline
from frontend.search.matching.bitmaps import cardinality, documents_with, first_few
from frontend.search.matching.corpus_reader import CorpusReader, Variant
from frontend.search.matching.phrases import documents_with_phrase
from frontend.search.matching.term_lookup import TermLookup
from frontend.search.matching.variants import variants_of
from frontend.search.matching.weighting import WeightedQuery, weigh
from frontend.search.query.tree import (
    And,
    Filter,
    Node,
    Not,
    Or,
    Prefix,
    Query,
    Words,
    required_parts,
    sought,
)
from index_builder.arrays import Array
from index_builder.format.lines import BOILERPLATE, CONTEXT, REPEATED_NO_SNIPPET
from index_builder.format.vocabulary import TermInfo

# How far a search reaches: the last of the kinds of line that it reads.
_OWN, _WITH_CONTEXT, _EVERYWHERE = BOILERPLATE, CONTEXT, REPEATED_NO_SNIPPET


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
        self._root: Node | None = None

    def match(self, query: Query) -> Matches:
        documents = self.documents(query.root, self.reader.live)
        return Matches(documents, cardinality(documents), weigh(query, self.lookup), self.lookup)

    def documents(self, node: Node, within: Array) -> Array:
        """The documents of `within` that match. The fewer those are, the less a phrase costs."""
        self._root = node
        return self._documents(node, within, _OWN, is_excluded=False)

    def _documents(self, node: Node, within: Array, reach: int, is_excluded: bool) -> Array:
        self.deadline.check()
        found: Array
        if isinstance(node, (Words, Prefix)):
            found = self._leaf(node, within, reach)
            if not is_excluded and not found.any() and self._is_only_repeated(node):
                found = self._leaf(node, within, _EVERYWHERE)
        elif isinstance(node, And):
            joined = self._joined_with_context(node) if reach == _OWN and not is_excluded else None
            found = within
            for part in sorted(node.parts, key=_cheapest_first):
                found = self._documents(part, found, _WITH_CONTEXT if joined else reach, is_excluded)
            if joined:
                found = self._documents(joined, found, _OWN, is_excluded)
        elif isinstance(node, Or):
            left = within
            for part in sorted(node.parts, key=_cheapest_first):
                left = left ^ self._documents(part, left, reach, is_excluded)
            found = within ^ left
        elif isinstance(node, Not):
            found = within ^ self._documents(node.part, within, _OWN, not is_excluded)
        else:
            found = within & self.reader.filtered(node)
        return found

    def _joined_with_context(self, node: And) -> Or | None:
        """If some words may be context, the parts of which a page must have one in its own content."""
        if names := self._corpus.context_terms:
            leaves = sought(node)
            if len(leaves) > 1 and any(not names.isdisjoint(self._terms(leaf)) for leaf in leaves):
                return Or(frozenset(part for part in node.parts if sought(part)))
        return None

    def _terms(self, node: Words | Prefix) -> list[int]:
        if isinstance(node, Words):
            entries = self.lookup.entries(node)
            for variant in variants_of(node, self.lookup):
                entries += self.lookup.entries(variant.words)
            return [term for entry in entries for term in entry.terms]
        expansion = self.lookup.expansion(node.text)
        return [*np.append(expansion.whole_terms, expansion.other_terms).tolist()]

    def _is_only_repeated(self, node: Words | Prefix) -> bool:
        """Whether no page that passes the query's filters has it as its own.

        Blocked pages count, or a menu that names one would be found in its place.
        """
        terms = self._terms(node)
        if node.field or len(self._corpus.lists_of(terms, _EVERYWHERE)) == len(terms):
            return False
        pages = self.reader.live
        for part in required_parts(self._root) if self._root else ():
            pages = pages & self.reader.filtered(part) if isinstance(part, Filter) else pages
        return not self._leaf(node, pages | self.reader.blocked, _OWN).any()

    def occurs(self, word: str, within: Array) -> bool:
        """Whether any document has just this spelling. The first few that have its terms usually settle it."""
        if cardinality(within) == self._corpus.size and self.reader.edited is None:
            return any(
                map(self._corpus.is_in_text, self.lookup.spellings(self.lookup.entry(word), exact=True))
            )
        node = Words((word,), exact=True)
        few = first_few(self._having_terms([self.lookup.entry(word)], within, _OWN), 64)
        return bool(self._words(node, few, _OWN).any() or self.documents(node, within ^ few).any())

    def spellings_in(self, words: list[int], within: Array) -> Iterator[str]:
        """How each of these words is written, if one of the documents has it."""
        seen = set()
        for word in map(self._corpus.vocabulary.word, words):
            if word.folded not in seen and self.occurs(word.folded, within):
                seen.add(word.folded)
                yield word.written

    def _leaf(self, node: Words | Prefix, within: Array, reach: int) -> Array:
        reach = _WITH_CONTEXT if node.field else reach  # `intitle:` reads the whole title
        if isinstance(node, Prefix):
            return self._prefix(node, within, reach)
        found = self._words(node, within, reach)
        for variant in variants_of(node, self.lookup):
            found = found | self._variant(variant, within ^ found, reach)
        return found

    def _variant(self, variant: Variant, within: Array, reach: int) -> Array:
        if variant.documents is None or variant.words.field:
            return self._words(variant.words, within, reach)
        own, anywhere = variant.documents
        found: Array = within & own
        if reach != _OWN and (others := within & anywhere & ~own).any():
            found |= self._words(variant.words, others, reach)
        return found

    def _having(self, terms: list[int] | Array, within: Array, reach: int) -> Array:
        return documents_with(
            self._corpus.postings, self._corpus.lists_of(terms, reach), within, self.deadline
        )

    def _having_terms(self, entries: list[TermInfo], within: Array, reach: int) -> Array:
        for entry in entries:
            within = self._having(entry.terms, within, reach)
        return within

    def _words(self, node: Words, within: Array, reach: int) -> Array:
        if self.lookup.blocked.has_phrase(node):
            return np.zeros_like(within)
        entries = self.lookup.entries(node)
        if node.field != "inurl":  # URLs have no postings
            within = self._having_terms(entries, within, reach)
        slots = [self.lookup.spellings(entry, node.exact) for entry in entries]
        if len(slots) == 1 and not node.field and len(slots[0]) == len(entries[0].words):
            return self._checked(slots, within, reach)  # every spelling of its terms matches
        return self._phrase(slots, node.field, within, reach)

    def _checked(self, slots: Sequence[list[int] | Array], listed: Array, reach: int) -> Array:
        """The posting lists are exact, except for documents with hidden lines."""
        if (edited := self.reader.edited) is None:
            return listed
        found: Array = listed & ~edited | self._phrase(slots, "", listed & edited, reach)
        return found

    def _phrase(self, slots: Sequence[list[int] | Array], field: str, within: Array, reach: int) -> Array:
        arrays = [np.asarray(words, np.int64) for words in slots]
        return documents_with_phrase(self.reader, arrays, field, reach, within, self.deadline)

    def _prefix(self, node: Prefix, within: Array, reach: int) -> Array:
        expansion = self.lookup.expansion(node.text)
        if node.field == "inurl":
            return self._phrase([expansion.words], node.field, within, reach)
        sure = self._having(expansion.whole_terms, within, reach)
        likely = self._having(expansion.other_terms, within, reach)
        if node.field:
            return self._phrase([expansion.words], node.field, sure | likely, reach)
        sure = self._checked([expansion.words], sure, reach)
        found: Array = sure | self._phrase([expansion.other_words], "", likely & ~sure, reach)
        return found


def _cheapest_first(node: Node) -> int:
    if isinstance(node, Words):
        return 2 if len(node.words) > 1 or node.field else node.exact
    return _cheapest_first(node.part) if isinstance(node, Not) else 1 if isinstance(node, Filter) else 3
