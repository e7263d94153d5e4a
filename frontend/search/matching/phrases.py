"""Finds the documents in which words stand side by side, or in a given field.

The bigram lists of common words may settle it. Otherwise the candidates' text is scanned, a batch of blocks at a time:
first bytes show where the phrase's rarest pair of neighbours may stand, and only there are tokens read whole.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frontend.search.deadline import Deadline, has_expired, was_stopped
from frontend.search.matching.bitmaps import documents_in, empty_bitmap, to_array
from frontend.search.matching.corpus_reader import CorpusReader
from frontend.search.matching.thread_buffer import ThreadBuffer
from frontend.search.matching.token_filter import (
    TokenFilter,
    bits_of,
    candidates_in,
    make_token_filter,
    ranges_of,
    run_of,
)
from index_builder.arrays import Array
from index_builder.format.corpus import OWN, Corpus
from index_builder.format.pairs import COMMON_IDS
from index_builder.format.stored_text import (
    BLOCK,
    StoredText,
    before,
    is_beyond,
    line_of,
    prefetch_rest,
    rest_of,
    rest_size,
    separators_in,
    takes_position,
    token_at,
)
from index_builder.jit.instructions import lowest_one, prefetch
from index_builder.jit.kernels import inlined, kernel, wide

_BATCH = 2048  # blocks
_LISTED_AT_ONCE = 16
_AHEAD = 48
_POLL_MASK = 255  # the clock is read at one place in 256
_DOCUMENT_MASK = (1 << 32) - 1
_BLOCKS, _LIKELY = ThreadBuffer(2 * _BATCH + _AHEAD), ThreadBuffer(2 * _BATCH)


class _Phrase(NamedTuple):
    token_filter: TokenFilter
    groups: Array  # of each slot. A slot is the words that may stand at one place.
    pivot: int  # the second slot of the rarest pair, or the only slot
    reach: int


def documents_with_phrase(
    reader: CorpusReader, slots: list[Array], field: str, reach: int, within: Array, deadline: Deadline
) -> Array:
    corpus = reader.corpus
    found = empty_bitmap(corpus.size)
    if not all(map(len, slots)):
        return found
    if reach == OWN and corpus.pairs.bitmaps.size:
        within, is_exact = _with_bigrams(corpus, slots, within, deadline)
        if is_exact:
            if reader.edited is None:
                return within
            found, within = within & ~reader.edited, within & reader.edited
    if len(candidates := to_array(within)):
        text = corpus.urls if field == "inurl" else corpus.titles if field else corpus.text
        phrase = _Phrase(*_filter_and_groups(corpus, slots, deadline), _pivot(corpus, slots), reach)
        _match(text, phrase, candidates, _BLOCKS.array, _LIKELY.array, found, deadline.timer)
        deadline.check()
    return found


def _with_bigrams(
    corpus: Corpus, slots: list[Array], within: Array, deadline: Deadline
) -> tuple[Array, bool]:
    """Narrow the candidates by the lists of common words and pairs. Also tells whether just the matches are left."""
    common_ids = [*map(corpus.pairs.common_id_of, slots)]
    for common_id in {*common_ids} - {0}:
        within = within & corpus.pairs.bitmaps[common_id]
    for pair in {first * COMMON_IDS + second for first, second in pairwise(common_ids) if first and second}:
        within = documents_in(corpus.pairs.lists, pair, within, deadline)
    return within, len(slots) <= 2 and all(common_ids)


def _pivot(corpus: Corpus, slots: list[Array]) -> int:
    if len(slots) <= 2:
        return len(slots) - 1
    uses = [sum(corpus.vocabulary.uses[words].tolist()) for words in slots]
    return min(range(1, len(slots)), key=lambda slot: uses[slot - 1] * uses[slot])


def _filter_and_groups(corpus: Corpus, slots: list[Array], deadline: Deadline) -> tuple[TokenFilter, Array]:
    """Slots that are alike share a group."""
    distinct: dict[bytes, int] = {}
    groups = np.array([distinct.setdefault(run_of(words), len(distinct)) for words in slots])
    return make_token_filter(corpus, [*distinct], True, deadline), groups


@kernel
def _match(
    text: StoredText,
    phrase: _Phrase,
    candidates: Array,
    blocks: Array,
    likely: Array,
    found: Array,
    timer: Array,
) -> None:
    done = resumed = carry = 0
    while done < len(candidates) and not has_expired(timer):
        count, done, resumed = _list_blocks(text, candidates, done, resumed, blocks)
        count, carry = _keep_likely(text, phrase, blocks, count, carry, likely)
        for row in range(_keep_own(text, blocks, count, likely)):
            at, document = (blocks[row] >> 32) * BLOCK, blocks[row] & _DOCUMENT_MASK
            bits = 0 if found[np.uintp(document >> 6)] >> (document & 63) & 1 else likely[row]
            while bits and not _stands_at(text, phrase, at + lowest_one(bits), timer):
                if was_stopped(timer):
                    return
                bits &= bits - 1
            found[np.uintp(document >> 6)] |= wide(bits != 0) << (document & 63)


@inlined
def _list_blocks(
    text: StoredText, candidates: Array, done: int, resumed: int, blocks: Array
) -> tuple[int, int, int]:
    """Each item is a block's number above its document's. Returns their count, how many candidates are done,
    and the block at which a long one is to be resumed."""
    count = 0
    while done < len(candidates) and count < _BATCH:
        prefetch(text.starts, candidates[np.uintp(min(done + 32, len(candidates) - 1))])
        prefetch(
            text.firsts, text.starts[np.uintp(candidates[np.uintp(min(done + 16, len(candidates) - 1))])]
        )
        document = candidates[np.uintp(done)]
        first = max(text.starts[np.uintp(document)] >> 6, resumed)
        left = (text.starts[np.uintp(document + 1)] + BLOCK - 1 >> 6) - first
        for ready in range(0, min(left, _BATCH), _LISTED_AT_ONCE):  # so most documents take one round
            for more in range(_LISTED_AT_ONCE):
                blocks[np.uintp(count + ready + more)] = (first + ready << 32 | document) + (more << 32)
        count += min(left, _BATCH)
        done, resumed = (done, first + _BATCH) if left > _BATCH else (done + 1, 0)
    return count, done, resumed


@inlined
def _keep_likely(
    text: StoredText, phrase: _Phrase, blocks: Array, count: int, carry: int, likely: Array
) -> tuple[int, int]:
    """Keep the blocks in which the pivot may stand, and put those places in `likely`."""
    byte_ranges = phrase.token_filter.byte_ranges
    pivot, leader = (
        byte_ranges[phrase.groups[phrase.pivot]],
        byte_ranges[phrase.groups[max(phrase.pivot - 1, 0)]],
    )
    pivot_ranges, leader_ranges = ranges_of(pivot, 0), ranges_of(leader, 0)
    is_alone, kept = -(phrase.pivot == 0), 0
    for row in range(count):
        prefetch(text.firsts, (blocks[row + _AHEAD] >> 32) * BLOCK)
        at = (blocks[row] >> 32) * BLOCK
        leaders, separators = candidates_in(text, at, leader, leader_ranges), separators_in(text, at)
        # The addition's carry moves each bit past a run of separators, to the next word.
        carried = (leaders << 1 | carry) + separators
        carry = (leaders | separators & ~carried) >> 63 & 1
        bits = candidates_in(text, at, pivot, pivot_ranges) & (carried | is_alone)
        blocks[np.uintp(kept)], likely[np.uintp(kept)] = blocks[row], bits
        kept += bits != 0
    return kept, carry


@inlined
def _keep_own(text: StoredText, blocks: Array, count: int, likely: Array) -> int:
    """Drop the places that are a neighbouring document's, and prefetch the remaining bytes of the others' tokens."""
    kept = 0
    for row in range(count):
        at, document = (blocks[row] >> 32) * BLOCK, blocks[row] & _DOCUMENT_MASK
        start, end = text.starts[np.uintp(document)], text.starts[np.uintp(document + 1)]
        bits = likely[row] & before(at, end) & ~before(at, start)
        prefetch_rest(text, at + lowest_one(bits))
        blocks[np.uintp(kept)], likely[np.uintp(kept)] = blocks[row], bits
        kept += bits != 0
    return kept


@inlined
def _stands_at(text: StoredText, phrase: _Phrase, pivot_at: int, timer: Array) -> bool:
    """Compare outwards from the pivot. A field's start token matches no slot, so neither loop leaves the field."""
    pivot_rest = rest_of(text, pivot_at)
    at, rest, slot = pivot_at, pivot_rest, phrase.pivot
    while slot < len(phrase.groups):
        if at & _POLL_MASK == 0 and has_expired(timer):
            return False
        if takes_position(text, at):
            if not bits_of(phrase.token_filter, token_at(text, at, rest), phrase.groups[slot]):
                return False
            slot += 1
        elif is_beyond(text.firsts[np.uintp(at)], phrase.reach):
            return False
        at, rest = at + 1, rest + rest_size(text, at)
    at, rest, slot = pivot_at, pivot_rest, phrase.pivot
    while slot:
        at, rest = at - 1, rest - rest_size(text, at - 1)
        if at & _POLL_MASK == 0 and has_expired(timer):
            return False
        if takes_position(text, at):
            slot -= 1
            if not bits_of(phrase.token_filter, token_at(text, at, rest), phrase.groups[slot]):
                return False
        elif is_beyond(text.firsts[np.uintp(at)], phrase.reach):
            return False
    return not is_beyond(text.firsts[np.uintp(line_of(text, at))], phrase.reach)
