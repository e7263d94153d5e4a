"""For each term, the documents that have it, and one byte of score for each.

A rare term's documents are an Elias-Fano list. A common term's are a bitmap, with the best score of every
64 documents beside it, so that ranking can skip most of them (Ding and Suel's block-max, 2011).
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from index_builder.arrays import Array, batches_of, narrowed, offsets_of
from index_builder.format.codecs.elias_fano import PASS_BYTES, EliasFanoLists, append
from index_builder.format.container import Container, ContainerWriter
from index_builder.jit.kernels import kernel

# A term is common if it is in over 1 document in 16. Every query decodes a rare term's whole list, so in a large
# corpus one with more than _LONGEST_LIST is common too, if it is in over 1 document in 48.
_LONGEST_LIST = 4096
RANK_GROUP = 8  # blocks of 64 documents, whose bits fill a cache line
SCORE_BITS = 8


class SortedRun(NamedTuple):
    """The postings of some consecutive documents, sorted by term."""

    terms: Array
    offsets: Array  # where each term's entries start
    entries: Array  # `document - first_document`, and below it the score
    first_document: int


class Postings(NamedTuple):
    lists: EliasFanoLists  # only a rare term's may be read
    rows: Array  # a common term's row in `bitmaps` and `maxima`; -1 for a rare one
    bitmaps: Array
    maxima: Array
    score_offsets: Array
    scores: Array

    @classmethod
    def planned(cls, counts: Array, documents: int) -> Self:
        is_common = counts > max(min(documents // 16, _LONGEST_LIST), documents // 48, 16)
        rows = np.where(is_common, np.cumsum(is_common) - 1, -1).astype(np.int32)
        shape = (int(is_common.sum()), -(-documents // 64))
        lists = EliasFanoLists.planned(np.where(is_common, 0, counts), documents)
        bitmaps, maxima = np.zeros(shape, np.int64), np.zeros(shape, np.uint8)
        return cls(lists, rows, bitmaps, maxima, offsets_of(counts), np.zeros(0, np.uint8))

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        counts = container.unpacked(f"{name}.counts")
        plan = cls.planned(counts, container.values[name])
        lists = EliasFanoLists.read(container, name, plan.lists.lengths)
        return plan._replace(
            lists=lists._replace(lengths=counts.view(np.uint32)),  # unlike the plan's, these may be mapped
            score_offsets=narrowed(plan.score_offsets),
            bitmaps=container.mapped(f"{name}.bitmaps", np.int64).reshape(plan.bitmaps.shape),
            maxima=container.mapped(f"{name}.maxima").reshape(plan.maxima.shape),
            scores=container.mapped(f"{name}.scores"),
        )

    def write(self, writer: ContainerWriter, name: str, runs: Callable[[], Iterable[SortedRun]]) -> None:
        """The runs are read once for each range of terms that fits in memory."""
        lists = []

        def scores() -> Iterator[Array]:
            for first, end in batches_of(self.score_offsets, PASS_BYTES):
                part, cursors = self.lists.allocate_part(first, end)
                offsets = self.score_offsets[first : end + 1] - self.score_offsets[first]
                part_scores = np.zeros(offsets[-1], np.uint8)
                postings = Postings(
                    part, self.rows[first:end], self.bitmaps, self.maxima, offsets, part_scores
                )
                for run in runs():
                    _add_run(postings, cursors, run, first)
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


@kernel
def _add_run(part: Postings, cursors: Array, run: SortedRun, first_term: int) -> None:
    """`part` has the terms from `first_term` on, and its `score_offsets` serve as write cursors."""
    for number in range(len(run.terms)):
        term = run.terms[number] - first_term
        if not 0 <= term < len(cursors):
            continue
        entries = run.entries[run.offsets[number] : run.offsets[number + 1]]
        at, row = part.score_offsets[term], part.rows[term]
        part.score_offsets[term] += len(entries)
        for place in range(len(entries)):
            document, score = run.first_document + (entries[place] >> SCORE_BITS), np.uint8(entries[place])
            part.scores[np.uintp(at + place)] = score
            if row < 0:
                append(part.lists.data, cursors, term, document)
            else:
                block = np.uintp(row), np.uintp(document >> 6)
                part.bitmaps[block] |= 1 << (document & 63)
                part.maxima[block] = max(part.maxima[block], score)
