"""Evaluates a query tree to the exact set of matching documents, as a bitmap.

Words are sought in each page's own content. A word that no page has there is sought in the templates and
quotations too. Beside a word of a page's own, its context also counts: its site's name, and breadcrumbs.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from frontend.search.deadline import Deadline
from frontend.search.matching.bitmaps import cardinality, documents_with, empty_bitmap, first_few
from frontend.search.matching.corpus_reader import EVERYWHERE, OWN, WITH_CONTEXT, CorpusReader
from frontend.search.matching.leaves import form_of, leaf_of
from frontend.search.matching.parts import Form, Variant
from frontend.search.matching.phrases import documents_with_phrase
from frontend.search.matching.term_lookup import TermLookup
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
        return self._documents(node, within, OWN, is_excluded=False)

    def _documents(self, node: Node, within: Array, reach: int, is_excluded: bool) -> Array:
        self.deadline.check()
        found: Array
        if isinstance(node, (Words, Prefix)):
            found = self._leaf(node, within, reach)
            if not is_excluded and not cardinality(found) and self._is_only_repeated(node):
                found = self._leaf(node, within, EVERYWHERE)
        elif isinstance(node, And):
            found = self._all_of(node, within, reach, is_excluded)
        elif isinstance(node, Or):
            left = within
            for part in sorted(node.parts, key=_cheapest_first):
                left = left ^ self._documents(part, left, reach, is_excluded)
            found = within ^ left
        elif isinstance(node, Not):
            found = within ^ self._documents(node.part, within, OWN, not is_excluded)
        else:
            found = within & self.reader.filtered(node)
        return found

    def _all_of(self, node: And, within: Array, reach: int, is_excluded: bool) -> Array:
        """Words may be context, if a page has one of the parts in its own content."""
        leaves = sought(node) if reach == OWN and not is_excluded and self._corpus.has_context else []
        are_context = [*map(self._may_be_context, leaves)] if len(leaves) > 1 else []
        reach = WITH_CONTEXT if any(are_context) else reach
        for part in sorted(node.parts, key=_cheapest_first):
            within = self._documents(part, within, reach, is_excluded)
        if not any(are_context) or any(
            leaf in node.parts and not is_context
            for leaf, is_context in zip(leaves, are_context, strict=True)
        ):
            return within
        return self._documents(Or(frozenset(filter(sought, node.parts))), within, OWN, is_excluded)

    def _may_be_context(self, node: Words | Prefix) -> bool:
        if isinstance(node, Words):
            return leaf_of(node, self.lookup).may_be_context
        return self._has_further_lists(node, WITH_CONTEXT)

    def _has_further_lists(self, node: Prefix, reach: int) -> bool:
        expansion = self.lookup.expansion(node.text)
        terms = np.append(expansion.whole_terms, expansion.other_terms)
        return len(self._corpus.lists_of(terms, reach)) > len(terms)

    def _is_only_repeated(self, node: Words | Prefix) -> bool:
        """Whether no page that passes the query's filters has it as its own.

        Blocked pages count, or a menu that names one would be found in its place.
        """
        if node.field or not (
            leaf_of(node, self.lookup).may_be_repeated
            if isinstance(node, Words)
            else self._has_further_lists(node, EVERYWHERE)
        ):
            return False
        pages = self.reader.live
        for part in required_parts(self._root) if self._root else ():
            pages = pages & self.reader.filtered(part) if isinstance(part, Filter) else pages
        return not self._leaf(node, pages | self.reader.blocked, OWN).any()

    def occurs(self, word: str, within: Array) -> bool:
        """Whether any document has just this spelling. The first few that have its terms usually settle it."""
        if cardinality(within) == self._corpus.size and self.reader.edited is None:
            return any(
                map(self._corpus.is_in_text, self.lookup.spellings(self.lookup.entry(word), exact=True))
            )
        node = Words((word,), exact=True)
        few = first_few(self._having(self.lookup.entry(word).terms, within, OWN), 64)
        return bool(
            self._form(form_of(node, self.lookup), few, OWN).any() or self.documents(node, within ^ few).any()
        )

    def spellings_in(self, words: list[int], within: Array) -> Iterator[str]:
        """How each of these words is written, if one of the documents has it."""
        seen = set()
        for word in map(self._corpus.vocabulary.word, words):
            if word.folded not in seen and self.occurs(word.folded, within):
                seen.add(word.folded)
                yield word.written

    def _leaf(self, node: Words | Prefix, within: Array, reach: int) -> Array:
        reach = WITH_CONTEXT if node.field else reach  # `intitle:` reads the whole title
        if isinstance(node, Prefix):
            return self._prefix(node, within, reach)
        leaf = leaf_of(node, self.lookup)
        found = self._form(leaf.form, within, reach)
        for variant, form in leaf.variants:
            found = found | self._variant(variant, form, within ^ found, reach)
        return found

    def _variant(self, variant: Variant, form: Form, within: Array, reach: int) -> Array:
        if variant.documents is None or form.field:
            return self._form(form, within, reach)
        places, own, anywhere = variant.documents
        found, wanted = empty_bitmap(self._corpus.size), within[places]
        if reach != OWN and cardinality(others := wanted & anywhere & ~own):
            found[places] = others
            found = self._form(form, found, reach)
        found[places] |= wanted & own
        return found

    def _having(self, terms: list[int] | Array, within: Array, reach: int) -> Array:
        return documents_with(
            self._corpus.postings, self._corpus.lists_of(terms, reach), within, self.deadline
        )

    def _form(self, form: Form, within: Array, reach: int) -> Array:
        for lists in form.lists if form.field != "inurl" else ():  # URLs have no postings
            within = documents_with(self._corpus.postings, lists[reach], within, self.deadline)
        if form.is_listed:
            return self._checked(form.slots, within, reach)
        return self._phrase(form.slots, form.field, within, reach)

    def _checked(self, slots: list[Array], listed: Array, reach: int) -> Array:
        """The posting lists are exact, except for documents with hidden lines."""
        if (edited := self.reader.edited) is None:
            return listed
        found: Array = listed & ~edited | self._phrase(slots, "", listed & edited, reach)
        return found

    def _phrase(self, slots: list[Array], field: str, within: Array, reach: int) -> Array:
        return documents_with_phrase(self.reader, slots, field, reach, within, self.deadline)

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
