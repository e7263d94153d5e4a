"""What the words at a leaf of the query tree come to in one corpus. It is worked out once for many queries."""

import numpy as np

from frontend.search.matching.corpus_reader import EVERYWHERE, OWN, WITH_CONTEXT
from frontend.search.matching.parts import SPELLING_BYTES, WORD_BYTES, Form, Leaf
from frontend.search.matching.term_lookup import NO_ENTRY, TermLookup
from frontend.search.matching.variants import variants_of
from frontend.search.query.tree import Words


def leaf_of(node: Words, lookup: TermLookup) -> Leaf:
    if leaf := lookup.reader.leaves.get(node):
        return leaf
    variants = [(variant, form_of(variant.words, lookup)) for variant in variants_of(node, lookup)]
    forms = [form_of(node, lookup), *(form for _, form in variants)]
    places = [lists for form in forms for lists in form.lists]
    in_context = any(len(lists[WITH_CONTEXT]) > len(lists[OWN]) for lists in places)
    repeated = any(len(lists[EVERYWHERE]) > len(lists[OWN]) for lists in places)
    size = sum(WORD_BYTES + SPELLING_BYTES * len(slot) for form in forms for slot in form.slots)
    size += sum(array.nbytes for variant, _ in variants for array in variant.documents or ())
    leaf = Leaf(lookup.entries(node), forms[0], variants, in_context, repeated)
    return lookup.reader.leaves.keep(node, leaf, size)


def form_of(node: Words, lookup: TermLookup) -> Form:
    entries = [NO_ENTRY] if lookup.blocked.has_phrase(node) else lookup.entries(node)
    slots = [np.array(lookup.spellings(entry, node.exact), np.int64) for entry in entries]
    lists = [lookup.reader.lists_of(tuple(entry.terms)) for entry in entries]
    is_listed = len(slots) == 1 and not node.field and len(slots[0]) == len(entries[0].words)
    return Form(slots, lists, node.field, is_listed)
