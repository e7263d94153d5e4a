"""Picks the passage of a page that best answers a query, and the section that it is in."""

import numpy as np

from frontend.search.occurrences import (
    FILLED,
    KIND,
    POSITION,
    SPAN_START,
    Room,
    find_occurrences,
    span_fit,
    weight_of,
)
from frontend.search.plan import Slots
from frontend.search.rendering import FIRST, FOCUS, FOCUS_KIND, LAST, LEAD, LINE, LINE_REACH, REACH
from index_builder.format.corpus import Corpus
from index_builder.format.elias_fano import Lists, read_range
from index_builder.format.lines import BODY, BOILERPLATE, DESCRIPTION, GAP, MAIN_HEADING, OPENING_LINES, TITLE
from index_builder.format.outline import Outline
from index_builder.kernels import Array, inlined, kernel, wide

_WINDOW = 20
_HEADING_REACH = 24
PIECES = 4  # for each document: its title, its description, the section's heading and the snippet


def choose_passages(corpus: Corpus, slots: Slots, documents: Array, room: Room) -> tuple[Array, Array, Array]:
    """The pieces to render, their marks, and each document's anchor, or -1."""
    pieces = np.empty((PIECES * len(documents), 4), np.int64)
    marks, anchors = np.zeros((len(pieces), REACH), np.uint8), np.empty(len(documents), np.int64)
    _choose(corpus.positions, corpus.outline, slots, documents, room, pieces, marks, anchors)
    return pieces, marks, anchors


@kernel
def _choose(
    lists: Lists,
    outline: Outline,
    slots: Slots,
    documents: Array,
    room: Room,
    pieces: Array,
    marks: Array,
    anchors: Array,
) -> None:
    found = room.found
    for place in range(len(documents)):
        openings = outline.openings[OPENING_LINES * documents[place] :]
        count = find_occurrences(lists, outline, slots, documents[place], room)
        best = _best_window(slots, found, count)
        anchor = heading = -1
        if best < 0 or found[best, KIND] == TITLE:
            focus, kind = _opening_passage(outline, openings, room.decoded)
        else:
            focus, kind = found[best, POSITION], found[best, KIND]
            if kind >= BODY and kind != BOILERPLATE:
                anchor, heading = _section(outline, wide(openings[GAP]), focus, room.decoded)
        anchors[place], piece = anchor, PIECES * place
        _plan_line(pieces, piece, openings[TITLE], openings[DESCRIPTION] - 1)
        _plan_line(pieces, piece + 1, openings[DESCRIPTION], openings[GAP] - 1)
        _plan_line(pieces, piece + 2, heading, heading + _HEADING_REACH if heading >= 0 else -2)
        piece += 3
        pieces[piece, FIRST], pieces[piece, LAST] = (
            focus - LEAD,
            min(focus + REACH // 2, openings[OPENING_LINES] - 1),
        )
        pieces[piece, FOCUS], pieces[piece, FOCUS_KIND] = focus, kind
        for row in range(count):
            if 0 <= found[row, POSITION] - focus + LEAD < REACH and found[row, FILLED] & ~slots.noise:
                marks[piece, found[row, POSITION] - focus + LEAD] = 1


@inlined
def _plan_line(pieces: Array, piece: int, start: int, end: int) -> None:
    pieces[piece, FIRST], pieces[piece, LAST] = start, min(end, start + LINE_REACH)
    pieces[piece, FOCUS], pieces[piece, FOCUS_KIND] = start, LINE


@inlined
def _best_window(slots: Slots, found: Array, count: int) -> int:
    """The row that starts the window with most of the query, close together. Any main text beats the title,
    which is shown anyway, and the title beats boilerplate."""
    best, best_score = -1, 0.0
    # If the title says it all, the page as a whole is the answer, and only a heading that is just the query leads on.
    is_titled = count > 0 and found[0, KIND] == TITLE and span_fit(slots, found, 0, count)[0] > 0.999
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
        elif kind >= MAIN_HEADING and (
            first == 0 or found[first - 1, SPAN_START] != found[first, SPAN_START]
        ):
            recall, precision, _ = span_fit(slots, found, first, count)
            score *= 1 + 0.3 * recall * precision * (precision > 0.999 or not is_titled)
        score *= (
            1e-8 if kind == BOILERPLATE else 1e-4 if kind == TITLE else 0.9 if kind == DESCRIPTION else 1.0
        )
        if score > best_score:
            best, best_score = first, score
    return best


@inlined
def _opening_passage(outline: Outline, openings: Array, starts: Array) -> tuple[int, int]:
    """The description, or else the first of the body, or else whatever comes first."""
    if openings[DESCRIPTION] + 1 < openings[GAP]:
        return openings[DESCRIPTION], DESCRIPTION
    first, count = read_range(outline.spans, 0, wide(openings[GAP]), wide(openings[OPENING_LINES]), starts)
    for span in range(count):
        if outline.span_kinds[first + span] == BODY:
            return starts[span], BODY
    return openings[GAP], BOILERPLATE


@inlined
def _section(outline: Outline, text_start: int, focus: int, starts: Array) -> tuple[int, int]:
    """The last anchor up to the focus, and where its heading starts."""
    first, count = read_range(outline.anchors, 0, text_start, focus + 1, starts)
    if count == 0:
        return -1, -1
    position = starts[count - 1]
    span, spans = read_range(outline.spans, 0, position, position + 1, starts)
    kind = outline.span_kinds[span + spans - 1] if spans else BODY
    if kind == MAIN_HEADING and count == 1:  # the top of the page is no section
        return -1, -1
    return first + count - 1, position if kind >= MAIN_HEADING else -1
