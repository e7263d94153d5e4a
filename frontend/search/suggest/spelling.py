"""Which of a corpus's words a misspelt one may stand for, likeliest first."""

import math
import re
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from frontend.search.deadline import Deadline
from frontend.search.matching.term_lookup import highest
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.jit.kernels import kernel

_MOST_CANDIDATES = 10_000
_WORDS_AT_ONCE = 1 << 18
_COMMONER = 20
_SHORTEST_START, _LONGEST_WORD = 4, 40

# A candidate's cost is its edit distance, with these added and its frequency taken off.
_SOUND_COST = 0.5  # for each edit that is left when both are spelt by sound
_FIRST_LETTER_COST = 0.6
_STRAY_COST = (
    1.0  # for each typed letter that it lacks: letters are more often dropped or swapped than invented
)
_UNFINISHED_COST = 0.5  # for a word of which only the start was typed
_FREQUENCY_GAIN = 0.12  # for each factor of e

_DOUBLED = re.compile(r"(.)\1+")
_SOUNDS = str.maketrans("aeiouyckqsz", "aaaaaaccccc")


def by_sound(word: str) -> str:
    """People mostly go wrong in vowels, doubled letters and letters that sound alike."""
    return _DOUBLED.sub(r"\1", word.replace("ph", "f").translate(_SOUNDS))


class Candidate(NamedTuple):
    cost: float
    word: int  # its number in the dictionary
    edits: int


class Speller:
    def __init__(self, corpus: Corpus) -> None:
        self._vocabulary = corpus.vocabulary
        self._letters, self._lengths = _sketch_all(*corpus.vocabulary.words)

    def candidates(self, folded: str, uses: int, deadline: Deadline) -> list[Candidate]:
        """If the corpus has some `uses` of the word itself, only a far commoner one, one edit away, will do."""
        if not 3 <= len(folded) <= _LONGEST_WORD or folded.isdigit():
            return []
        edits = 1 if uses or len(folded) < 4 else 2 if len(folded) < 8 else 3
        letters, counts, near = _letters_of(folded), self._vocabulary.uses, np.empty(0, np.int64)
        for first in range(0, len(counts), _WORDS_AT_ONCE):
            deadline.check()
            batch = slice(first, first + _WORDS_AT_ONCE)
            is_near = np.bitwise_count(self._letters[batch] ^ letters) <= edits + 1 + (edits == 2)
            is_near &= (self._lengths[batch] >= len(folded) - edits) & (
                self._lengths[batch] <= len(folded) + edits
            )
            found = first + np.flatnonzero(is_near)
            near = np.append(near, found[counts[found] > _COMMONER * uses])
            near = np.sort(near[highest(counts[near], _MOST_CANDIDATES)])
        return sorted(self._within(edits, folded, self._vocabulary.folded(near), near, deadline))

    def completions(self, folded: str, deadline: Deadline) -> list[Candidate]:
        """The words whose start is one edit from an unfinished word, and not in its first letter."""
        if not _SHORTEST_START <= len(folded) <= _LONGEST_WORD or folded.isdigit():
            return []
        span = self._vocabulary.words.starting_with(folded[0])
        lacking = np.bitwise_count(_letters_of(folded) & ~self._letters[span.start : span.stop])
        near = span.start + np.flatnonzero(
            (lacking <= 1) & (self._lengths[span.start : span.stop] > len(folded))
        )
        near = near[highest(self._vocabulary.uses[near], _MOST_CANDIDATES)]
        spellings = self._vocabulary.folded(near)
        return [
            found._replace(cost=found.cost + _UNFINISHED_COST)
            for size in (len(folded), len(folded) + 1)
            for found in self._within(1, folded, [it[:size] for it in spellings], near, deadline)
        ]

    def _within(
        self, edits: int, folded: str, spellings: list[str], words: Array, deadline: Deadline
    ) -> list[Candidate]:
        deadline.check()
        sound = by_sound(folded)
        return [
            Candidate(
                distance
                + _SOUND_COST * OSA.distance(sound, by_sound(spelling))
                + _FIRST_LETTER_COST * (spelling[0] != folded[0])
                + _STRAY_COST * len({*folded} - {*spelling})
                - _FREQUENCY_GAIN * math.log1p(self._vocabulary.uses[words[place]]),
                int(words[place]),
                distance,
            )
            for spelling, distance, place in process.extract(
                folded, spellings, scorer=OSA.distance, score_cutoff=edits, limit=500
            )
            if 0 < 2 * distance <= len(spelling)
        ]


def _letters_of(folded: str) -> np.uint32:
    key = np.frombuffer(bytearray(f"{folded}\0".encode()), np.uint8)
    return np.uint32(_sketch_all(key, np.array([0, len(key)], np.int32))[0][0])


def _sketch_all(data: Array, offsets: Array) -> tuple[Array, Array]:
    letters, lengths = np.empty(len(offsets) - 1, np.uint32), np.empty(len(offsets) - 1, np.uint8)
    _sketch(data, offsets, letters, lengths)
    return letters, lengths


@kernel
def _sketch(data: Array, offsets: Array, letters: Array, lengths: Array) -> None:
    """Each word's length, and a bit for each letter that it has. One edit changes at most two bits."""
    for word in range(len(letters)):
        bits = length = 0
        at = offsets[word]
        while data[at]:
            if data[at] < 0xC0:
                bits |= 1 << (data[at] & 31)
            length += data[at] & 0xC0 != 0x80
            at += 1
        letters[word], lengths[word] = bits, min(length, 255)
