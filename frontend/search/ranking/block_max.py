"""The top k by stored scores and priors, with block-max pruning (Ding and Suel, 2011).

Each block of 64 documents has an upper bound on its scores, and is skipped unless that beats the k-th best score so
far. The blocks with the highest bounds go first, which raises that threshold early. Within a block, a document is
dropped as soon as the remaining terms could not lift it over the threshold (MaxScore: Turtle and Flood, 1995).
"""

from typing import NamedTuple

import numpy as np

from frontend.search.deadline import Deadline, has_expired
from frontend.search.matching.bitmaps import BATCH
from frontend.search.ranking.top_k import collect, pack
from index_builder.arrays import Array
from index_builder.format.codecs.elias_fano import decode, seek, shape_of
from index_builder.format.postings import RANK_GROUP, Postings
from index_builder.jit.instructions import at_least, count_ones, lowest_one, prefetch
from index_builder.jit.kernels import inlined, kernel, wide

_INDEX, _BUCKET = range(2)  # a cursor in a rare term's list
_PREFETCHED_TERMS = 3  # the lighter ones are seldom read
_AHEAD = 6  # blocks to prefetch


class Priors(NamedTuple):
    """Each document's score before any word is counted, and the highest of every 64."""

    scores: Array
    maxima: Array

    @classmethod
    def of(cls, scores: Array) -> "Priors":
        padded = np.pad(scores.astype(np.int16), (0, -len(scores) % 64))
        return cls(padded, padded.reshape(-1, 64).max(axis=1, initial=0))


def block_max_top_k(
    postings: Postings,
    ranks: Array,
    priors: Priors,
    terms: Array,
    matches: Array,
    count: int,
    deadline: Deadline,
) -> Array:
    """The score-docs of the best `count` matches, or of them all if there are fewer, in no order."""
    heap, cursors = np.empty(count, np.int64), np.empty((len(terms), 2), np.int64)
    scratch = np.empty(BATCH + 2 * len(matches), np.int32)
    size = _select(postings, ranks, *priors, terms, matches, cursors, scratch, heap, deadline.timer)
    deadline.check()
    return heap[:size]


@kernel
def _select(
    postings: Postings,
    ranks: Array,
    priors: Array,
    prior_maxima: Array,
    terms: Array,
    matches: Array,
    cursors: Array,
    scratch: Array,
    heap: Array,
    timer: Array,
) -> int:
    batch, upper_bounds = scratch[:BATCH], scratch[BATCH : BATCH + len(matches)]
    blocks = scratch[BATCH + len(matches) :]
    for block in range(len(matches)):
        upper_bounds[block] = prior_maxima[block]
    for place in range(len(terms)):
        if has_expired(timer):
            return 0
        _add_upper_bounds(postings, terms[place, 0], terms[place, 1], upper_bounds, batch)
    for block in range(len(matches)):
        upper_bounds[block] = upper_bounds[block] if matches[block] else -1
    cutoff = _high_bound(upper_bounds, 5 * len(heap), batch)

    size, threshold = 0, -1
    for lowest in (cutoff, 0):
        for place in range(len(terms)):
            cursors[place, _INDEX] = cursors[place, _BUCKET] = 0
        count, least = 0, max(lowest, threshold >> 32)
        for block in range(len(matches)):
            blocks[np.uintp(count)] = block
            count += upper_bounds[block] >= least
        for turn in range(-_AHEAD, count):
            if turn & 15 == 15 and has_expired(timer):
                return 0
            if turn + _AHEAD < count and upper_bounds[blocks[turn + _AHEAD]] >= threshold >> 32:
                for place in range(min(len(terms), _PREFETCHED_TERMS)):
                    _prefetch_scores(postings, ranks, terms[place, 0], blocks[turn + _AHEAD])
                for half in (0, 32):
                    prefetch(priors, 64 * wide(blocks[turn + _AHEAD]) + half)
            block = wide(blocks[turn]) if turn >= 0 else -1
            if block < 0 or pack(wide(upper_bounds[block]), 64 * block) < threshold:
                continue
            bits, remaining = matches[block], upper_bounds[block] - prior_maxima[block]
            upper_bounds[block] = -1
            for place in range(64):
                batch[place] = priors[np.uintp(64 * block + place)]
            for place in range(len(terms)):
                term, weight = terms[place, 0], terms[place, 1]
                having, index, best = _block_of(postings, ranks, term, cursors[place], block, batch[64:])
                remaining -= weight * best
                needed = (threshold >> 32) - (remaining if place + 1 < len(terms) else 0)
                bits = _add_scores(postings.scores, index, weight, having, bits, batch, needed)
                if bits == 0:
                    break
            while bits:
                score_doc = pack(wide(batch[np.uintp(lowest_one(bits))]), 64 * block + lowest_one(bits))
                bits &= bits - 1
                if score_doc > threshold:
                    size, threshold = collect(heap, size, score_doc)
    return size


@inlined
def _rank(postings: Postings, ranks: Array, row: int, block: int) -> int:
    rank, first = wide(ranks[np.uintp(row), np.uintp(block >> 3)]), block & -RANK_GROUP
    for earlier in range(RANK_GROUP - 1):
        bits = postings.bitmaps[np.uintp(row), np.uintp(min(first + earlier, block))]
        rank += count_ones(bits) * (first + earlier < block)
    return rank


@inlined
def _prefetch_scores(postings: Postings, ranks: Array, term: int, block: int) -> None:
    """Their place is interpolated in the rank directory."""
    row, group = wide(postings.rows[np.uintp(term)]), np.uintp(block >> 3)
    if row >= 0:
        low, high = wide(ranks[np.uintp(row), group]), wide(ranks[np.uintp(row), group + np.uintp(1)])
        at = postings.score_offsets[np.uintp(term)] + low + ((high - low) * (block & 7) >> 3)
        prefetch(postings.scores, at - 8)
        prefetch(postings.scores, at + 24)


@inlined
def _high_bound(upper_bounds: Array, count: int, histogram: Array) -> int:
    """An upper bound that roughly `count` blocks reach, from a histogram of every fourth."""
    for step in range(len(histogram)):
        histogram[step] = 0
    for block in range(0, len(upper_bounds), 4):
        if upper_bounds[block] >= 0:
            histogram[min(upper_bounds[block] >> 8, len(histogram) - 1)] += 4
    step = len(histogram)
    while step and count > 0:
        step -= 1
        count -= histogram[step]
    return step << 8


@inlined
def _add_upper_bounds(postings: Postings, term: int, weight: int, upper_bounds: Array, batch: Array) -> None:
    """Add a term's best score in each block to its upper bound. A common term has those stored."""
    if postings.rows[term] >= 0:
        maxima = postings.maxima[postings.rows[term]]
        for block in range(len(upper_bounds)):
            upper_bounds[block] += np.int32(weight) * np.int32(maxima[block])
        return
    shape, bucket = shape_of(postings.lists, term), 0
    last_block = best = 0
    for index in range(0, shape[-1], BATCH):
        count = min(BATCH, shape[-1] - index)
        bucket = decode(postings.lists.data, shape, index, bucket, count, batch)
        scores = postings.scores[postings.score_offsets[term] + index :]
        for place in range(count):
            best &= -wide(batch[place] >> 6 == last_block)
            last_block, rise = batch[place] >> 6, scores[place] - best
            rise &= ~(rise >> 63)  # `max` would become a branch, and often a mispredicted one
            best += rise
            upper_bounds[np.uintp(last_block)] += weight * rise


@inlined
def _block_of(
    postings: Postings, ranks: Array, term: int, cursor: Array, block: int, documents: Array
) -> tuple[int, int, int]:
    """A bit for each document of a block that has a term, where their scores start, and the best if it is stored."""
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
        decode(data, shape, index, bucket, cursor[_INDEX] - index, documents)
        for document in documents[: cursor[_INDEX] - index]:
            having |= 1 << (document & 63)
    return having, postings.score_offsets[term] + index, best


@inlined
def _add_scores(
    scores: Array, first: int, weight: int, having: int, matches: int, sums: Array, needed: int
) -> int:
    """Add a term's scores to the sums of a block's matches. Returns those that then reach `needed`."""
    reaching, bits = at_least(sums, needed), having & matches  # a vector load after the stores would stall
    while bits:
        bit, document = bits & -bits, np.uintp(lowest_one(bits))
        total = sums[document] + weight * scores[np.uintp(first + count_ones(having & bit - 1))]
        sums[document] = total
        reaching |= bit & needed - 1 - total >> 63
        bits ^= bit
    return matches & reaching
