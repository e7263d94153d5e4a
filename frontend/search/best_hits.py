"""The first step of ranking: the best hits by their stored scores and their PageRank.

Rare terms are added up first, one at a time. Then each block of 64 documents is scored only if the most that it
could reach beats the worst hit kept so far (block-max pruning: Ding and Suel, 2011). The most promising
blocks go first, which raises that bar early.
"""

from typing import NamedTuple

import numpy as np

from frontend.search.bitmaps import BATCH
from index_builder.format.elias_fano import decode, shape_of
from index_builder.format.postings import Postings
from index_builder.kernels import Array, count_ones, inlined, kernel, lowest_one

_DOCUMENT_MASK = (1 << 31) - 1
_ROW, _WEIGHT, _FIRST_SCORE, _SCORE_AT, _COUNTED = range(5)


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


def scores_of(keys: Array) -> Array:
    return keys >> 32


def best_keys(postings: Postings, priors: Priors, terms: Array, hits: Array, count: int) -> Array:
    """The keys of the best `count` hits, or of them all if there are fewer, in no order."""
    keys = np.empty(count, np.int64)
    sums, ceilings = np.empty(len(priors.scores), np.int32), np.zeros((2, len(hits)), np.int32)
    cursors, batch = np.empty((len(terms), 5), np.int64), np.empty(BATCH, np.int64)
    return keys[: _select(postings, priors, terms, hits, sums, ceilings, cursors, batch, keys)]


@kernel
def _select(
    postings: Postings,
    priors: Priors,
    terms: Array,
    hits: Array,
    sums: Array,
    both_ceilings: Array,
    cursors: Array,
    batch: Array,
    heap: Array,
) -> int:
    rare_ceilings, ceilings = both_ceilings[0], both_ceilings[1]
    common = 0
    for place in range(len(terms)):
        term, weight = terms[place, 0], terms[place, 1]
        row = postings.rows[term]
        if row < 0:
            _add_rare_term(postings, term, weight, hits, sums, rare_ceilings, batch)
            continue
        cursors[common, _ROW], cursors[common, _WEIGHT] = row, weight
        cursors[common, _FIRST_SCORE] = postings.score_offsets[term]
        common += 1
        maxima = postings.maxima[row]
        for block in range(len(hits)):
            ceilings[block] += np.int32(weight) * np.int32(maxima[block])

    for block in range(len(hits)):
        ceilings[block] += rare_ceilings[block] + priors.maxima[block]
    cutoff = _high_ceiling(ceilings, hits, 2 * len(heap), batch)

    size, threshold = 0, -1
    for low, high in ((cutoff, 1 << 40), (0, cutoff)):
        for cursor in range(common):
            cursors[cursor, _SCORE_AT], cursors[cursor, _COUNTED] = cursors[cursor, _FIRST_SCORE], 0
        for block in range(len(hits)):
            ceiling = ceilings[block]
            if (
                (hits[block] == 0)
                | (ceiling < low)
                | (ceiling >= high)
                | (_key(ceiling, 64 * block) < threshold)
            ):
                continue
            for place in range(64):
                batch[place] = priors.scores[np.uintp(64 * block + place)]
            for place in range(64 if rare_ceilings[block] else 0):
                batch[place] += sums[np.uintp(64 * block + place)]
            for cursor in range(common):
                _add_common_term(postings, cursors, cursor, block, hits[block], batch)
            bits = hits[block]
            while bits:
                key = _key(batch[np.uintp(lowest_one(bits))], 64 * block + lowest_one(bits))
                bits &= bits - 1
                if key > threshold:
                    size, threshold = _keep(heap, size, key)
    return size


@inlined
def _key(score: int, document: int) -> int:
    return score << 32 | ~document & _DOCUMENT_MASK


@inlined
def _high_ceiling(ceilings: Array, hits: Array, count: int, histogram: Array) -> int:
    """A ceiling that roughly `count` blocks reach, judged from every fourth."""
    for step in range(len(histogram)):
        histogram[step] = 0
    for block in range(0, len(hits), 4):
        histogram[min(ceilings[block] >> 8, len(histogram) - 1)] += 4 * (hits[block] != 0)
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
def _add_rare_term(
    postings: Postings, term: int, weight: int, hits: Array, sums: Array, ceilings: Array, batch: Array
) -> None:
    """A block's sums hold nothing of use until its ceiling is above zero."""
    shape, bucket = shape_of(postings.lists, term), 0
    for index in range(0, shape[-1], BATCH):
        count = min(BATCH, shape[-1] - index)
        bucket = decode(postings.lists.data, shape, index, bucket, count, batch)
        scores = postings.scores[postings.score_offsets[term] + index :]
        for place in range(count):
            document = np.uintp(batch[place])
            block = np.uintp(batch[place] >> 6)
            if hits[block] >> (batch[place] & 63) & 1:
                if ceilings[block] == 0:
                    for other in range(64):
                        sums[np.uintp((batch[place] & ~63) + other)] = 0
                sums[document] += weight * scores[place]
                ceilings[block] = max(ceilings[block], sums[document])


@inlined
def _add_common_term(
    postings: Postings, cursors: Array, cursor: int, block: int, hits: int, sums: Array
) -> None:
    bitmap = postings.bitmaps[cursors[cursor, _ROW]]
    score_at, weight = cursors[cursor, _SCORE_AT], cursors[cursor, _WEIGHT]
    for skipped in range(cursors[cursor, _COUNTED], block):
        score_at += count_ones(bitmap[np.uintp(skipped)])
    cursors[cursor, _SCORE_AT], cursors[cursor, _COUNTED] = score_at, block
    having = bitmap[block]
    bits = having & hits
    while bits:
        before = count_ones(having & (bits & -bits) - 1)
        sums[np.uintp(lowest_one(bits))] += weight * postings.scores[np.uintp(score_at + before)]
        bits &= bits - 1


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
