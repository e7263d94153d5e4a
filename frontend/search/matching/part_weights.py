"""Weighs the terms of one part of a query by inverse document frequency. The other parts do not change that."""

import math
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from msgspec.json import encode

from frontend.search.matching.leaves import leaf_of
from frontend.search.matching.parts import SPELLING_BYTES, WORD_BYTES, Name, Slot, Variant, WeightedPart
from frontend.search.matching.term_lookup import TermLookup, highest
from frontend.search.matching.token_filter import run_of
from frontend.search.query.tree import Prefix, Words
from index_builder.format.names import CODE_MASK, term_code
from index_builder.format.vocabulary import DictionaryEntry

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


def weigh_part(node: Words | Prefix, is_noise: bool, lookup: TermLookup) -> WeightedPart:
    if part := lookup.reader.weighted_parts[node, is_noise]:
        return part
    weigher = _Weigher(lookup, WeightedPart(encode(node), is_noise))
    if isinstance(node, Prefix):
        weigher.add_prefix(node)
    else:
        weigher.add_words(node, is_noise)
    part = weigher.part
    slots = [slot for form in (part.slots, *part.variants.values()) for slot in form]
    part.size = sum(WORD_BYTES + SPELLING_BYTES * len(slot.words) for slot in slots)
    return lookup.reader.weighted_parts.keep((node, is_noise), part)


class _Weigher:
    def __init__(self, lookup: TermLookup, part: WeightedPart) -> None:
        self._lookup, self._corpus, self.part = lookup, lookup.corpus, part

    def add_prefix(self, node: Prefix) -> None:
        expansion = self._lookup.expansion(node.text)
        self.part.is_complete = len(expansion.words) <= PREFIX_WORDS
        words = expansion.words[highest(self._corpus.vocabulary.uses[expansion.words], PREFIX_WORDS)].tolist()
        weight = self._add_weight(expansion.ranked_terms, expansion.uses, _PREFIX_SHARE)
        self.part.slots.append(_slot(words, words, weight))

    def add_words(self, node: Words, is_noise: bool) -> None:
        lookup, part = self._lookup, self.part
        variants = [] if is_noise else [variant for variant, _ in leaf_of(node, lookup).variants]
        others = max(variant.document_count for variant in variants) if variants else 0
        completions = lookup.completions(node) if node.unfinished else None
        share: float = _NOISE_SHARE if is_noise else node.repeats
        total, part.name = 0.0, self._name(node.words)
        for place, whole in enumerate(node.wholes, 1):
            longer = completions.wholes if completions and place == len(node.wholes) else []
            total += self._add_word(lookup.entry(whole), share * _WHOLE_SHARE, others, longer)
        share *= _PART_SHARE if node.wholes else 1
        for place, word in enumerate(node.words):
            entry, longer = lookup.entry(word), []
            filling, as_typed = entry, entry.as_typed
            if completions and place == len(node.words) - 1:
                filling, longer = completions.entry, [ending[0] for ending in completions.endings]
                as_typed = as_typed or filling.as_typed
                part.other_names += [self._name([*node.words[:-1], *it]) for it in completions.endings]
            weight = self._add_word(entry, share, others, longer)
            part.slots.append(_slot(lookup.spellings(filling, node.exact), as_typed, weight))
            total += weight
        for variant in variants:
            self._add_variant(node, variant, total)

    def _add_word(self, entry: DictionaryEntry, share: float, others: int, completions: list[str]) -> float:
        """`others` is how many documents have a variant."""
        if not completions:
            return self._add_weight(entry.terms, entry.uses, share, others)
        terms = {term for word in completions for term in self._lookup.entry(word).terms} - {*entry.terms}
        weight = self._add_weight(entry.terms, entry.uses, share, others + self._count([*terms]))
        self._add_others(terms, weight * _COMPLETION_SHARE)
        return weight

    def _add_variant(self, node: Words, variant: Variant, weight: float) -> None:
        """It weighs little if the typed form is much commoner, or it would only reorder the pages that have that.
        Of several words, only the rarest gets a weight."""
        form, lookup = variant.words, self._lookup
        entries = lookup.entries(form)
        self.part.variants[form] = [_slot(lookup.spellings(entry, exact=False), [], 0) for entry in entries]
        if typed := min(self._count(entry.terms) for entry in lookup.entries(node)):
            commonness = 1 if form in node.synonyms else min(variant.document_count / typed, 1)
            weight *= _VARIANT_SHARE * math.sqrt(commonness)
        else:
            self.part.other_names.append(self._name(form.words))
        entries.append(lookup.entry("-".join(form.words)))
        rarest = min((entry.terms for entry in entries if entry.terms), key=self._count)
        self._add_others(rarest[:_MOST_TERMS], weight)

    def _add_others(self, terms: Iterable[int], weight: float) -> None:
        self.part.other_weights += [(term, weight) for term in terms if self._count([term])]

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
        self.part.weights.append((tuple(sorted(compress(terms, counts))), weight))
        return weight

    def _name(self, words: Sequence[str]) -> Name:
        entries = map(self._lookup.entry, words)
        return joined_names(
            [dict(zip(it.languages, map(term_code, it.terms), strict=True)) for it in entries]
        )


def _slot(words: list[int], as_typed: list[int], weight: float) -> Slot:
    numbers = np.array(words, np.int64)
    return Slot(numbers, run_of(numbers, np.array(as_typed, np.int64)), weight)


def joined_names(names: list[Name]) -> Name:
    joined = names[0]
    for name in names[1:]:
        joined = {key: code + name[key] & CODE_MASK for key, code in joined.items() if key in name}
    return joined
