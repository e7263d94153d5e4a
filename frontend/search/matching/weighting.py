"""Normalises the weights of a query's parts, and lays its words out for finding their positions."""

import math
from itertools import filterfalse
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from frontend.search.matching.part_weights import joined_names, weigh_part
from frontend.search.matching.parts import Slot, WeightedPart
from frontend.search.matching.term_lookup import TermLookup
from frontend.search.matching.token_filter import SLOTS, TokenFilter, make_token_filter
from frontend.search.query.tree import Prefix, Query, Words, sought
from index_builder.arrays import Array

UNIT = 256  # the weights of a query's words are L2-normalised to this
_SORT_KEY, _WEIGHT = attrgetter("sort_key"), itemgetter(1)


class Slots(NamedTuple):
    """A slot is one place in the query, with the words that may fill it."""

    token_filter: (
        TokenFilter  # a token's bits are its slots', and TYPED if it has the very word that was typed
    )
    weights: Array
    followers: int  # the slots that must come right after the slot before
    noise: int
    stands_for: Array  # after those with weights come the variants' slots, each of which fills these


class WeightedQuery(Struct, gc=False):
    parts: list[Words | Prefix]  # those that are sought
    terms: Array  # rows: a term, and its weight; the heaviest first
    slots: Slots
    filling: list[Slot]  # the words of each slot
    name_codes: Array  # the hashes of link texts and fragments that have just the query's words
    is_complete: bool  # every word that can match has a slot


def weigh(query: Query, lookup: TermLookup) -> WeightedQuery:
    nodes, noise = sought(query.root), query.noise
    if lookup.blocked.has_rules:
        nodes = [*filterfalse(lookup.blocked.has_phrase, nodes)]
    # Sorted, so that the sums are the same to the last bit however the query was typed.
    parts = [weigh_part(node, node in noise, lookup) for node in {*nodes}]
    parts.sort(key=_SORT_KEY)
    if noise:
        parts += sorted([weigh_part(node, True, lookup) for node in noise], key=_SORT_KEY)
    terms, scale = _normalised(parts)
    slots, filling, is_complete = _laid_out(parts, scale, lookup)
    return WeightedQuery(nodes, terms, slots, filling, _name_codes(parts), is_complete)


def _normalised(parts: list[WeightedPart]) -> tuple[Array, float]:
    """The terms with their weights, and the factor that was used. Variants and completions are left out of the norm."""
    weights: dict[tuple[int, ...], float] = {}
    others: dict[int, float] = {}
    for part in parts:
        for group, weight in part.weights:
            weights[group] = weight + weights.get(group, 0)
        for term, weight in part.other_weights:
            others[term] = weight + others.get(term, 0)
    scale, groups, terms = UNIT / (math.hypot(*weights.values()) or 1), [*weights.items()], []
    if others:
        typed = {term for group in weights for term in group}
        groups += [((term,), others[term]) for term in sorted(others.keys() - typed)]
    groups.sort(key=_WEIGHT, reverse=True)
    for group, weight in groups:
        for term in group if weight else ():
            terms += [term, round(weight * scale) or 1]
    return np.array(terms, np.int64).reshape(-1, 2), scale


def _name_codes(parts: list[WeightedPart]) -> Array:
    """Of the typed words, and of those with one part in another form."""
    typed = [part.name for part in parts if part.name is not None]
    codes, place = [*joined_names(typed).values()] if typed else [], 0
    for part in parts:
        for other in part.other_names:
            codes += joined_names([*typed[:place], other, *typed[place + 1 :]]).values()
        place += part.name is not None
    return np.array(codes, np.int64)


def _laid_out(parts: list[WeightedPart], scale: float, lookup: TermLookup) -> tuple[Slots, list[Slot], bool]:
    """Give each slot a bit: first the typed words', then their variants'. Also tells whether all words have one."""
    slots: list[Slot] = []
    variants: dict[Words, tuple[list[Slot], int]] = {}  # with the bits of the slots that each stands for
    followers, noise, is_complete, stands_for = 0, 0, True, []
    for part in parts:
        first = len(slots)
        slots += part.slots
        if len(slots) > SLOTS or not part.is_complete:
            slots, is_complete = slots[:SLOTS], False
        bits = (1 << len(slots)) - (1 << first)
        followers |= bits & bits - 1
        noise |= bits if part.is_noise else 0
        for form, its_slots in part.variants.items():
            variants[form] = its_slots, bits | (variants[form][1] if form in variants else 0)
    weights = np.array([slot.weight * scale for slot in slots], np.float64)
    for its_slots, bits in variants.values():
        if len(slots) + len(its_slots) <= SLOTS:
            followers |= (1 << len(its_slots)) - 2 << len(slots)
            slots += its_slots
            stands_for += [bits] * len(its_slots)
    token_filter = make_token_filter(lookup.corpus, [slot.run for slot in slots], False, lookup.deadline)
    return Slots(token_filter, weights, followers, noise, np.array(stands_for, np.int64)), slots, is_complete
