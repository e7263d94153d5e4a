"""Finds the documents in which words stand side by side, or in a given field, by scanning their text.

The first bytes show where the phrase's rarest pair of neighbours may stand, and only there are tokens read whole.
"""

from typing import NamedTuple

import numpy as np

from frontend.search.bitmaps import empty_bitmap, listed
from frontend.search.effort import Effort
from frontend.search.sieve import BITS, GROUP, WORD, Sieve, bits_of, covered, sieve_for
from index_builder.format.corpus import Corpus
from index_builder.format.lines import DESCRIPTION, TITLE, URL
from index_builder.format.stored_text import (
    BLOCK,
    FIRST,
    REST,
    StoredText,
    before,
    expect,
    next_line,
    rest_size,
    rests_between,
    separators_in,
    takes_position,
    token_at,
)
from index_builder.kernels import Array, inlined, joined, kernel, lowest_one

_FIELD_LINES = {"": (TITLE, URL), "intitle": (TITLE, DESCRIPTION), "inurl": (URL, TITLE)}
_AHEAD = 8  # documents


class _Phrase(NamedTuple):
    sieve: Sieve
    groups: Array  # of each slot. A slot is the words that may stand at one place.
    pivot: int  # the second slot of the rarest pair, or the only slot
    first_line: int
    end_line: int  # URL, which starts the next document, if the field goes on to the end


def documents_with_phrase(
    corpus: Corpus, slots: list[Array], field: str, within: Array, effort: Effort
) -> Array:
    found, candidates = empty_bitmap(corpus.size), listed(within)
    uses = [int(corpus.vocabulary.uses[words].sum()) for words in slots]
    if not (len(candidates) and all(uses)):
        return found
    effort.spend(
        sum(map(len, slots)) / 20 + len(candidates) * (1 + len(corpus.text.firsts) / corpus.size / 200) / 40
    )
    distinct = {words.tobytes(): words for words in slots}
    numbers = {key: number for number, key in enumerate(distinct)}
    words = joined([*distinct.values()])
    rows = np.empty((len(words), 3), np.int64)
    rows[:, WORD], rows[:, BITS] = words, 1
    rows[:, GROUP] = np.repeat(np.arange(len(distinct)), [*map(len, distinct.values())])
    phrase = _Phrase(
        sieve_for(corpus.word_tokens, rows, len(distinct)),
        np.array([numbers[words.tobytes()] for words in slots]),
        min(range(1, len(slots)), key=lambda slot: uses[slot - 1] * uses[slot], default=0),
        *_FIELD_LINES[field],
    )
    _match(corpus.text, phrase, candidates, found)
    return found


@kernel
def _match(text: StoredText, phrase: _Phrase, candidates: Array, found: Array) -> None:
    for place in range(len(candidates)):
        expect(text, candidates[min(place + _AHEAD, len(candidates) - 1)], FIRST)
        document = candidates[place]
        found[np.uintp(document >> 6)] |= _has_phrase(text, phrase, document) << (document & 63)


@inlined
def _has_phrase(text: StoredText, phrase: _Phrase, document: int) -> bool:
    counted, rest = text.starts[np.uintp(document), FIRST], text.starts[np.uintp(document), REST]
    start, end = counted, text.starts[np.uintp(document + 1), FIRST]
    if phrase.end_line != URL:
        end = next_line(text, start, phrase.end_line, phrase.end_line + 1)
    if phrase.first_line != URL:
        start = next_line(text, start, phrase.first_line, phrase.first_line + 1)
    carry = 0
    for at in range(start, end, BLOCK):
        likely = covered(text, at, phrase.sieve, phrase.groups[phrase.pivot]) & before(at, end)
        if phrase.pivot:
            # Adding a bit to a run of separators carries it to the word after them.
            leaders = covered(text, at, phrase.sieve, phrase.groups[phrase.pivot - 1])
            separators = separators_in(text, at)
            carried = (leaders << 1 | carry) + separators
            likely &= carried & ~separators
            carry = (leaders | separators & ~carried) >> 63 & 1
        while likely:
            place = at + lowest_one(likely)
            likely &= likely - 1
            counted, rest = place, rest + rests_between(text, counted, place)
            if _stands_at(text, phrase, place, rest):
                return True
    return False


@inlined
def _stands_at(text: StoredText, phrase: _Phrase, pivot_at: int, pivot_rest: int) -> bool:
    """No word is the start of an opening line, so neither way leads out of the field."""
    at, rest, slot = pivot_at, pivot_rest, phrase.pivot
    while slot < len(phrase.groups):
        if takes_position(text, at):
            if not bits_of(phrase.sieve, token_at(text, at, rest), phrase.groups[slot]):
                return False
            slot += 1
        at, rest = at + 1, rest + rest_size(text, at)
    at, rest, slot = pivot_at, pivot_rest, phrase.pivot
    while slot:
        at, rest = at - 1, rest - rest_size(text, at - 1)
        if takes_position(text, at):
            slot -= 1
            if not bits_of(phrase.sieve, token_at(text, at, rest), phrase.groups[slot]):
                return False
    return True
