"""What the words at a leaf of the query tree come to in one corpus. It is worked out once for many queries."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from frontend.search.matching.parts import SPELLING_BYTES, WORD_BYTES, Form, Leaf, Variant
from frontend.search.matching.term_lookup import NO_ENTRY, TermLookup
from frontend.search.matching.variants import variants_of
from frontend.search.query.tree import Words
from index_builder.format.corpus import EVERYWHERE, OWN, WITH_CONTEXT


def leaf_of(node: Words, lookup: TermLookup) -> Leaf:
    if leaf := lookup.reader.leaves[node]:
        return leaf
    variants = [(variant, form_of(variant.words, lookup)) for variant in _variants(node, lookup)]
    return lookup.reader.leaves.keep(node, _leaf(node, variants, lookup))


def typed_leaf(node: Words, lookup: TermLookup) -> Leaf:
    """It may lack the variants."""
    return lookup.reader.leaves[node] or _leaf(node, [], lookup)


def _variants(node: Words, lookup: TermLookup) -> Iterable[Variant]:
    """They are sought in all the text, so a word has the same ones in any field."""
    if not node.field or node.synonyms or node.variants:
        return variants_of(node, lookup)
    anywhere = leaf_of(replace(node, field=""), lookup).variants
    return [variant._replace(words=replace(variant.words, field=node.field)) for variant, _ in anywhere]


def _leaf(node: Words, variants: list[tuple[Variant, Form]], lookup: TermLookup) -> Leaf:
    typed_uses = [entry.typed_uses for entry in lookup.entries(node)]
    leaf = Leaf(typed_uses, form_of(node, lookup), variants, False, False)
    for variant, form in ((None, leaf.form), *variants):
        for slot, lists in zip(form.slots, form.lists, strict=True):
            leaf.may_be_context |= len(lists[WITH_CONTEXT]) > len(lists[OWN])
            leaf.may_be_repeated |= len(lists[EVERYWHERE]) > len(lists[OWN])
            leaf.size += WORD_BYTES + SPELLING_BYTES * len(slot)
        if variant and variant.documents:
            leaf.size += sum(array.nbytes for array in variant.documents)
    return leaf


def form_of(node: Words, lookup: TermLookup) -> Form:
    entries = [NO_ENTRY] if lookup.blocked.has_phrase(node) else lookup.entries(node)
    slots = [np.array(lookup.spellings(entry, node.exact), np.int64) for entry in entries]
    lists = [lookup.corpus.lists_of(entry.terms) for entry in entries]
    is_listed = len(slots) == 1 and not node.field and len(slots[0]) == len(entries[0].words)
    return Form(slots, lists, node.field, is_listed)
