"""Weighs a query's terms by inverse document frequency, and lays its words out for finding their positions."""

import math
from collections import defaultdict
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.json import encode

from frontend.search.matching.term_lookup import TermLookup, highest
from frontend.search.matching.token_filter import TokenFilter, make_token_filter
from frontend.search.query.tree import Prefix, Query, Words, sought
from index_builder.arrays import Array
from index_builder.format.names import CODE_MASK, term_code

UNIT = 256  # the weights of a query's words are L2-normalised to this
SLOTS = 62  # a slot is a bit of an int64
TYPED = 1 << SLOTS
PREFIX_WORDS = 64  # the most of a prefix's words that get a slot

# Factors on a word's weight.
_PART_SHARE = 0.5  # for each piece of a compound
_WHOLE_SHARE = 1.0  # for the compound itself
_NOISE_SHARE = 0.1
_PREFIX_SHARE = 0.5
_SYNONYM_SHARE = 0.5  # of the typed word's weight, however rare the synonym is
_PHRASE_SLOT_WEIGHT = 0.01  # enough to find a synonym of several words for the snippet
_MOST_USES = 3  # the cap on a word's mean uses in the pages that have it


class Slots(NamedTuple):
    """A slot is one place in the query, with the words that may fill it."""

    token_filter: (
        TokenFilter  # a token's bits are those of its slots, and TYPED if it has the very word that was typed
    )
    weights: Array
    followers: int  # the slots that must come right after the slot before
    noise: int


class WeightedQuery(Struct, gc=False):
    parts: list[Words | Prefix]  # those that are sought
    terms: Array  # rows: a term, and its weight; the heaviest first
    slots: Slots
    slot_words: list[list[int]]
    name_codes: Array  # the hashes of link texts and fragments that have just the query's words
    is_complete: bool  # every word that can match has a slot


def weigh(query: Query, lookup: TermLookup) -> WeightedQuery:
    parts = [part for part in sought(query.root) if not lookup.blocked.has_phrase(part)]
    builder = _Builder(lookup)
    # Sorted, so that the sums are the same to the last bit however the query was typed.
    for part in sorted({*parts}, key=encode):
        if isinstance(part, Prefix):
            builder.add_prefix(part)
        else:
            builder.add_words(part, is_noise=part in query.noise)
    for part in sorted(query.noise, key=encode):
        builder.add_words(part, is_noise=True)
    return builder.build(parts)


class _Builder:
    def __init__(self, lookup: TermLookup) -> None:
        self._lookup, self._corpus = lookup, lookup.corpus
        self._weights: dict[tuple[int, ...], float] = {}  # by the terms that one word stands for
        self._synonym_weights: defaultdict[int, float] = defaultdict(
            float
        )  # by term; they are left out of the norm
        self._synonym_phrases: dict[Words, None] = {}
        self._terms_by_language: dict[int, list[int]] = {}
        self._runs: list[int] = []  # for the token filter
        self._slot_words: list[list[int]] = []
        self._slot_weights: list[float] = []
        self._followers = self._noise = self._word_count = 0
        self._is_complete = True

    def add_prefix(self, part: Prefix) -> None:
        expansion = self._lookup.expansion(part.text)
        self._is_complete &= len(expansion.words) <= PREFIX_WORDS
        words = expansion.words[highest(self._corpus.vocabulary.uses[expansion.words], PREFIX_WORDS)].tolist()
        self._add_slot(words, words, self._add_weight(expansion.ranked_terms, expansion.uses, _PREFIX_SHARE))

    def add_words(self, part: Words, is_noise: bool) -> None:
        if part.synonyms and not all(self._lookup.entry(word).terms for word in part.words):
            for synonym in part.synonyms:  # no page has what was typed, so they stand in for it
                self.add_words(synonym, is_noise)
            return
        share: float = _NOISE_SHARE if is_noise else part.repeats
        if part.wholes:
            for whole in map(self._lookup.entry, part.wholes):
                self._add_weight(whole.terms, whole.uses, share * _WHOLE_SHARE)
            share *= _PART_SHARE
        self._word_count += len(part.words)
        for place, word in enumerate(part.words):
            entry = self._lookup.entry(word)
            weight = self._add_weight(entry.terms, entry.uses, share)
            spellings = self._lookup.spellings(entry, part.exact)
            for synonym in part.synonyms:
                spellings = spellings + self._add_synonym(synonym, weight, fits_slot=len(part.words) == 1)
            bit = self._add_slot(spellings, entry.as_typed, weight)
            self._followers |= bit if place else 0
            self._noise |= bit if is_noise else 0
            for at, term in enumerate(entry.terms):
                self._terms_by_language.setdefault(entry.languages[at], []).append(term)

    def _add_synonym(self, synonym: Words, typed_weight: float, fits_slot: bool) -> list[int]:
        """One word fills the typed word's slot, as an inflection does: this returns its spellings."""
        entries = [*map(self._lookup.entry, synonym.words)]
        if not all(entry.terms for entry in entries):
            return []
        for term in (term for entry in entries for term in entry.terms):
            self._synonym_weights[term] += _SYNONYM_SHARE * typed_weight / len(entries)
        if fits_slot and len(entries) == 1:
            return self._lookup.spellings(entries[0], exact=False)
        self._synonym_phrases[synonym] = None
        return []

    def _add_synonym_slots(self, phrase: Words) -> None:
        for place, entry in enumerate(map(self._lookup.entry, phrase.words)):
            bit = self._add_slot(self._lookup.spellings(entry, exact=False), [], _PHRASE_SLOT_WEIGHT)
            self._followers |= bit if place else 0

    def _add_weight(self, terms: list[int], uses: int, share: float) -> float:
        """BM25's inverse document frequency, times burstiness: a page repeats its topic, but not its filler."""
        counts, size = self._corpus.postings.counts(terms), self._corpus.size
        if not (count := min(sum(counts), size)):
            return 0.0
        idf = math.log(1 + (size - count + 0.5) / (count + 0.5))
        weight = share * idf * math.sqrt(min(uses / count, _MOST_USES))
        key = tuple(sorted(compress(terms, counts)))
        self._weights[key] = weight + self._weights.get(key, 0)
        return weight

    def _add_slot(self, words: list[int], as_typed: list[int], weight: float) -> int:
        """Returns its bit, or 0 if there are no slots left."""
        if len(self._slot_words) == SLOTS:
            self._is_complete = False
            return 0
        bit = 1 << len(self._slot_words)
        self._runs += (0, bit, len(words), *words, 0, bit | TYPED, len(as_typed), *as_typed)
        self._slot_words.append(words)
        self._slot_weights.append(weight)
        return bit

    def _synonym_groups(self) -> list[tuple[tuple[int, ...], float]]:
        typed, weights = {term for group in self._weights for term in group}, self._synonym_weights
        counts = self._corpus.postings.counts([*weights])
        return [((term,), weights[term]) for term in compress(weights, counts) if term not in typed]

    def build(self, parts: list[Words | Prefix]) -> WeightedQuery:
        scale, terms = UNIT / (math.hypot(*self._weights.values()) or 1), []
        groups = (
            [*self._weights.items(), *self._synonym_groups()]
            if self._synonym_weights
            else self._weights.items()
        )
        for phrase in self._synonym_phrases:
            self._add_synonym_slots(phrase)
        for group, weight in sorted(groups, key=itemgetter(1), reverse=True):
            for term in group if weight else ():
                terms += [term, round(weight * scale) or 1]
        token_filter = make_token_filter(self._corpus, self._runs, 1, self._lookup.deadline)
        weights = np.array([weight * scale for weight in self._slot_weights])
        names = [name for name in self._terms_by_language.values() if len(name) == self._word_count]
        return WeightedQuery(
            parts,
            np.array(terms, np.int64).reshape(-1, 2),
            Slots(token_filter, weights, self._followers, self._noise),
            self._slot_words,
            np.array([sum(map(term_code, name)) & CODE_MASK for name in names], np.int64),
            self._is_complete,
        )
