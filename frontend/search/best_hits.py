"""The first step of ranking: the best hits by their stored scores and their PageRank.

Each block of 64 documents has a ceiling: the most that one of them could score. A block is scored only if that beats
the worst hit kept so far (block-max pruning: Ding and Suel, 2011). The highest go first, which raises that bar early.
Within a block, a hit is dropped as soon as the terms still to come could not lift it over the bar.
"""

from typing import NamedTuple

import numpy as np

from frontend.search.bitmaps import BATCH
from frontend.search.deadline import Deadline, has_expired
from index_builder.arrays import Array
from index_builder.format.elias_fano import decode, seek, shape_of
from index_builder.format.postings import Postings
from index_builder.jit.instructions import at_least, count_ones, lowest_one, prefetch
from index_builder.jit.kernels import inlined, kernel, query_kernel, wide

_DOCUMENT_MASK = (1 << 31) - 1
_INDEX, _BUCKET = range(2)  # a cursor in a rare term's list
_GROUP = 8  # blocks, whose bits fill a line of the processor's cache
_EXPECTED_TERMS = 3  # the lighter ones are seldom reached
_AHEAD = 6  # blocks whose scores are on their way from memory


class Priors(NamedTuple):
    """Each document's score before any word is counted, and the highest of every 64."""

    scores: Array
    maxima: Array

    @classmethod
    def of(cls, scores: Array) -> "Priors":
        padded = np.pad(scores.astype(np.int32), (0, -len(scores) % 64))
        return cls(padded, padded.reshape(-1, 64).max(axis=1, initial=0))


def documents_of(keys: Array) -> Array:
    """A hit is one number, its *key*: a higher score sorts higher, and on a tie so does the earlier document."""
    return ~keys & _DOCUMENT_MASK


@inlined
def document_of(key: int) -> int:
    return ~key & _DOCUMENT_MASK


def scores_of(keys: Array) -> Array:
    return keys >> 32


def ranks_of(postings: Postings) -> Array:
    """For each common term and each group of blocks, how many documents before it have the term."""
    ranks = np.empty((len(postings.bitmaps), postings.bitmaps.shape[1] // _GROUP + 1), np.int32)
    _count_ranks(postings.bitmaps, ranks)
    return ranks


@kernel
def _count_ranks(bitmaps: Array, ranks: Array) -> None:
    for row in range(len(bitmaps)):
        count = 0
        for block in range(bitmaps.shape[1]):
            if block % _GROUP == 0:
                ranks[row, block // _GROUP] = count
            count += count_ones(bitmaps[row, block])


def best_keys(
    postings: Postings,
    ranks: Array,
    priors: Priors,
    terms: Array,
    hits: Array,
    count: int,
    deadline: Deadline,
) -> Array:
    """The keys of the best `count` hits, or of them all if there are fewer, in no order."""
    keys, cursors = np.empty(count, np.int64), np.empty((len(terms), 2), np.int64)
    room = np.empty(BATCH + 2 * len(hits), np.int32)
    size = _select(postings, ranks, *priors, terms, hits, cursors, room, keys, deadline.timer)
    deadline.check()
    return keys[:size]


@query_kernel
def _select(
    postings: Postings,
    ranks: Array,
    priors: Array,
    prior_maxima: Array,
    terms: Array,
    hits: Array,
    cursors: Array,
    room: Array,
    heap: Array,
    timer: Array,
) -> int:
    batch, ceilings, blocks = room[:BATCH], room[BATCH : BATCH + len(hits)], room[BATCH + len(hits) :]
    for block in range(len(hits)):
        ceilings[block] = prior_maxima[block]
    for place in range(len(terms)):
        if has_expired(timer):
            return 0
        _raise_ceilings(postings, terms[place, 0], terms[place, 1], ceilings, batch)
    for block in range(len(hits)):
        ceilings[block] = ceilings[block] if hits[block] else -1
    cutoff = _high_ceiling(ceilings, 5 * len(heap), batch)

    size, threshold = 0, -1
    for lowest in (cutoff, 0):
        for place in range(len(terms)):
            cursors[place, _INDEX] = cursors[place, _BUCKET] = 0
        count, bar = 0, max(lowest, threshold >> 32)
        for block in range(len(hits)):
            blocks[np.uintp(count)] = block
            count += ceilings[block] >= bar
        for turn in range(-_AHEAD, count):
            if turn & 15 == 15 and has_expired(timer):
                return 0
            if turn + _AHEAD < count and ceilings[blocks[turn + _AHEAD]] >= threshold >> 32:
                for place in range(min(len(terms), _EXPECTED_TERMS)):
                    _expect_scores(postings, ranks, terms[place, 0], blocks[turn + _AHEAD])
                prefetch(priors, 64 * wide(blocks[turn + _AHEAD]))
            block = wide(blocks[turn]) if turn >= 0 else -1
            if block < 0 or _key(wide(ceilings[block]), 64 * block) < threshold:
                continue
            bits, to_come = hits[block], ceilings[block] - prior_maxima[block]
            ceilings[block] = -1
            for place in range(64):
                batch[place] = priors[np.uintp(64 * block + place)]
            for place in range(len(terms)):
                to_come -= _add_term(
                    postings, ranks, terms[place, 0], terms[place, 1], cursors[place], block, bits, batch
                )
                bits &= at_least(batch, (threshold >> 32) - (to_come if place + 1 < len(terms) else 0))
                if bits == 0:
                    break
            while bits:
                key = _key(wide(batch[np.uintp(lowest_one(bits))]), 64 * block + lowest_one(bits))
                bits &= bits - 1
                if key > threshold:
                    size, threshold = _keep(heap, size, key)
    return size


@inlined
def _rank(postings: Postings, ranks: Array, row: int, block: int) -> int:
    rank, first = wide(ranks[np.uintp(row), np.uintp(block >> 3)]), block & -_GROUP
    for earlier in range(_GROUP - 1):
        bits = postings.bitmaps[np.uintp(row), np.uintp(min(first + earlier, block))]
        rank += count_ones(bits) * (first + earlier < block)
    return rank


@inlined
def _expect_scores(postings: Postings, ranks: Array, term: int, block: int) -> None:
    row = wide(postings.rows[np.uintp(term)])
    if row >= 0:
        first = postings.score_offsets[np.uintp(term)]
        prefetch(postings.scores, first + _rank(postings, ranks, row, wide(block)))


@inlined
def _key(score: int, document: int) -> int:
    return score << 32 | ~document & _DOCUMENT_MASK


@inlined
def _high_ceiling(ceilings: Array, count: int, histogram: Array) -> int:
    """A ceiling that roughly `count` blocks reach, judged from every fourth."""
    for step in range(len(histogram)):
        histogram[step] = 0
    for block in range(0, len(ceilings), 4):
        if ceilings[block] >= 0:
            histogram[min(ceilings[block] >> 8, len(histogram) - 1)] += 4
    step = len(histogram)
    while step and count > 0:
        step -= 1
        count -= histogram[step]
    return step << 8


@inlined
def _keep(heap: Array, size: int, key: int) -> tuple[int, int]:
    """Returns the new size, and the key to beat. The keys are put in order only once there is no room left."""
    if size == len(heap):
        _sift_down(heap, 0, key)
        return size, heap[0]
    heap[size] = key
    if size + 1 < len(heap):
        return size + 1, -1
    for parent in range(len(heap) // 2 - 1, -1, -1):
        _sift_down(heap, parent, heap[parent])
    return size + 1, heap[0]


@inlined
def _raise_ceilings(postings: Postings, term: int, weight: int, ceilings: Array, batch: Array) -> None:
    """Add a term's best score in each block. A common term has those stored."""
    if postings.rows[term] >= 0:
        maxima = postings.maxima[postings.rows[term]]
        for block in range(len(ceilings)):
            ceilings[block] += np.int32(weight) * np.int32(maxima[block])
    shape, bucket = shape_of(postings.lists, term), 0
    last_block = best = 0
    for index in range(0, shape[-1], BATCH):
        count = min(BATCH, shape[-1] - index)
        bucket = decode(postings.lists.data, shape, index, bucket, count, batch)
        scores = postings.scores[postings.score_offsets[term] + index :]
        for place in range(count):
            before = best * (batch[place] >> 6 == last_block)
            last_block, best = batch[place] >> 6, max(before, wide(scores[place]))
            ceilings[np.uintp(last_block)] += weight * (best - before)


@inlined
def _add_term(
    postings: Postings,
    ranks: Array,
    term: int,
    weight: int,
    cursor: Array,
    block: int,
    hits: int,
    sums: Array,
) -> int:
    """Add a term's scores for the hits of one block. Returns its share of the ceiling, where that is stored."""
    index, having, best = cursor[_INDEX], 0, 0
    if postings.rows[term] >= 0:
        index = _rank(postings, ranks, wide(postings.rows[term]), block)
        having = postings.bitmaps[postings.rows[term], block]
        best = wide(postings.maxima[postings.rows[term], block])
    else:
        data, shape = postings.lists.data, shape_of(postings.lists, term)
        index, bucket, _ = seek(data, shape, 64 * block, index, cursor[_BUCKET])
        end = min(64 * block + 64, postings.lists.universe)
        cursor[_INDEX], cursor[_BUCKET], _ = seek(data, shape, end, index, bucket)
        documents = sums[64:]
        decode(data, shape, index, bucket, cursor[_INDEX] - index, documents)
        for document in documents[: cursor[_INDEX] - index]:
            having |= 1 << (document & 63)
    scores, bits = postings.scores[postings.score_offsets[term] + index :], having & hits
    while bits:
        sums[np.uintp(lowest_one(bits))] += weight * scores[np.uintp(count_ones(having & (bits & -bits) - 1))]
        bits &= bits - 1
    return weight * best


@inlined
def _sift_down(heap: Array, place: int, key: int) -> None:
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        child += child + 1 < len(heap) and heap[child + 1] < heap[child]
        if heap[child] >= key:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = key
