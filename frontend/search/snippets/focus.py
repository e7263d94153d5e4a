"""Picks the word of a page at which its snippet best answers a query."""

import numpy as np

from frontend.search.matching.occurrences import (
    AT,
    FILLED,
    KIND,
    LINE,
    POSITION,
    line_fit,
    weight_of,
)
from frontend.search.matching.weighting import Slots
from frontend.search.snippets.rendering import (
    Focus,
)
from index_builder.arrays import Array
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
from index_builder.jit.kernels import inlined, wide

_WINDOW = 20  # words
_INTO_SENTENCE = 6  # tokens; a place within a line is an estimate, and a snippet goes back to a full stop

# Factors on a window's score. Any main text beats the title, which is shown anyway, and the title beats boilerplate.
_DESCRIPTION_FACTOR, _TITLE_FACTOR, _BOILERPLATE_FACTOR = 0.9, 1e-4, 1e-8
_REPEATED_TITLE_FACTOR = 0.7  # for a heading, where the title has the whole query
_SPREAD_PENALTY = 0.2  # for words that are a whole window apart
_HEADING_BONUS = 0.3  # for a heading that is just the query


@inlined
def focus_of(
    text: StoredText, slots: Slots, document: int, occurrences: Array, first: int, last: int
) -> tuple[Focus, bool]:
    """And whether the query led to it. Unless `last` is 0, it lies in that range of the document's tokens."""
    start, end = text.starts[document], text.starts[document + 1]
    if last:
        start, end = start + first, start + last
    at = _best_word(text, slots, occurrences, start, end)
    if last and (at < 0 or not _is_quotable(text, at)):
        at = _first_word(text, start, end)
    if at < 0:
        return _opening_passage(text, document), False
    return Focus(at, wide(text.firsts[line_of(text, at)])), True


@inlined
def opening_line(text: StoredText, document: int, kind: int) -> int:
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
    line, kind = opening_line(text, document, DESCRIPTION), DESCRIPTION
    if not words_in_line(text, line):
        line, kind = opening_line(text, document, GAP), BODY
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
