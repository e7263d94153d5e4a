"""The kernels that count each term's documents, and then score and write its postings."""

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
from index_builder.format.postings import Postings, add_postings
from index_builder.jit.instructions import prefetch
from index_builder.jit.kernels import inlined, kernel, wide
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

# A document is listed for a term once, under the highest of these that applies.
AS_REPEATED, AS_CONTEXT, AS_OWN = 1, 2, 3


class Scratch(NamedTuple):
    """Scratch space for one document."""

    found: Array
    sizes: Array
    terms: Array
    frequencies: Array  # by field, then by term, so that scoring is vectorised
    scores: Array
    order: Array

    @classmethod
    def for_words(cls, most: int) -> "Scratch":
        found, sizes = np.empty((most + 1, 3), np.int32), np.zeros(LINE_KINDS, np.int64)
        terms, scores, order = np.empty((3, most), np.int32)
        return cls(found, sizes, terms, np.zeros((FIELD_COUNT, most), np.float32), scores, order)


@inlined
def _list_record(overflow: Array, batch: EncodedBatch, record: int, found: Array, sizes: Array) -> int:
    numbers = batch.numbers[batch.offsets[record] : batch.offsets[record + 1]]
    return list_terms(batch.rows, overflow, numbers, batch.kinds[batch.line_offsets[record] :], found, sizes)


@kernel
def count_documents(overflow: Array, batch: EncodedBatch, found: Array, sizes: Array, seen: Array) -> int:
    """`seen` has a row for each term: the last document that had it and in what way, and then how many have it
    in each way. URLs don't count.

    Returns the most words that one document has.
    """
    most = 0
    for record in range(len(batch.documents)):
        document = batch.documents[record] + 1
        if document:
            count = _list_record(overflow, batch, record, found, sizes)
            most = max(most, count)
            for row in range(count):
                prefetch(seen, 4 * wide(found[row, FOUND_TERM]))
            for row in range(count):
                term, field = np.uintp(found[row, FOUND_TERM]), found[row, FOUND_FIELD]
                if field != URL:
                    last = seen[term, 0]
                    latest = max(
                        last, document << 2 | AS_OWN - (field >= IN_CONTEXT) - (field == IN_REPEATED)
                    )
                    seen[term, np.uintp(last & 3)] -= last >> 2 == document
                    seen[term, np.uintp(latest & 3)] += 1
                    seen[term, 0] = latest
    return most


@kernel
def write_postings(
    rows: Array,
    overflow: Array,
    batch: EncodedBatch,
    scratch: Scratch,
    links: EncodedLinkTexts,
    averages: Array,
    weights: Weights,
    slots: Array,
    other_lists: Array,
    part: Postings,
    cursors: Array,
    first: int,
) -> None:
    """`slots` gives each term's place in the frequencies while a document is counted, and is -1 otherwise.

    `other_lists` has a row for each term: the numbers of its lists AS_REPEATED and AS_CONTEXT.
    """
    found, sizes, terms, frequencies, scores, order = scratch
    for record in range(len(batch.documents)):
        document = batch.documents[record]
        if document < 0:
            continue
        for kind in range(LINE_KINDS):
            sizes[kind] = 0
        count, words = 0, _list_record(overflow, batch, record, found, sizes)
        for row in range(words):
            prefetch(slots, wide(found[row, FOUND_TERM]))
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
            body, title, headings, url, linked = signal_points(frequencies, slot, factors, weights)
            visible = np.float32(0)
            for field in range(URL + 1, LINKS):
                visible += frequencies[field, slot]
            scores[slot] = body + title + headings + url + linked if visible > 0 else -1
        for slot in range(count):
            if scores[slot] < 0 and frequencies[IN_CONTEXT, slot] + frequencies[IN_REPEATED, slot] > 0:
                slots[np.uintp(terms[slot])], scores[slot] = -1, 0
                terms[slot] = other_lists[np.uintp(terms[slot]), np.uintp(frequencies[IN_CONTEXT, slot] > 0)]
        for field in range(FIELD_COUNT):
            for slot in range(count):
                frequencies[field, slot] = 0
        kept = 0
        for slot in range(count):
            term, score = terms[slot], scores[slot]
            slots[np.uintp(term)], terms[np.uintp(kept)], scores[np.uintp(kept)] = -1, term - first, score
            kept += (score >= 0) & (term >= first) & (term - first < len(cursors))
        add_postings(part, cursors, document, terms[:kept], scores, order)
