"""The second step of ranking: what the best hits gain from where the query's words stand in them."""

import math

import numpy as np

from frontend.search.best_hits import document_of
from frontend.search.deadline import Deadline
from frontend.search.occurrences import (
    AS_TYPED,
    FILLED,
    KIND,
    POSITION,
    Room,
    expect_document,
    find_occurrences,
    line_fit,
)
from frontend.search.plan import UNIT, Plan, Slots
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.lines import BOILERPLATE, MAIN_HEADING, TITLE
from index_builder.format.names import Names
from index_builder.format.stored_text import StoredText
from index_builder.jit.instructions import lowest_one, prefetch
from index_builder.jit.kernels import inlined, query_kernel, wide

RESCORED = 20
GAINS = ("closeness", "whole heading", "whole name", "exact words")

# fmt: off
WEIGHTS = np.array([
    # Closeness: the most points, and the nearness at which a word gives half of them.
    60, 1.0,
    # The points for a title, a main heading, a heading, a subheading or a defined term that is just the query.
    48, 90, 75, 45, 68,
    # The powers of the share of the query that it has, and of the share of it that is the query.
    3.0, 0.7,
    # The points for a fragment that is just the query; for a link's text; and for each doubling of such links.
    45, 60, 7.5,
    # The points for having the words just as they were typed, and the count that gives half of them.
    22, 1.0,
])
# fmt: on
_CLOSENESS, _TITLE, _HEADINGS, _RECALL, _PRECISION = 0, 2, 3, 7, 8
_FRAGMENT, _LINK, _MORE_LINKS, _EXACT = 9, 10, 11, 12


def rescore(corpus: Corpus, plan: Plan, keys: Array, room: Room, deadline: Deadline) -> Array:
    """Raise some keys, and return a row of GAINS for each. None is negative, so these hits stay on top."""
    gains = np.empty((len(keys), len(GAINS)), np.int64)
    _rescore(corpus.text, corpus.names, plan.slots, plan.codes, WEIGHTS, keys, *room, gains, deadline.timer)
    deadline.check()
    return gains


@query_kernel
def _rescore(
    text: StoredText,
    names: Names,
    slots: Slots,
    codes: Array,
    weights: Array,
    keys: Array,
    found: Array,
    by_slot: Array,
    gains: Array,
    timer: Array,
) -> None:
    for key in keys:
        prefetch(text.starts, document_of(key))
        prefetch(names.offsets, document_of(key))
    for key in keys:
        expect_document(text, document_of(key))
        prefetch(names.entries, wide(names.offsets[document_of(key)]))
    for place in range(len(keys)):
        document = document_of(keys[place])
        count = find_occurrences(text, slots, document, found, timer)
        gains[place, 0] = _closeness(slots, found, count, by_slot, weights)
        gains[place, 1] = UNIT * _heading_fit(text, slots, found, count, weights)
        gains[place, 2] = UNIT * _name_fit(names, document, codes, weights)
        gains[place, 3] = _exactness(slots, found, count, by_slot, weights)
        for gain in gains[place]:
            keys[place] += gain << 32


@inlined
def _exactness(slots: Slots, found: Array, count: int, counts: Array, weights: Array) -> float:
    for row in range(count):
        counts[np.uintp(lowest_one(found[row, FILLED]))] += found[row, AS_TYPED] * (
            found[row, KIND] != BOILERPLATE
        )
    return float(weights[_EXACT] * _saturated_sum(slots, counts, weights[_EXACT + 1]))


@inlined
def _saturated_sum(slots: Slots, amounts: Array, half: float) -> float:
    """Weigh each slot's amount, with diminishing returns, and leave it zero."""
    total = 0.0
    for slot in range(len(slots.weights)):
        total += slots.weights[slot] * amounts[slot] / (amounts[slot] + half)
        amounts[slot] = 0
    return total


@inlined
def _closeness(slots: Slots, found: Array, count: int, nearness: Array, weights: Array) -> float:
    """Two different words add one over their distance squared to each (Büttcher, Clarke and Lushman, 2006)."""
    previous = previous_position = -1
    for row in range(count):
        filled = 0 if found[row, KIND] == BOILERPLATE else found[row, FILLED] & ~slots.noise
        while filled:
            slot = lowest_one(filled)
            filled &= filled - 1
            if previous >= 0 and previous != slot:
                distance = max(found[row, POSITION] - previous_position, 1)
                gain = 1 / (distance * distance)
                nearness[slot] += gain
                nearness[previous] += gain
            previous, previous_position = slot, found[row, POSITION]
    return float(weights[_CLOSENESS] * _saturated_sum(slots, nearness, weights[_CLOSENESS + 1]))


@inlined
def _heading_fit(text: StoredText, slots: Slots, found: Array, count: int, weights: Array) -> float:
    best, row = 0.0, 0
    while row < count:
        kind = found[row, KIND]
        if kind == TITLE or kind >= MAIN_HEADING:
            recall, precision, row = line_fit(text, slots, found, row, count)
            points = weights[_TITLE if kind == TITLE else _HEADINGS + kind - MAIN_HEADING]
            if points * recall * math.sqrt(precision) > best:  # a bound that spares most of the powers
                best = max(best, points * recall ** weights[_RECALL] * precision ** weights[_PRECISION])
        else:
            row += 1
    return best


@inlined
def _name_fit(names: Names, document: int, codes: Array, weights: Array) -> float:
    best = 0.0
    for code in codes:
        for entry in names.entries[names.offsets[document] : names.offsets[document + 1]]:
            if entry >> 8 == code:
                doublings = (entry & 0xFF) / 16
                best = max(
                    best,
                    weights[_LINK] + weights[_MORE_LINKS] * doublings if doublings else weights[_FRAGMENT],
                )
    return best
