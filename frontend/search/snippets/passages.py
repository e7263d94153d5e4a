"""Writes all that hits show of the stored text: titles, descriptions, snippets and sections."""

import struct
from bisect import bisect_right
from itertools import pairwise

import numpy as np
from msgspec import Struct

from frontend.search.deadline import Deadline, has_expired
from frontend.search.matching.occurrences import (
    OCCURRENCES,
    find_occurrences,
)
from frontend.search.matching.thread_buffer import ThreadBuffer
from frontend.search.matching.weighting import Slots
from frontend.search.results import Span
from frontend.search.snippets.focus import focus_of, opening_line
from frontend.search.snippets.highlighter import atom_span
from frontend.search.snippets.rendering import (
    LINE_BYTES,
    LINE_SIZE,
    TextWriter,
    write_line,
    write_snippet,
)
from frontend.search.snippets.sections import (
    MOST_SECTIONS,
    WITH_SECTIONS,
    best_sections,
    section_at,
    write_section,
)
from index_builder.arrays import Array
from index_builder.format.anchors import Anchors
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import Strings, texts_in
from index_builder.format.corpus import Corpus
from index_builder.format.lines import (
    BODY,
    GAP,
    MAIN_HEADING,
    TITLE,
)
from index_builder.jit.instructions import prefetch
from index_builder.jit.kernels import kernel, wide
from index_builder.text.chunks import CLASSES

PIECES = 5  # of a document: its title, its description, a section's heading and fragment, and the snippet
ANYWHERE = np.zeros((0, 2), np.int32)
_SPAN = struct.Struct("hh2x")  # a row of highlights
_BEST_SECTIONS = ThreadBuffer((WITH_SECTIONS, MOST_SECTIONS))


class Passages(Struct, gc=False):
    texts: list[str]  # the PIECES of each document, and then a heading and a fragment for each listed section
    highlights: list[list[Span]]
    section_counts: list[int]


def passages_of(
    corpus: Corpus,
    slots: Slots,
    documents: Array,
    deadline: Deadline,
    places: Array = ANYWHERE,
    first_rank: int = 0,
) -> Passages:
    """`places` may have a row for each document: the range of its tokens in which the snippet starts, or zeros."""
    count, anchors = len(documents), corpus.anchors
    writer = _text_writer(corpus, PIECES * count + 2 * WITH_SECTIONS * MOST_SECTIONS)
    highlights, totals = np.empty((LINE_SIZE * count, 3), np.int16), np.zeros((2, count), np.int64)
    size, marked, has_atoms = _write_passages(
        writer,
        *anchors.places,
        anchors.names,
        *anchors.fragments,
        slots,
        documents,
        places,
        first_rank,
        OCCURRENCES.array,
        _BEST_SECTIONS.array,
        highlights,
        totals,
        deadline.timer,
    )
    deadline.check()
    texts, (ends, section_counts) = texts_in(writer.out, size), totals.tolist()
    spans = [*_SPAN.iter_unpack(highlights[:marked].tobytes())]
    for row, atom in enumerate(highlights[:marked, 2].tolist()) if has_atoms else ():
        if atom >= 0:
            spans[row] = atom_span(texts[PIECES * bisect_right(ends, row) + PIECES - 1], spans[row], atom)
    return Passages(texts, [spans[first:end] for first, end in pairwise([0, *ends])], section_counts)


def stored_titles(corpus: Corpus, documents: Array) -> list[str]:
    writer = _text_writer(corpus, len(documents))
    return texts_in(writer.out, _write_titles(writer, documents))


def _text_writer(corpus: Corpus, lines: int) -> TextWriter:
    return TextWriter(corpus.text, corpus.spellings, CLASSES, np.empty((lines + 1) * LINE_BYTES, np.uint8))


@kernel
def _write_titles(writer: TextWriter, documents: Array) -> int:
    size = 0
    for document in documents:
        size = write_line(writer, size, writer.text.starts[document], LINE_SIZE)
    return size


@kernel
def _write_passages(
    writer: TextWriter,
    anchor_offsets: Array,
    anchor_places: Array,
    anchor_names: Array,
    fragments: Array,
    fragment_offsets: Array,
    slots: Slots,
    documents: Array,
    places: Array,
    first_rank: int,
    rows: Array,
    sections: Array,
    highlights: Array,
    totals: Array,
    timer: Array,
) -> tuple[int, int, bool]:
    """`totals` gets two rows: where each document's highlights end, and how many sections it lists."""
    anchors = Anchors(
        Groups(anchor_offsets, anchor_places), anchor_names, Strings(fragments, fragment_offsets)
    )
    text, size, marked = writer.text, 0, 0
    for document in documents:
        prefetch(anchor_offsets, document)
    for place in range(len(documents)):
        document = documents[place]
        prefetch(anchor_places, wide(anchor_offsets[document]))
        prefetch(anchor_names, wide(anchor_offsets[document]))
        occurrences = rows[: find_occurrences(text, slots, document, rows, timer)]
        if has_expired(timer):
            break
        first, last = (wide(places[place, 0]), wide(places[place, 1])) if len(places) else (0, 0)
        focus, is_found = focus_of(text, slots, document, occurrences, first, last)
        has_section = is_found and (focus.kind == BODY or focus.kind >= MAIN_HEADING)
        anchor = section_at(text, anchors, document, focus.at) if has_section else -1
        for kind in range(TITLE, GAP):
            size = write_line(writer, size, opening_line(text, document, kind), LINE_SIZE)
        size = write_section(writer, size, anchors, document, anchor)
        size, added = write_snippet(writer, size, focus, occurrences, slots.noise, highlights[marked:])
        totals[0, place] = marked = marked + added
        if first_rank + place < WITH_SECTIONS:
            totals[1, place] = best_sections(
                text, anchors, document, occurrences, slots.noise, sections[place]
            )
    for place in range(min(len(documents), WITH_SECTIONS)):
        for anchor in sections[place, : totals[1, place]]:
            size = write_section(writer, size, anchors, documents[place], anchor)
    highest = -1
    for atom in highlights[:marked, 2]:
        highest = max(highest, atom)
    return size, marked, highest >= 0
