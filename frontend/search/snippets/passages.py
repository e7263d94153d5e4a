"""Picks the passage of a page that best answers a query, and the section that it is in."""

import struct
from bisect import bisect_right
from itertools import pairwise

import numpy as np

from frontend.search.deadline import Deadline, has_expired
from frontend.search.matching.occurrences import (
    AT,
    FILLED,
    KIND,
    LINE,
    OCCURRENCES,
    POSITION,
    find_occurrences,
    line_fit,
    weight_of,
)
from frontend.search.matching.weighting import Slots
from frontend.search.results import Span
from frontend.search.snippets.highlighter import atom_span
from frontend.search.snippets.rendering import (
    LINE_BYTES,
    LINE_SIZE,
    Focus,
    TextWriter,
    end_line,
    write_line,
    write_snippet,
)
from index_builder.arrays import Array
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import copy_bytes, texts_in
from index_builder.format.corpus import Corpus
from index_builder.format.lines import (
    BODY,
    BOILERPLATE,
    DESCRIPTION,
    GAP,
    LINE_KINDS,
    MAIN_HEADING,
    NO_SNIPPET,
    REPEATED,
    TITLE,
)
from index_builder.format.stored_text import (
    StoredText,
    is_beyond,
    line_of,
    next_line,
    takes_position,
    words_in_line,
)
from index_builder.jit.instructions import prefetch
from index_builder.jit.kernels import inlined, kernel, wide
from index_builder.text.chunks import CLASSES

PIECES = (
    5  # for each document: its title, its description, the section's heading and fragment, and the snippet
)
ANYWHERE = np.zeros((0, 2), np.int32)
_SPAN = struct.Struct("hh2x")  # a row of highlights
_WINDOW = 20  # words
_INTO_SENTENCE = 6  # tokens; a place within a line is an estimate, and a snippet goes back to a full stop
_HEADING_SIZE = 160  # characters

# Factors on a window's score. Any main text beats the title, which is shown anyway, and the title beats boilerplate.
_DESCRIPTION_FACTOR, _TITLE_FACTOR, _BOILERPLATE_FACTOR = 0.9, 1e-4, 1e-8
_REPEATED_TITLE_FACTOR = 0.7  # for a heading, where the title has the whole query
_SPREAD_PENALTY = 0.2  # for words that are a whole window apart
_HEADING_BONUS = 0.3  # for a heading that is just the query


def passages_of(
    corpus: Corpus, slots: Slots, documents: Array, deadline: Deadline, places: Array = ANYWHERE
) -> tuple[list[str], list[list[Span]]]:
    """The PIECES of each document, and each snippet's highlights.

    `places` may have a row for each document: the range of its tokens in which the snippet starts, or zeros.
    """
    writer = _text_writer(corpus, PIECES * len(documents))
    highlights = np.empty((LINE_SIZE * len(documents), 3), np.int16)
    ends = np.empty(len(documents), np.int64)
    size, count, has_atoms = _write_passages(
        writer,
        *corpus.anchors.places,
        corpus.anchors.names,
        *corpus.anchors.fragments,
        slots,
        documents,
        places,
        OCCURRENCES.array,
        highlights,
        ends,
        deadline.timer,
    )
    deadline.check()
    texts = texts_in(writer.out, size)
    spans = [*_SPAN.iter_unpack(highlights[:count].tobytes())]
    lasts = ends.tolist()
    for row, atom in enumerate(highlights[:count, 2].tolist()) if has_atoms else ():
        if atom >= 0:
            spans[row] = atom_span(texts[PIECES * bisect_right(lasts, row) + PIECES - 1], spans[row], atom)
    return texts, [spans[first:last] for first, last in pairwise([0, *lasts])]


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
    occurrences: Array,
    highlights: Array,
    ends: Array,
    timer: Array,
) -> tuple[int, int, bool]:
    text, out, size, marked = writer.text, writer.out, 0, 0
    for document in documents:
        prefetch(anchor_offsets, document)
    for place in range(len(documents)):
        document = documents[place]
        count = find_occurrences(text, slots, document, occurrences, timer)
        if has_expired(timer):
            break
        start, end = text.starts[document], text.starts[document + 1]
        is_placed = len(places) > 0 and places[place, 1] > 0
        if is_placed:
            start, end = start + places[place, 0], start + places[place, 1]
        at = _best_word(text, slots, occurrences[:count], start, end)
        if is_placed and (at < 0 or not _is_quotable(text, at)):
            at = _first_word(text, start, end)
        anchor = heading = -1
        if at < 0:
            focus = _opening_passage(text, document)
        else:
            focus = Focus(at, wide(text.firsts[line_of(text, at)]))
            if focus.kind == BODY or focus.kind >= MAIN_HEADING:
                anchor, heading = _section(text, Groups(anchor_offsets, anchor_places), document, focus.at)
        for kind in range(TITLE, GAP):
            size = write_line(writer, size, _opening_line(text, document, kind), LINE_SIZE)
        size = (
            write_line(writer, size, heading, _HEADING_SIZE) if heading >= 0 else end_line(out, size, False)
        )
        if anchor >= 0:
            start, end = fragment_offsets[anchor_names[anchor]], fragment_offsets[anchor_names[anchor] + 1]
            if end - start <= 4 * LINE_SIZE:  # a longer one would not fit, so its section gets no link
                size = copy_bytes(fragments, start, end, out, size)
        size = end_line(out, size, False)
        size, added = write_snippet(
            writer, size, focus, occurrences[:count], slots.noise, highlights[marked:]
        )
        marked += added
        ends[place] = marked
    highest = -1
    for atom in highlights[:marked, 2]:
        highest = max(highest, atom)
    return size, marked, highest >= 0


@inlined
def _opening_line(text: StoredText, document: int, kind: int) -> int:
    return next_line(text, text.starts[document], kind, kind + 1)


@inlined
def _best_word(text: StoredText, slots: Slots, occurrences: Array, start: int, end: int) -> int:
    """Where the best window in a range starts; -1 if there is none, or it is the title."""
    first, last = 0, len(occurrences)
    while first < last and occurrences[first, AT] < start:
        first += 1
    while first < last and occurrences[last - 1, AT] >= end:
        last -= 1
    best = _best_window(text, slots, occurrences[first:last], last - first)
    return -1 if best < 0 or occurrences[first + best, KIND] == TITLE else wide(occurrences[first + best, AT])


@inlined
def _first_word(text: StoredText, start: int, end: int) -> int:
    """-1 if the range has none in a line that may be shown."""
    for at in range(start if text.firsts[start] < LINE_KINDS else start + _INTO_SENTENCE, end):
        if takes_position(text, at) and _is_quotable(text, at):
            return at
    return -1


@inlined
def _is_quotable(text: StoredText, at: int) -> bool:
    kind = text.firsts[line_of(text, at)]
    return bool(kind == BODY or kind >= MAIN_HEADING)


@inlined
def _best_window(text: StoredText, slots: Slots, occurrences: Array, count: int) -> int:
    """The row that starts the window with most of the query's weight, closest together."""
    best, best_score = -1, 0.0
    # If the title has the whole query, a heading gets its bonus only if it is just the query.
    is_titled = (
        count > 0
        and occurrences[0, KIND] == TITLE
        and line_fit(text, slots, occurrences, 0, count)[0] > 0.999
    )
    has_own = False  # and then the template and quotations are not shown
    for row in range(count):
        is_own = not is_beyond(text.firsts[np.uintp(occurrences[row, LINE])], BOILERPLATE)
        has_own |= is_own and occurrences[row, FILLED] & ~slots.noise != 0
    for first in range(count):
        kind, stored = occurrences[first, KIND], text.firsts[np.uintp(occurrences[first, LINE])]
        is_shown = stored != NO_SNIPPET if stored == kind else stored == REPEATED and not has_own
        if not (is_shown and occurrences[first, FILLED] & ~slots.noise):
            continue
        filled = spread = 0
        row = first
        while row < count and occurrences[row, POSITION] - occurrences[first, POSITION] < _WINDOW:
            is_alike = occurrences[row, KIND] == kind or (
                kind >= MAIN_HEADING and occurrences[row, KIND] == BODY
            )
            if is_alike and occurrences[row, FILLED] & ~filled & ~slots.noise:
                filled |= occurrences[row, FILLED] & ~slots.noise
                spread = occurrences[row, POSITION] - occurrences[first, POSITION]
            row += 1
        score = (1 + weight_of(slots, filled)) * (1 - _SPREAD_PENALTY * spread / _WINDOW)
        if kind == MAIN_HEADING and is_titled:
            score *= _REPEATED_TITLE_FACTOR
        elif kind >= MAIN_HEADING and first and occurrences[first - 1, LINE] == occurrences[first, LINE]:
            score *= _REPEATED_TITLE_FACTOR if is_titled else 1
        elif kind >= MAIN_HEADING:
            recall, precision, _ = line_fit(text, slots, occurrences, first, count)
            repeats_title = is_titled and precision < 0.999  # as in: 3 responses to "Sports day"
            score *= _REPEATED_TITLE_FACTOR if repeats_title else 1 + _HEADING_BONUS * recall * precision
        elif kind == BOILERPLATE:
            score *= _BOILERPLATE_FACTOR
        elif kind < GAP:
            score *= _TITLE_FACTOR if kind == TITLE else _DESCRIPTION_FACTOR
        if score > best_score:
            best, best_score = first, score
    return best


@inlined
def _opening_passage(text: StoredText, document: int) -> Focus:
    """The description, or else the first of the body, or else the first heading or boilerplate."""
    line, kind = _opening_line(text, document, DESCRIPTION), DESCRIPTION
    if not words_in_line(text, line):
        line, kind = _opening_line(text, document, GAP), BODY
        gap, at = line, line + 1
        while text.firsts[at] >= BODY:
            if _may_open(text.firsts[at], line == gap) and words_in_line(text, at):
                line, kind = at, wide(text.firsts[at])
                if kind == BODY:
                    break
            at = next_line(text, at + 1, 0, LINE_KINDS)
        if line == gap:
            return Focus(at, GAP)
    at = line + 1
    while not takes_position(text, at):
        at += 1
    return Focus(at, kind)


@inlined
def _may_open(kind: int, is_first: bool) -> bool:
    return kind == BODY or (is_first and (kind == BOILERPLATE or kind >= MAIN_HEADING))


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
