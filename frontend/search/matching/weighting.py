"""Normalises the weights of a query's parts, and lays its words out for finding their positions."""

import math
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.json import encode

from frontend.search.matching.part_weights import joined_names, weigh_part
from frontend.search.matching.parts import Slot, WeightedPart
from frontend.search.matching.term_lookup import TermLookup
from frontend.search.matching.token_filter import TokenFilter, make_token_filter
from frontend.search.query.tree import Prefix, Query, Words, sought
from index_builder.arrays import Array
from index_builder.format.names import CODE_MASK

UNIT = 256  # the weights of a query's words are L2-normalised to this
SLOTS = 62  # a slot is a bit of an int64
TYPED = 1 << SLOTS


class Slots(NamedTuple):
    """A slot is one place in the query, with the words that may fill it."""

    token_filter: (
        TokenFilter  # a token's bits are those of its slots, and TYPED if it has the very word that was typed
    )
    weights: Array
    followers: int  # the slots that must come right after the slot before
    noise: int
    stands_for: Array  # after those with weights come the variants' slots, each of which fills these


class WeightedQuery(Struct, gc=False):
    parts: list[Words | Prefix]  # those that are sought
    terms: Array  # rows: a term, and its weight; the heaviest first
    slots: Slots
    slot_words: list[list[int]]
    name_codes: Array  # the hashes of link texts and fragments that have just the query's words
    is_complete: bool  # every word that can match has a slot


def weigh(query: Query, lookup: TermLookup) -> WeightedQuery:
    nodes = [node for node in sought(query.root) if not lookup.blocked.has_phrase(node)]
    layout, parts = _SlotLayout(), []
    # Sorted, so that the sums are the same to the last bit however the query was typed.
    for node in (*sorted({*nodes}, key=encode), *sorted(query.noise, key=encode)):
        is_noise = node in query.noise
        parts.append(weigh_part(node, is_noise, lookup))
        layout.add_part(parts[-1], is_noise)
    terms, scale = _normalised(parts)
    slots = layout.finish(scale, lookup)
    return WeightedQuery(nodes, terms, slots, layout.words, _name_codes(parts), layout.is_complete)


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
    for group, weight in sorted(groups, key=itemgetter(1), reverse=True):
        for term in group if weight else ():
            terms += [term, round(weight * scale) or 1]
    return np.array(terms, np.int64).reshape(-1, 2), scale


def _name_codes(parts: list[WeightedPart]) -> Array:
    """Of the typed words, and of those with one part in another form."""
    named = [(part.name, part.other_names) for part in parts if part.name is not None]
    typed = [name for name, _ in named]
    names = [joined_names(typed)] if typed else []
    for place, (_, others) in enumerate(named):
        for other in others:
            names.append(joined_names([*typed[:place], other, *typed[place + 1 :]]))
    return np.array([code & CODE_MASK for name in names for code in name.values()], np.int64)


class _SlotLayout:
    """Gives each slot a bit. The typed words' come first, and then their variants'."""

    def __init__(self) -> None:
        self.words: list[list[int]] = []
        self.is_complete = True
        self._weights: list[float] = []
        self._variants: dict[Words, list[Slot]] = {}
        self._stands_for: dict[Words, int] = {}
        self._runs: list[int] = []  # for the token filter
        self._followers = self._noise = 0

    def add_part(self, part: WeightedPart, is_noise: bool) -> None:
        room = SLOTS - len(self.words)
        self.is_complete &= part.is_complete and len(part.slots) <= room
        bits = self._add_slots(part.slots[:room])
        self._noise |= bits if is_noise else 0
        for form, slots in part.variants.items():
            self._variants[form], self._stands_for[form] = slots, self._stands_for.get(form, 0) | bits

    def finish(self, scale: float, lookup: TermLookup) -> Slots:
        weights, stands_for = np.array([weight * scale for weight in self._weights]), []
        for form, slots in self._variants.items():
            if len(self.words) + len(slots) <= SLOTS:
                self._add_slots(slots)
                stands_for += [self._stands_for[form]] * len(slots)
        token_filter = make_token_filter(lookup.corpus, self._runs, 1, lookup.deadline)
        return Slots(token_filter, weights, self._followers, self._noise, np.array(stands_for, np.int64))

    def _add_slots(self, slots: list[Slot]) -> int:
        """Each must follow the one before. Returns their bits."""
        bits = 0
        for words, as_typed, weight in slots:
            bit = 1 << len(self.words)
            self._runs += (0, bit, len(words), *words, 0, bit | TYPED, len(as_typed), *as_typed)
            self.words.append(words)
            self._weights.append(weight)
            self._followers |= bit if bits else 0
            bits |= bit
        return bits
