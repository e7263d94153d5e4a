"""What the words at a leaf of the query tree come to in one corpus. It is worked out once for many queries."""

import numpy as np
from msgspec import Struct

from frontend.search.matching.term_lookup import NO_ENTRY, TermLookup
from frontend.search.matching.variants import Variant, variants_of
from frontend.search.query.tree import Words
from index_builder.arrays import Array
from index_builder.format.lines import BOILERPLATE, CONTEXT, REPEATED_NO_SNIPPET
from index_builder.format.vocabulary import TermInfo

# How far a search reaches: the last of the kinds of line that it reads.
OWN, WITH_CONTEXT, EVERYWHERE = BOILERPLATE, CONTEXT, REPEATED_NO_SNIPPET

_WORD_BYTES, _SPELLING_BYTES = 2000, 100  # roughly


class Form(Struct, gc=False):
    """The typed words, or one variant of them. A blocked phrase has one slot, which nothing fills."""

    slots: list[Array]  # the spellings that may stand at each place
    lists: dict[int, list[Array]]  # by reach: the posting lists for each place
    field: str
    is_listed: bool  # whatever is in the posting lists matches

    def has_lists_beyond(self, reach: int, further: int) -> bool:
        return sum(map(len, self.lists[further])) > sum(map(len, self.lists[reach]))


class Leaf(Struct, gc=False):
    entries: list[TermInfo]
    form: Form
    variants: list[tuple[Variant, Form]]
    may_be_context: bool
    may_be_repeated: bool  # or context


def leaf_of(node: Words, lookup: TermLookup) -> Leaf:
    if leaf := lookup.reader.leaves.get(node):
        return leaf
    variants = [(variant, form_of(variant.words, lookup)) for variant in variants_of(node, lookup)]
    forms = [form_of(node, lookup), *(form for _, form in variants)]
    in_context, repeated = (
        any(form.has_lists_beyond(OWN, reach) for form in forms) for reach in (WITH_CONTEXT, EVERYWHERE)
    )
    size = sum(_WORD_BYTES + _SPELLING_BYTES * len(slot) for form in forms for slot in form.slots)
    size += sum(bitmap.nbytes for variant, _ in variants for bitmap in variant.documents or ())
    leaf = Leaf(lookup.entries(node), forms[0], variants, in_context, repeated)
    return lookup.reader.leaves.keep(node, leaf, size)


def form_of(node: Words, lookup: TermLookup) -> Form:
    entries = [NO_ENTRY] if lookup.blocked.has_phrase(node) else lookup.entries(node)
    slots = [np.array(lookup.spellings(entry, node.exact), np.int64) for entry in entries]
    lists = {
        reach: [np.asarray(lookup.corpus.lists_of(entry.terms, reach), np.int64) for entry in entries]
        for reach in (OWN, WITH_CONTEXT, EVERYWHERE)
    }
    is_listed = len(slots) == 1 and not node.field and len(slots[0]) == len(entries[0].words)
    return Form(slots, lists, node.field, is_listed)
