"""Weighs a query's terms by inverse document frequency, and lays its words out for finding their positions."""

import math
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
from index_builder.format.corpus import Corpus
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
    corpus, noise = lookup.corpus, query.noise
    parts = [part for part in sought(query.root) if not lookup.blocked.has_phrase(part)]
    groups: dict[tuple[int, ...], float] = {}  # the terms that one word stands for, and their weight
    runs: list[int] = []
    slot_words: list[list[int]] = []
    slot_weights: list[float] = []
    followers = noise_slots = word_count = 0
    is_complete = True
    named: dict[int, list[int]] = {}  # the terms in each language

    # Sorted, so that the outcome is the same to the last bit however the query was typed.
    for part in (*sorted({*parts}, key=encode), *sorted(noise, key=encode)):
        if isinstance(part, Prefix):
            expansion = lookup.expansion(part.text)
            commonest = highest(corpus.vocabulary.uses[expansion.words], PREFIX_WORDS)
            is_complete &= len(expansion.words) <= PREFIX_WORDS
            words = expansion.words[commonest].tolist()
            places = [
                (
                    words,
                    words,
                    _add_weight(groups, corpus, expansion.ranked_terms, expansion.uses, _PREFIX_SHARE),
                )
            ]
        else:
            share = _NOISE_SHARE if part in noise else part.repeats
            if part.wholes:
                for whole in map(lookup.entry, part.wholes):
                    _add_weight(groups, corpus, whole.terms, whole.uses, share * _WHOLE_SHARE)
                share *= _PART_SHARE
            places = []
            for entry in map(lookup.entry, part.words):
                weight = _add_weight(groups, corpus, entry.terms, entry.uses, share)
                places.append((lookup.spellings(entry, part.exact), entry.as_typed, weight))
                word_count += 1
                for at, term in enumerate(entry.terms):
                    named.setdefault(entry.languages[at], []).append(term)
        first = len(slot_weights)
        is_complete &= first + len(places) <= SLOTS
        for words, as_typed, weight in places[: SLOTS - first]:
            bit = 1 << len(slot_weights)
            followers |= bit if len(slot_weights) > first else 0
            noise_slots |= bit if part in noise else 0
            runs += (0, bit, len(words), *words, 0, bit | TYPED, len(as_typed), *as_typed)
            slot_words.append(words)
            slot_weights.append(weight)

    scale = UNIT / (math.hypot(*groups.values()) or 1)
    weighted = [
        (term, round(weight * scale) or 1) for group, weight in groups.items() if weight for term in group
    ]
    weighted.sort(key=itemgetter(1), reverse=True)
    weights = np.array([weight * scale for weight in slot_weights])
    slots = Slots(make_token_filter(corpus, runs, 1, lookup.deadline), weights, followers, noise_slots)
    codes = [sum(map(term_code, name)) & CODE_MASK for name in named.values() if len(name) == word_count]
    return WeightedQuery(
        parts,
        np.array(weighted, np.int64).reshape(-1, 2),
        slots,
        slot_words,
        np.array(codes, np.int64),
        is_complete,
    )


def _add_weight(
    groups: dict[tuple[int, ...], float], corpus: Corpus, terms: list[int], uses: int, share: float
) -> float:
    """BM25's inverse document frequency, times burstiness: a page repeats its topic, but not its filler."""
    counts = corpus.postings.counts(terms)
    if not (count := min(sum(counts), corpus.size)):
        return 0.0
    idf = math.log(1 + (corpus.size - count + 0.5) / (count + 0.5))
    weight = share * idf * math.sqrt(min(uses / count, _MOST_USES))
    key = tuple(sorted(compress(terms, counts)))
    groups[key] = weight + groups.get(key, 0)
    return weight
