"""The kernel that counts each document's terms, and gives each its score."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.dictionary.chunk_table import (
    FOUND_FIELD,
    FOUND_PART,
    FOUND_TERM,
    EncodedBatch,
    list_terms,
)
from index_builder.build.graph.link_texts import EncodedLinkTexts
from index_builder.format.lines import LINE_KINDS, URL
from index_builder.format.postings import SCORE_BITS
from index_builder.jit.instructions import prefetch
from index_builder.jit.kernels import kernel, wide
from index_builder.scoring import (
    FIELD_COUNT,
    IN_CONTEXT,
    IN_REPEATED,
    LINKS,
    PART_SHARE,
    Weights,
    length_factors,
    signal_points,
)

# A document is listed for a term once, in the first of these ways that applies.
WAYS = AS_OWN, AS_CONTEXT, AS_REPEATED = range(3)


class TermCounts(NamedTuple):
    """Scratch space for the terms of one document."""

    slots: Array  # each term's place in the arrays below, or -1
    terms: Array
    frequencies: Array  # by field, then by slot, so that scoring is vectorised
    scores: Array
    sizes: Array  # by kind of line

    @classmethod
    def for_terms(cls, count: int) -> "TermCounts":
        slots, (terms, scores) = np.full(count, -1, np.int32), np.empty((2, count), np.int32)
        frequencies = np.zeros((FIELD_COUNT, count), np.float32)
        return cls(slots, terms, frequencies, scores, np.zeros(LINE_KINDS, np.int64))


@kernel
def list_postings(
    rows: Array,
    overflow: Array,
    batch: EncodedBatch,
    links: EncodedLinkTexts,
    averages: Array,
    weights: Weights,
    scratch: TermCounts,
    found: Array,
    postings: Array,
) -> int:
    """A posting's high half is `way * terms + term`, and its low half an entry of a `SortedRun`. Returns their count.

    A term that is only in a document's URL gets none.
    """
    slots, terms, frequencies, scores, sizes = scratch
    size = place = 0
    for record in range(len(batch.documents)):
        document = batch.documents[record]
        if document < 0:
            continue
        for kind in range(LINE_KINDS):
            sizes[kind] = 0
        numbers = batch.numbers[batch.offsets[record] : batch.offsets[record + 1]]
        words = list_terms(
            batch.rows, overflow, numbers, batch.kinds[batch.line_offsets[record] :], found, sizes
        )
        for row in range(words):
            prefetch(slots, wide(found[row, FOUND_TERM]))
        count = 0
        for row in range(words):
            term = found[row, FOUND_TERM]
            slot = slots[np.uintp(term)]
            is_new = slot >> 63  # branchless: all ones or none, since a branch would be mispredicted
            slot += count + 1 & is_new
            slots[np.uintp(term)], terms[np.uintp(slot)] = slot, term
            count -= is_new
            frequencies[np.uintp(found[row, FOUND_FIELD]), np.uintp(slot)] += np.float32(
                PART_SHARE if found[row, FOUND_PART] else 1
            )
        factors = length_factors(sizes, averages, weights)

        for link in range(links.document_offsets[document], links.document_offsets[document + 1]):
            text = links.texts[link]
            chunks = links.chunks[links.text_offsets[text] : links.text_offsets[text + 1]]
            for row in range(list_terms(rows, overflow, chunks, batch.kinds, found, sizes)):
                slot = slots[found[row, FOUND_TERM]]
                if slot >= 0:
                    frequencies[LINKS, slot] += links.strengths[link] / 16

        for slot in range(count):
            scores[slot] = -1  # it stays so unless the own content has the term
        for field in range(URL + 1, LINKS):
            for slot in range(count):
                scores[slot] = 0 if frequencies[field, slot] else scores[slot]
        for slot in range(count):
            body, title, headings, url, linked = signal_points(frequencies, slot, factors, weights)
            scores[slot] |= body + title + headings + url + linked
        for slot in range(count):
            is_own, is_context = scores[slot] >= 0, frequencies[IN_CONTEXT, slot] > 0
            way = AS_OWN if is_own else AS_CONTEXT if is_context else AS_REPEATED
            key, entry = way * len(slots) + terms[slot], place << SCORE_BITS | max(wide(scores[slot]), 0)
            postings[np.uintp(size)], slots[np.uintp(terms[slot])] = key << 32 | entry, -1
            size += is_own | is_context | (frequencies[IN_REPEATED, slot] > 0)
        for field in range(FIELD_COUNT):
            for slot in range(count):
                frequencies[field, slot] = 0
        place += 1
    return size
