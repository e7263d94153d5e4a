"""What the words at a leaf of the query tree come to in one corpus. It is worked out once for many queries."""

import numpy as np

from frontend.search.matching.parts import SPELLING_BYTES, WORD_BYTES, Form, Leaf
from frontend.search.matching.term_lookup import NO_ENTRY, TermLookup
from frontend.search.matching.variants import variants_of
from frontend.search.query.tree import Words
from index_builder.format.corpus import EVERYWHERE, OWN, WITH_CONTEXT


def leaf_of(node: Words, lookup: TermLookup) -> Leaf:
    if leaf := lookup.reader.leaves[node]:
        return leaf
    variants = [(variant, form_of(variant.words, lookup)) for variant in variants_of(node, lookup)]
    typed_uses = [entry.typed_uses for entry in lookup.entries(node)]
    leaf = Leaf(typed_uses, form_of(node, lookup), variants, False, False)
    for variant, form in ((None, leaf.form), *variants):
        for slot, lists in zip(form.slots, form.lists, strict=True):
            leaf.may_be_context |= len(lists[WITH_CONTEXT]) > len(lists[OWN])
            leaf.may_be_repeated |= len(lists[EVERYWHERE]) > len(lists[OWN])
            leaf.size += WORD_BYTES + SPELLING_BYTES * len(slot)
        if variant and variant.documents:
            leaf.size += sum(array.nbytes for array in variant.documents)
    return lookup.reader.leaves.keep(node, leaf)


def form_of(node: Words, lookup: TermLookup) -> Form:
    entries = [NO_ENTRY] if lookup.blocked.has_phrase(node) else lookup.entries(node)
    slots = [np.array(lookup.spellings(entry, node.exact), np.int64) for entry in entries]
    lists = [lookup.corpus.lists_of(entry.terms) for entry in entries]
    is_listed = len(slots) == 1 and not node.field and len(slots[0]) == len(entries[0].words)
    return Form(slots, lists, node.field, is_listed)
