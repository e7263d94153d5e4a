"""For each term, the documents that have it, and one byte of score for each.

A rare term's documents are an Elias-Fano list. A common term's are a bitmap, with the best score of every
64 documents beside it, so that ranking can skip most of them (Ding and Suel's block-max, 2011).
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from index_builder.arrays import Array, batches_of, narrowed, offsets_of
from index_builder.format.codecs.elias_fano import (
    CURSOR_COLUMNS,
    PASS_BYTES,
    EliasFanoLists,
    append,
    prefetch_end,
)
from index_builder.format.container import Container, ContainerWriter
from index_builder.jit.instructions import prefetch
from index_builder.jit.kernels import inlined, wide

# A term is common if it is in over 1 document in 16. Every query decodes a rare term's whole list, so in a large
# corpus one with more than _LONGEST_LIST is common too, if it is in over 1 document in 64.
_LONGEST_LIST = 4096
RANK_GROUP = 8  # blocks of 64 documents, whose bits fill a cache line


class Postings(NamedTuple):
    lists: EliasFanoLists
    rows: Array  # a common term's row in `bitmaps` and `maxima`; -1 for a rare one
    bitmaps: Array
    maxima: Array
    score_offsets: Array
    scores: Array

    @classmethod
    def planned(cls, counts: Array, documents: int) -> Self:
        is_common = counts > max(min(documents // 16, _LONGEST_LIST), documents // 64, 16)
        rows = np.where(is_common, np.cumsum(is_common) - 1, -1).astype(np.int32)
        shape = (int(is_common.sum()), -(-documents // 64))
        lists = EliasFanoLists.planned(np.where(is_common, 0, counts), documents)
        bitmaps, maxima = np.zeros(shape, np.int64), np.zeros(shape, np.uint8)
        return cls(lists, rows, bitmaps, maxima, offsets_of(counts), np.zeros(0, np.uint8))

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        plan = cls.planned(container.unpacked(f"{name}.counts"), container.values[name])
        return plan._replace(
            lists=EliasFanoLists.read(container, name, plan.lists.lengths),
            score_offsets=narrowed(plan.score_offsets),
            bitmaps=container.mapped(f"{name}.bitmaps", np.int64).reshape(plan.bitmaps.shape),
            maxima=container.mapped(f"{name}.maxima").reshape(plan.maxima.shape),
            scores=container.mapped(f"{name}.scores"),
        )

    def write(
        self, writer: ContainerWriter, name: str, fill: Callable[["Postings", Array, int], None]
    ) -> None:
        """`fill(part, cursors, first)` calls `add_postings` for the terms of one part, numbered from `first`."""
        lists = []

        def scores() -> Iterator[Array]:
            for first, end in batches_of(self.score_offsets, PASS_BYTES):
                part, cursors = self.lists.allocate_part(first, end)
                offsets = self.score_offsets[first : end + 1] - self.score_offsets[first]
                part_scores = np.zeros(offsets[-1], np.uint8)
                rows = self.rows[first:end]
                fill(Postings(part, rows, self.bitmaps, self.maxima, offsets, part_scores), cursors, first)
                lists.append(part.finished())
                yield part_scores

        writer.map(f"{name}.scores", scores())
        self.lists.write(writer, name, lists)
        writer.map(f"{name}.bitmaps", [self.bitmaps])
        writer.map(f"{name}.maxima", [self.maxima])
        writer.map(f"{name}.ranks", map(_rank_directory, self.bitmaps))
        writer.pack(f"{name}.counts", np.diff(self.score_offsets).astype(np.int32))

    def counts(self, terms: list[int]) -> list[int]:
        offset = self.score_offsets.item
        return [offset(term + 1) - offset(term) for term in terms]


def read_ranks(container: Container, name: str, documents: int) -> Array:
    """For each common term, how many documents it has before each RANK_GROUP of its bitmap, and then in all."""
    return container.mapped(f"{name}.ranks", np.int32).reshape(-1, -(-documents // (64 * RANK_GROUP)) + 1)


def _rank_directory(bitmap: Array) -> Array:
    ranks = offsets_of(np.bitwise_count(bitmap.view(np.uint64)))
    return np.append(ranks[:-1:RANK_GROUP], ranks[-1]).astype(np.int32)


@inlined
def add_postings(
    part: Postings, cursors: Array, document: int, terms: Array, scores: Array, order: Array
) -> None:
    """`order` is scratch space, where the terms are partitioned without branches.

    Each term's list is elsewhere in memory, so whole loops only prefetch, and their cache misses overlap.
    """
    for term in terms:
        prefetch(part.score_offsets, wide(term))
        prefetch(part.rows, wide(term))
        prefetch(cursors, CURSOR_COLUMNS * wide(term))
    for term in terms:
        prefetch(part.scores, part.score_offsets[np.uintp(term)])
    common, rare = 0, len(terms)
    for place in range(len(terms)):
        term = np.uintp(terms[place])
        part.scores[np.uintp(part.score_offsets[term])] = scores[place]
        part.score_offsets[term] += 1
        order[np.uintp(common)] = order[np.uintp(rare - 1)] = place
        is_rare = part.rows[term] < 0
        common, rare = common + 1 - is_rare, rare - is_rare
    for place in order[common : len(terms)]:
        prefetch_end(part.lists.data, cursors, terms[np.uintp(place)], document)
    block = np.uintp(document >> 6)
    for place in order[:common]:
        row = np.uintp(part.rows[np.uintp(terms[np.uintp(place)])])
        part.bitmaps[row, block] |= 1 << (document & 63)
        part.maxima[row, block] = max(part.maxima[row, block], scores[np.uintp(place)])
    for place in order[common : len(terms)]:
        append(part.lists.data, cursors, terms[np.uintp(place)], document)
