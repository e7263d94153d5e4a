"""Rescores the leading documents by where the query's words stand in them."""

import math
from typing import NamedTuple

import numpy as np

from frontend.search.deadline import Deadline, has_expired
from frontend.search.matching.occurrences import (
    AS_TYPED,
    FILLED,
    KIND,
    OCCURRENCES,
    POSITION,
    find_occurrences,
    line_fit,
    prefetch_document,
)
from frontend.search.matching.thread_buffer import ThreadBuffer
from frontend.search.matching.token_filter import SLOTS
from frontend.search.matching.weighting import UNIT, Slots, WeightedQuery
from frontend.search.ranking.top_k import document_of
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.lines import BOILERPLATE, MAIN_HEADING, TITLE
from index_builder.format.names import Names
from index_builder.format.stored_text import StoredText
from index_builder.jit.instructions import lowest_one, prefetch
from index_builder.jit.kernels import inlined, kernel, wide

RESCORED = 20
GAINS = ("closeness", "whole heading", "whole name", "exact words")
_BY_SLOT = ThreadBuffer(SLOTS, np.float64)
_LONG = 1000  # occurrences; after so many, reading the clock costs nothing by comparison


class Saturation(NamedTuple):
    """An amount n gives `max_points * n / (n + half_at)`, as term frequency does in BM25."""

    max_points: float
    half_at: float


CLOSENESS = Saturation(max_points=60.0, half_at=1.0)
EXACT_WORDS = Saturation(max_points=22.0, half_at=1.0)

# For a line that is just the query. Any other gets these times recall and precision, each raised to its power.
TITLE_POINTS = 48.0
MAIN_HEADING_POINTS, HEADING_POINTS, SUBHEADING_POINTS, TERM_POINTS = 90.0, 75.0, 45.0, 68.0
RECALL_POWER, PRECISION_POWER = 3.0, 0.7

# For a fragment or a link's text that is just the query, and for each doubling of such links.
FRAGMENT_POINTS, LINK_POINTS, LINK_DOUBLING_POINTS = 45.0, 60.0, 7.5


def rescore(corpus: Corpus, query: WeightedQuery, score_docs: Array, deadline: Deadline) -> Array:
    """Raise the scores in place, and return a row of GAINS for each. None is negative, so they stay on top."""
    gains = np.empty((len(score_docs), len(GAINS)), np.int64)
    _rescore(
        corpus.text,
        *corpus.names,
        query.slots,
        query.name_codes,
        score_docs,
        OCCURRENCES.array,
        _BY_SLOT.array,
        gains,
        deadline.timer,
    )
    deadline.check()
    return gains


@kernel
def _rescore(
    text: StoredText,
    name_offsets: Array,
    name_entries: Array,
    slots: Slots,
    codes: Array,
    score_docs: Array,
    occurrences: Array,
    by_slot: Array,
    gains: Array,
    timer: Array,
) -> None:
    names = Names(name_offsets, name_entries)
    for score_doc in score_docs:
        prefetch(text.starts, document_of(score_doc))
        prefetch(names.offsets, document_of(score_doc))
    for score_doc in score_docs:
        prefetch_document(text, document_of(score_doc))
        prefetch(names.entries, wide(names.offsets[document_of(score_doc)]))
    for place in range(len(score_docs)):
        document = document_of(score_docs[place])
        count = find_occurrences(text, slots, document, occurrences, timer)
        if count > _LONG and has_expired(timer):
            return
        gains[place, 0] = _closeness(slots, occurrences, count, by_slot)
        gains[place, 1] = UNIT * _heading_fit(text, slots, occurrences, count)
        gains[place, 2] = UNIT * _name_fit(names, document, codes)
        gains[place, 3] = _exactness(slots, occurrences, count, by_slot)
        for gain in gains[place]:
            score_docs[place] += gain << 32


@inlined
def _exactness(slots: Slots, occurrences: Array, count: int, counts: Array) -> float:
    for row in range(count):
        counts[np.uintp(lowest_one(occurrences[row, FILLED]))] += occurrences[row, AS_TYPED] * (
            occurrences[row, KIND] != BOILERPLATE
        )
    return EXACT_WORDS.max_points * _saturated_sum(slots, counts, EXACT_WORDS.half_at)


@inlined
def _saturated_sum(slots: Slots, amounts: Array, half: float) -> float:
    """The weighted sum of the slots' saturated amounts. It resets the amounts to zero."""
    total = 0.0
    for slot in range(len(slots.weights)):
        total += slots.weights[slot] * amounts[slot] / (amounts[slot] + half)
        amounts[slot] = 0
    return total


@inlined
def _closeness(slots: Slots, occurrences: Array, count: int, nearness: Array) -> float:
    """Two different words add one over their distance squared to each (Büttcher, Clarke and Lushman, 2006)."""
    previous = previous_position = -1
    for row in range(count):
        filled = 0 if occurrences[row, KIND] == BOILERPLATE else occurrences[row, FILLED] & ~slots.noise
        while filled:
            slot = lowest_one(filled)
            filled &= filled - 1
            if previous >= 0 and previous != slot:
                distance = max(occurrences[row, POSITION] - previous_position, 1)
                gain = 1 / (distance * distance)
                nearness[slot] += gain
                nearness[previous] += gain
            previous, previous_position = slot, occurrences[row, POSITION]
    return CLOSENESS.max_points * _saturated_sum(slots, nearness, CLOSENESS.half_at)


@inlined
def _heading_fit(text: StoredText, slots: Slots, occurrences: Array, count: int) -> float:
    heading_points = MAIN_HEADING_POINTS, HEADING_POINTS, SUBHEADING_POINTS, TERM_POINTS
    best, row = 0.0, 0
    while row < count:
        kind = occurrences[row, KIND]
        if kind == TITLE or kind >= MAIN_HEADING:
            recall, precision, row = line_fit(text, slots, occurrences, row, count)
            points = TITLE_POINTS if kind == TITLE else heading_points[kind - MAIN_HEADING]
            if (
                points * recall * math.sqrt(precision) > best
            ):  # an upper bound, which is cheaper than the powers
                best = max(best, points * recall**RECALL_POWER * precision**PRECISION_POWER)
        else:
            row += 1
    return best


@inlined
def _name_fit(names: Names, document: int, codes: Array) -> float:
    best = 0.0
    for code in codes:
        for entry in names.entries[names.offsets[document] : names.offsets[document + 1]]:
            if entry >> 8 == code:
                doublings = (entry & 0xFF) / 16
                best = max(
                    best, LINK_POINTS + LINK_DOUBLING_POINTS * doublings if doublings else FRAGMENT_POINTS
                )
    return best
