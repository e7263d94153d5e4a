"""Finds the sections of a page that each answer the query by themselves."""

import numpy as np

from frontend.search.deadline import Deadline
from frontend.search.matching.occurrences import AT, FILLED, KIND, LINE, OCCURRENCES, find_occurrences
from frontend.search.matching.weighting import Slots
from frontend.search.snippets.rendering import LINE_BYTES, LINE_SIZE, TextWriter, end_line, write_line
from index_builder.arrays import Array
from index_builder.format.codecs.hashing import first_bytes
from index_builder.format.codecs.strings import copy_bytes, texts_in
from index_builder.format.corpus import Corpus
from index_builder.format.lines import BODY, MAIN_HEADING
from index_builder.jit.instructions import count_ones
from index_builder.jit.kernels import inlined, kernel, wide
from index_builder.text.chunks import CLASSES

MOST_SECTIONS = 3
_HEADING_SIZE = 160  # characters
_MOST_USES = 15  # that count; a word of the query in the heading counts for more than them all
_PDF_PAGE = int.from_bytes(b"page=", "little")
_ANCHOR_MASK = (1 << 40) - 1


def sections_of(
    corpus: Corpus, slots: Slots, documents: Array, deadline: Deadline
) -> tuple[list[int], list[str]]:
    """How many sections each document shows, which is never one, and each one's heading and fragment, best first."""
    offset = corpus.anchors.places.offsets.item
    if all(offset(document + 1) - offset(document) < 2 for document in documents.tolist()):
        return [], []  # calling the kernel costs more than this look
    out = np.empty((2 * MOST_SECTIONS * len(documents) + 1) * LINE_BYTES, np.uint8)
    numbers = np.empty(len(documents) + MOST_SECTIONS, np.int64)
    size = _write_sections(
        TextWriter(corpus.text, corpus.spellings, CLASSES, out),
        *corpus.anchors.places,
        corpus.anchors.names,
        *corpus.anchors.fragments,
        slots,
        documents,
        OCCURRENCES.array,
        numbers,
        deadline.timer,
    )
    deadline.check()
    return (numbers[: len(documents)].tolist(), texts_in(out, size)) if size else ([], [])


@kernel
def _write_sections(
    writer: TextWriter,
    anchor_offsets: Array,
    anchor_places: Array,
    anchor_names: Array,
    fragments: Array,
    fragment_offsets: Array,
    slots: Slots,
    documents: Array,
    rows: Array,
    numbers: Array,
    timer: Array,
) -> int:
    text, size, best = writer.text, 0, numbers[len(documents) :]
    for place in range(len(documents)):
        document, numbers[place] = documents[place], 0
        start, first, last = (
            text.starts[document],
            wide(anchor_offsets[document]),
            anchor_offsets[document + 1],
        )
        if last - first < 2:
            continue
        count, wanted = find_occurrences(text, slots, document, rows, timer), 0
        for row in range(count):
            wanted |= rows[row, FILLED] & ~slots.noise
        row, section, found = 0, -1, 0
        for anchor in range(first, last + 1):
            if anchor < last:
                line = start + anchor_places[anchor]
                name = fragment_offsets[anchor_names[anchor]]
                is_start = text.firsts[line] >= MAIN_HEADING or first_bytes(fragments, name, 5) == _PDF_PAGE
                if not is_start or fragment_offsets[anchor_names[anchor] + 1] - name > LINE_SIZE:
                    continue
            else:
                line = text.starts[document + 1]
            heading = start + anchor_places[section] if section >= 0 else -1
            row, score = _score(rows, row, count, heading, line, wanted)
            is_top = section == first and text.firsts[heading] == MAIN_HEADING
            if score and section >= 0 and not is_top:
                found = _insert(best, found, score << 40 | ~section & _ANCHOR_MASK)
            section = anchor
        numbers[place] = found if found > 1 else 0
        for packed in best[: numbers[place]]:
            section = ~packed & _ANCHOR_MASK
            heading, name = start + anchor_places[section], anchor_names[section]
            if text.firsts[heading] >= MAIN_HEADING:
                size = write_line(writer, size, heading, _HEADING_SIZE)
            else:
                size = end_line(writer.out, size, False)
            size = copy_bytes(fragments, fragment_offsets[name], fragment_offsets[name + 1], writer.out, size)
            size = end_line(writer.out, size, False)
    return size


@inlined
def _score(rows: Array, row: int, count: int, heading: int, end: int, wanted: int) -> tuple[int, int]:
    """Reads the occurrences up to `end`. Returns the next row, and 0 unless they fill all the wanted slots."""
    filled = in_heading = uses = 0
    while row < count and rows[row, AT] < end:
        if rows[row, KIND] == BODY or rows[row, KIND] >= MAIN_HEADING:
            bits = rows[row, FILLED] & wanted
            filled, uses = filled | bits, uses + (bits != 0)
            in_heading |= bits if rows[row, LINE] == heading else 0
        row += 1
    return row, (filled == wanted) * ((_MOST_USES + 1) * count_ones(in_heading) + min(uses, _MOST_USES))


@inlined
def _insert(best: Array, size: int, packed: int) -> int:
    """Insertion sort, highest first. Returns the new size."""
    for place in range(size):
        if packed > best[place]:
            best[place], packed = packed, best[place]
    if size < len(best):
        best[size] = packed
    return min(size + 1, len(best))
