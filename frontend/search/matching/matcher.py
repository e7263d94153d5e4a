"""Evaluates a query tree to the exact set of matching documents, as a bitmap.

Words are sought in each page's own content. A word that no page has there is sought in the templates and
quotations too. Beside a word of a page's own, its context also counts: its site's name, and breadcrumbs.
"""

from collections.abc import Iterator
from itertools import filterfalse

import numpy as np
from msgspec import Struct

from frontend.search.deadline import Deadline
from frontend.search.matching.bitmaps import (
    add_documents,
    cardinality,
    documents_with,
    empty_bitmap,
    first_few,
)
from frontend.search.matching.corpus_reader import CorpusReader
from frontend.search.matching.leaves import form_of, leaf_of, typed_leaf
from frontend.search.matching.parts import Form, Leaf, Variant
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
from index_builder.format.corpus import EVERYWHERE, OWN, WITH_CONTEXT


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
        found: Array
        if isinstance(node, And):
            found = self._all_of(node, within, reach, is_excluded)
        elif isinstance(node, Not):
            found = within ^ self._documents(node.part, within, OWN, not is_excluded)
        elif isinstance(node, Filter):
            self.deadline.check()
            found = within & self.reader.filtered(node)
        else:
            found = np.zeros(len(within), np.int64)
            for part in sorted(node.parts, key=_cheapest_first) if isinstance(node, Or) else (node,):
                self._add(part, within, found, reach, is_excluded)
        return found

    def _add(self, node: Node, within: Array, found: Array, reach: int, is_excluded: bool) -> int:
        """Add those of `within` that match to `found`. Each `_add` method returns how many are new."""
        if not isinstance(node, (Words, Prefix)):
            return _merge(found, self._documents(node, within & ~found, reach, is_excluded))
        added = self._add_leaf(node, within, found, reach)
        if added or is_excluded or not self._may_be_repeated(node):
            return added
        repeated = empty_bitmap(self._corpus.size)  # first, since `within` may be far smaller than the corpus
        if not self._add_leaf(node, within & ~found, repeated, EVERYWHERE) or self._is_own_anywhere(node):
            return 0
        return _merge(found, repeated)

    def _all_of(self, node: And, within: Array, reach: int, is_excluded: bool) -> Array:
        """Words may be context, if a page has one of the parts in its own content."""
        parts, may_lack_own = sorted(node.parts, key=_cheapest_first), False
        if reach == OWN and not is_excluded and self._corpus.has_context and len(leaves := sought(node)) > 1:
            never_context = [*filterfalse(self._may_be_context, leaves)]
            if len(never_context) < len(leaves):
                reach, may_lack_own = WITH_CONTEXT, node.parts.isdisjoint(never_context)
        for part in parts:
            within = self._documents(part, within, reach, is_excluded)
        if not may_lack_own:
            return within
        found, left = np.zeros(len(within), np.int64), cardinality(within)
        for part in parts:
            if left and sought(part):
                left -= self._add(part, within, found, OWN, is_excluded)
        return found

    def _leaf_of(self, node: Words) -> Leaf:
        return leaf_of(node, self.lookup)

    def _may_be_context(self, node: Words | Prefix) -> bool:
        if isinstance(node, Words):
            return self._leaf_of(node).may_be_context
        return self._has_further_lists(node, WITH_CONTEXT)

    def _has_further_lists(self, node: Prefix, reach: int) -> bool:
        expansion = self.lookup.expansion(node.text)
        terms = np.append(expansion.whole_terms, expansion.other_terms)
        return len(self._corpus.lists_of(terms)[reach]) > len(terms)

    def _may_be_repeated(self, node: Words | Prefix) -> bool:
        if isinstance(node, Words):
            return not node.field and self._leaf_of(node).may_be_repeated
        return not node.field and self._has_further_lists(node, EVERYWHERE)

    def _is_own_anywhere(self, node: Words | Prefix) -> bool:
        """Whether a page that passes the query's filters has it as its own.

        Blocked pages count, or a menu that names one would be found in its place.
        """
        pages = self.reader.live
        for part in required_parts(self._root) if self._root else ():
            pages = pages & self.reader.filtered(part) if isinstance(part, Filter) else pages
        return self._add_leaf(node, pages | self.reader.blocked, empty_bitmap(self._corpus.size), OWN) > 0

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

    def _add_leaf(self, node: Words | Prefix, within: Array, found: Array, reach: int) -> int:
        reach = WITH_CONTEXT if node.field else reach  # `intitle:` reads the whole title
        if isinstance(node, Prefix):
            return _merge(found, self._prefix(node, within & ~found, reach))
        leaf = self._leaf_of(node)
        added = self._add_form(leaf.form, within, found, reach)
        for variant, form in leaf.variants:
            added += self._add_variant(variant, form, within, found, reach)
        return added

    def _add_variant(self, variant: Variant, form: Form, within: Array, found: Array, reach: int) -> int:
        if variant.documents is None or form.field:
            return self._add_form(form, within, found, reach)
        places, own, elsewhere = variant.documents
        wanted = within.take(places) & ~found.take(places)
        found[places] |= (new := wanted & own)
        if reach == OWN or not cardinality(unsure := wanted & elsewhere):
            return cardinality(new)
        candidates = empty_bitmap(self._corpus.size)
        candidates[places] = unsure
        return cardinality(new) + self._add_form(form, candidates, found, reach)

    def _add_form(self, form: Form, within: Array, found: Array, reach: int) -> int:
        if form.is_listed and self.reader.edited is None:
            return add_documents(self._corpus.postings, form.lists[0][reach], within, found, self.deadline)
        return _merge(found, self._form(form, within & ~found, reach))

    def _having(self, terms: list[int] | Array, within: Array, reach: int) -> Array:
        lists = self._corpus.lists_of(terms)[reach]
        return documents_with(self._corpus.postings, lists, within, self.deadline)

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


class TypedFormMatcher(Matcher):
    """Finds some of the matches of a query without negation, and never seeks a word's variants."""

    def _leaf_of(self, node: Words) -> Leaf:
        return typed_leaf(node, self.lookup)

    def _may_be_repeated(self, node: Words | Prefix) -> bool:
        return False


def _merge(found: Array, new: Array) -> int:
    found |= new
    return cardinality(new)


def _cheapest_first(node: Node) -> int:
    if isinstance(node, Words):
        return 2 if len(node.words) > 1 or node.field else node.exact
    return _cheapest_first(node.part) if isinstance(node, Not) else 1 if isinstance(node, Filter) else 3
