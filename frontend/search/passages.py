"""Picks the passage of a page that best answers a query, and the section that it is in."""

import struct
from bisect import bisect_right
from itertools import pairwise

import numpy as np

from frontend.search.deadline import Deadline, has_expired
from frontend.search.highlights import atom_span
from frontend.search.occurrences import (
    AT,
    FILLED,
    KIND,
    LINE,
    POSITION,
    find_occurrences,
    line_fit,
    weight_of,
)
from frontend.search.plan import Slots
from frontend.search.rendering import LINE_BYTES, LINE_SIZE, Focus, Pen, end_line, write_line, write_snippet
from frontend.search.results import Span
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.groups import Groups
from index_builder.format.lines import BODY, BOILERPLATE, DESCRIPTION, GAP, MAIN_HEADING, TITLE, URL
from index_builder.format.stored_text import (
    StoredText,
    next_line,
    takes_position,
    words_in_line,
)
from index_builder.format.strings import texts_in
from index_builder.jit.instructions import prefetch
from index_builder.jit.kernels import inlined, kernel, query_kernel, wide
from index_builder.text.chunks import CLASSES

PIECES = 4  # for each document: its title, its description, the section's heading and the snippet
_SPAN = struct.Struct("hh2x")  # a row of marks
_WINDOW = 20
_HEADING_SIZE = 160  # characters


def passages_of(
    corpus: Corpus, slots: Slots, documents: Array, found: Array, deadline: Deadline
) -> tuple[list[str], list[list[Span]], list[int]]:
    """The pieces, each snippet's highlights, and each document's anchor or -1."""
    pen = _pen(corpus, PIECES * len(documents))
    marks = np.empty((LINE_SIZE * len(documents), 3), np.int16)
    notes = np.empty((2, len(documents)), np.int64)
    size, count, has_atoms = _write_passages(
        pen, corpus.anchors.places, slots, documents, found, marks, notes, deadline.timer
    )
    deadline.check()
    texts = texts_in(pen.out, size)
    spans = [*_SPAN.iter_unpack(marks[:count].tobytes())]
    lasts, anchors = notes.tolist()
    for mark, atom in enumerate(marks[:count, 2].tolist()) if has_atoms else ():
        if atom >= 0:
            spans[mark] = atom_span(texts[PIECES * bisect_right(lasts, mark) + PIECES - 1], spans[mark], atom)
    return texts, [spans[first:last] for first, last in pairwise([0, *lasts])], anchors


def stored_titles(corpus: Corpus, documents: Array) -> list[str]:
    pen = _pen(corpus, len(documents))
    return texts_in(pen.out, _write_titles(pen, documents))


def _pen(corpus: Corpus, lines: int) -> Pen:
    return Pen(corpus.text, corpus.spellings, CLASSES, np.empty((lines + 1) * LINE_BYTES, np.uint8))


@kernel
def _write_titles(pen: Pen, documents: Array) -> int:
    size = 0
    for document in documents:
        size = write_line(pen, size, pen.text.starts[document], LINE_SIZE)
    return size


@query_kernel
def _write_passages(
    pen: Pen,
    anchors: Groups,
    slots: Slots,
    documents: Array,
    found: Array,
    marks: Array,
    notes: Array,
    timer: Array,
) -> tuple[int, int, bool]:
    text, size, marked = pen.text, 0, 0
    for document in documents:
        prefetch(anchors.offsets, document)
    for place in range(len(documents)):
        document = documents[place]
        count = find_occurrences(text, slots, document, found, timer)
        if has_expired(timer):
            break
        best = _best_window(text, slots, found, count)
        anchor = heading = -1
        if best < 0 or found[best, KIND] == TITLE:
            focus = _opening_passage(text, document)
        else:
            focus = Focus(found[best, AT], found[best, KIND])
            if focus.kind >= BODY and focus.kind != BOILERPLATE:
                anchor, heading = _section(text, anchors, document, focus.at)
        for kind in range(TITLE, GAP):
            size = write_line(pen, size, _opening_line(text, document, kind), LINE_SIZE)
        size = (
            write_line(pen, size, heading, _HEADING_SIZE) if heading >= 0 else end_line(pen.out, size, False)
        )
        size, added = write_snippet(pen, size, focus, found[:count], slots.noise, marks[marked:])
        marked += added
        notes[0, place], notes[1, place] = marked, anchor
    highest = -1
    for atom in marks[:marked, 2]:
        highest = max(highest, atom)
    return size, marked, highest >= 0


@inlined
def _opening_line(text: StoredText, document: int, kind: int) -> int:
    return next_line(text, text.starts[document], kind, kind + 1)


@inlined
def _best_window(text: StoredText, slots: Slots, found: Array, count: int) -> int:
    """The row that starts the window with most of the query, close together. Any main text beats the title,
    which is shown anyway, and the title beats boilerplate."""
    best, best_score = -1, 0.0
    # If the title says it all, the page as a whole is the answer, and only a heading that is just the query leads on.
    is_titled = count > 0 and found[0, KIND] == TITLE and line_fit(text, slots, found, 0, count)[0] > 0.999
    for first in range(count):
        kind = found[first, KIND]
        if not found[first, FILLED] & ~slots.noise:
            continue
        filled = spread = 0
        row = first
        while row < count and found[row, POSITION] - found[first, POSITION] < _WINDOW:
            is_alike = found[row, KIND] == kind or (kind >= MAIN_HEADING and found[row, KIND] == BODY)
            if is_alike and found[row, FILLED] & ~filled & ~slots.noise:
                filled |= found[row, FILLED] & ~slots.noise
                spread = found[row, POSITION] - found[first, POSITION]
            row += 1
        score = (1 + weight_of(slots, filled)) * (1 - 0.2 * spread / _WINDOW)
        if kind == MAIN_HEADING and is_titled:
            score *= 0.7
        elif kind >= MAIN_HEADING and (first == 0 or found[first - 1, LINE] != found[first, LINE]):
            recall, precision, _ = line_fit(text, slots, found, first, count)
            score *= 1 + 0.3 * recall * precision * (precision > 0.999 or not is_titled)
        score *= (
            1e-8 if kind == BOILERPLATE else 1e-4 if kind == TITLE else 0.9 if kind == DESCRIPTION else 1.0
        )
        if score > best_score:
            best, best_score = first, score
    return best


@inlined
def _opening_passage(text: StoredText, document: int) -> Focus:
    """The description, or else the first of the body, or else whatever comes first."""
    line, kind = _opening_line(text, document, DESCRIPTION), DESCRIPTION
    if not words_in_line(text, line):
        line, kind = _opening_line(text, document, GAP), BOILERPLATE
        body = next_line(text, line + 1, URL, BODY + 1)
        while text.firsts[body] == BODY and not words_in_line(text, body):
            body = next_line(text, body + 1, URL, BODY + 1)
        if text.firsts[body] == BODY:
            line, kind = body, BODY
    at = line + 1
    while not takes_position(text, at):
        at += 1
    return Focus(at, kind)


@inlined
def _section(text: StoredText, anchors: Groups, document: int, focus: int) -> tuple[int, int]:
    """The last anchor up to the focus, and where its heading starts."""
    start, first = text.starts[document], wide(anchors.offsets[document])
    after, high = first, wide(anchors.offsets[document + 1])
    while after < high:
        middle = after + high >> 1
        after, high = (middle + 1, high) if start + anchors.items[middle] < focus else (after, middle)
    if after == first:
        return -1, -1
    line = start + anchors.items[after - 1]
    if text.firsts[line] == MAIN_HEADING and after == first + 1:  # the top of the page is no section
        return -1, -1
    return after - 1, line if text.firsts[line] >= MAIN_HEADING else -1
