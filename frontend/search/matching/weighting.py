"""Weighs a query's terms by inverse document frequency, and lays its words out for finding their positions."""

import math
from collections.abc import Iterable
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.json import encode

from frontend.search.matching.corpus_reader import Variant
from frontend.search.matching.term_lookup import TermLookup, highest
from frontend.search.matching.token_filter import TokenFilter, make_token_filter
from frontend.search.matching.variants import variants_of
from frontend.search.query.tree import Prefix, Query, Words, sought
from index_builder.arrays import Array
from index_builder.format.names import CODE_MASK, term_code
from index_builder.format.vocabulary import TermInfo

UNIT = 256  # the weights of a query's words are L2-normalised to this
SLOTS = 62  # a slot is a bit of an int64
TYPED = 1 << SLOTS
PREFIX_WORDS = 64  # the most of a prefix's words that get a slot

# Factors on a word's weight.
_PART_SHARE = 0.5  # for each piece of a compound
_WHOLE_SHARE = 1.0  # for the compound itself
_NOISE_SHARE = 0.1
_PREFIX_SHARE = 0.5
_VARIANT_SHARE = 0.5  # of the typed word's weight, however rare the variant or synonym is
_COMPLETION_SHARE = 0.6  # of an unfinished word's weight
_MOST_TERMS = 16  # of a variant
_USUAL_USES = 2  # of a variant or a completion, in a page that has it
_MOST_USES = 3  # the cap on a word's mean uses in the pages that have it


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
        self._other_weights: dict[
            int, float
        ] = {}  # of variants and completions; they are left out of the norm
        self._variants: dict[Words, int] = {}  # the slots that each stands for
        self._name: list[TermInfo] = []  # the query's words
        self._other_names: list[tuple[slice, list[str] | tuple[str, ...]]] = []  # each replaces some of those
        self._runs: list[int] = []  # for the token filter
        self._slot_words: list[list[int]] = []
        self._slot_weights: list[float] = []
        self._followers = self._noise = 0
        self._is_complete = True

    def add_prefix(self, part: Prefix) -> None:
        expansion = self._lookup.expansion(part.text)
        self._is_complete &= len(expansion.words) <= PREFIX_WORDS
        words = expansion.words[highest(self._corpus.vocabulary.uses[expansion.words], PREFIX_WORDS)].tolist()
        self._slot_weights += [self._add_weight(expansion.ranked_terms, expansion.uses, _PREFIX_SHARE)]
        self._add_slot(words, words)

    def add_words(self, part: Words, is_noise: bool) -> None:
        lookup, variants = self._lookup, () if is_noise else variants_of(part, self._lookup)
        others = max(variant.document_count for variant in variants) if variants else 0
        completions = lookup.completions(part) if part.unfinished else None
        share: float = _NOISE_SHARE if is_noise else part.repeats
        total, slots = 0.0, 0
        for place, whole in enumerate(part.wholes, 1):
            longer = completions.wholes if completions and place == len(part.wholes) else []
            total += self._add_word(lookup.entry(whole), share * _WHOLE_SHARE, others, longer)
        share *= _PART_SHARE if part.wholes else 1
        for place, word in enumerate(part.words):
            entry, longer = lookup.entry(word), []
            self._name.append(entry)
            filling, as_typed = entry, entry.as_typed
            if completions and place == len(part.words) - 1:
                filling, longer = completions.entry, [ending[0] for ending in completions.endings]
                as_typed = as_typed or filling.as_typed
                replaced = slice(len(self._name) - 1, len(self._name))
                self._other_names += [(replaced, ending) for ending in completions.endings]
            self._slot_weights.append(weight := self._add_word(entry, share, others, longer))
            bit = self._add_slot(lookup.spellings(filling, part.exact), as_typed, follows=place > 0)
            total, slots = total + weight, slots | bit
        self._noise |= slots if is_noise else 0
        for variant in variants:
            self._add_variant(part, variant, total, slots)

    def _add_word(self, entry: TermInfo, share: float, others: int, completions: list[str]) -> float:
        """`others` is how many documents have a variant."""
        if not completions:
            return self._add_weight(entry.terms, entry.uses, share, others)
        terms = {term for word in completions for term in self._lookup.entry(word).terms} - {*entry.terms}
        weight = self._add_weight(entry.terms, entry.uses, share, others + self._count([*terms]))
        self._add_others(terms, weight * _COMPLETION_SHARE)
        return weight

    def _add_variant(self, part: Words, variant: Variant, weight: float, slots: int) -> None:
        """It weighs little if the typed form is much commoner, or it would only reorder the pages that have that.
        Of several words, only the rarest gets a weight."""
        form, lookup = variant.words, self._lookup
        self._variants[form] = self._variants.get(form, 0) | slots
        if typed := min(self._count(entry.terms) for entry in lookup.entries(part)):
            commonness = 1 if form in part.synonyms else min(variant.document_count / typed, 1)
            weight *= _VARIANT_SHARE * math.sqrt(commonness)
        else:
            self._other_names.append((slice(len(self._name) - len(part.words), len(self._name)), form.words))
        entries = [*lookup.entries(form), lookup.entry("-".join(form.words))]
        rarest = min((entry.terms for entry in entries if entry.terms), key=self._count)
        self._add_others(rarest[:_MOST_TERMS], weight)

    def _add_others(self, terms: Iterable[int], weight: float) -> None:
        for term in terms:
            self._other_weights[term] = self._other_weights.get(term, 0) + weight

    def _count(self, terms: list[int]) -> int:
        return sum(self._corpus.postings.counts(terms))

    def _add_weight(self, terms: list[int], uses: int, share: float, others: int = 0) -> float:
        """BM25's inverse document frequency, times burstiness: a page repeats its topic, but not its filler.

        `others` is how many documents have something else that matches in its place.
        """
        counts, size = self._corpus.postings.counts(terms), self._corpus.size
        if not (count := min(sum(counts) + others, size)):
            return 0.0
        idf = math.log(1 + (size - count + 0.5) / (count + 0.5))
        weight = share * idf * math.sqrt(min((uses + _USUAL_USES * others) / count, _MOST_USES))
        key = tuple(sorted(compress(terms, counts)))
        self._weights[key] = weight + self._weights.get(key, 0)
        return weight

    def _add_slot(self, words: list[int], as_typed: list[int], follows: bool = False) -> int:
        """Returns its bit, or 0 if there are no slots left."""
        if len(self._slot_words) == SLOTS:
            self._is_complete = False
            return 0
        bit = 1 << len(self._slot_words)
        self._runs += (0, bit, len(words), *words, 0, bit | TYPED, len(as_typed), *as_typed)
        self._slot_words.append(words)
        self._followers |= bit if follows else 0
        return bit

    def _add_variant_slots(self) -> Array:
        """Returns the typed slots that each stands for."""
        stands_for = []
        for form, slots in self._variants.items():
            if len(self._slot_words) + len(form.words) <= SLOTS:
                for place, entry in enumerate(self._lookup.entries(form)):
                    self._add_slot(self._lookup.spellings(entry, exact=False), [], follows=place > 0)
                    stands_for.append(slots)
        return np.array(stands_for, np.int64)

    def _name_codes(self) -> Array:
        codes = _codes_of(self._name)
        for replaced, words in self._other_names:
            name = [*self._name]
            name[replaced] = map(self._lookup.entry, words)
            codes += _codes_of(name)
        return np.array(codes, np.int64)

    def build(self, parts: list[Words | Prefix]) -> WeightedQuery:
        scale, terms = UNIT / (math.hypot(*self._weights.values()) or 1), []
        groups = [*self._weights.items()]
        if self._other_weights:
            others = sorted(self._other_weights.keys() - {term for group, _ in groups for term in group})
            groups += [((term,), self._other_weights[term]) for term in others if self._count([term])]
        for group, weight in sorted(groups, key=itemgetter(1), reverse=True):
            for term in group if weight else ():
                terms += [term, round(weight * scale) or 1]
        stands_for = self._add_variant_slots()
        token_filter = make_token_filter(self._corpus, self._runs, 1, self._lookup.deadline)
        weights = np.array([weight * scale for weight in self._slot_weights[:SLOTS]])
        return WeightedQuery(
            parts,
            np.array(terms, np.int64).reshape(-1, 2),
            Slots(token_filter, weights, self._followers, self._noise, stands_for),
            self._slot_words,
            self._name_codes(),
            self._is_complete,
        )


def _codes_of(name: list[TermInfo]) -> list[int]:
    """The hash of some words in each language that has them all."""
    by_language: dict[int, list[int]] = {}
    for entry in name:
        for language, term in zip(entry.languages, entry.terms, strict=True):
            by_language.setdefault(language, []).append(term)
    return [
        sum(map(term_code, terms)) & CODE_MASK for terms in by_language.values() if len(terms) == len(name)
    ]
