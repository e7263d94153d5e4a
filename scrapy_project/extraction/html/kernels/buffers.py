"""The walk's state and output, in preallocated arrays, and the functions that append to them."""

from typing import Any, NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import called, inlined, wide
from scrapy_project.extraction.html.kernels.attributes import OTHER
from scrapy_project.extraction.html.kernels.characters import (
    BLANK,
    END,
    NEWLINE,
    SPACE,
    classify,
    count_characters,
    is_digit,
)
from scrapy_project.extraction.html.kernels.lexbor import value_of

Record = Any  # one item of a structured array

# The buffers have a row of bytes and a row of numbers for each of these. END ends each string.
(
    LINES,  # the text, with a newline after each line; where each line ends
    LINKS,  # href and text; line and nofollow
    LINK_ATTRIBUTES,  # a line of name=value for each, if a link has unusual ones; the link's number
    HEADINGS,  # text and fragment; level and line
    CONTAINERS,  # role, class and id, as the lines of one string; tag, first line and the one after the last
    ELEMENTS,  # each attribute's name and value; tag, line and how many attributes
    LANGUAGES,  # as a container declares it; how many lines that holds
    TITLES,  # the text of each <title>
    DATES,  # for an element that may hold a date: its names, its value and its text; its line
    LINK_SPANS,  # the href's fragment; line, start, end, and the link's number, or -1 within the page
    GAPS,  # the white space; line and column
    LINK_LINES,  # no strings from here on; the lines that are little else than links to other pages
    YEAR_LINES,  # the lines with what may be a year
    NO_SNIPPET,  # the first line of each part that must not be quoted, and the one after its last
    CODE,  # the same for each <pre>
    CELLS,  # the fields of each `Cell`
    TABLE_ROWS,  # each row's first cell, and the one after its last
    TABLES,  # likewise the rows of each table that holds no other, and its lines
    LIST_ITEMS,  # the fields of each `ListItem`
    CAPTIONS,  # a first <img>, the one after the last, and the line that is their caption
) = range(_ROWS := 20)
_LAYOUT_BYTES = 1 << 23  # in larger buffers, the cells of a huge table would use up a reader's memory


def fields(names: str, kind: type = np.int64) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


_STATE = np.dtype(
    [
        *fields("is_full line_start has_base"),
        *fields("has_layout"),  # whether to note code, tables and lists
        *fields("linked"),  # how many characters of this line link to other pages
        *fields("link_end"),  # where in the text the latest link ended
        *fields("year_end"),  # where the latest piece of text with a year ended
        *fields("is_excluded has_shadow_root"),  # of the page as a whole
        *fields("alt fragment"),  # the first such attributes within the latest link, and the latest heading
        *fields("target target_line"),  # the latest id that a link could lead to
        *fields("gap_start gap_line"),  # where the white space starts that is not yet known to be a gap
        *fields("table"),  # the latest to start
        *fields("images judged_images"),  # how many there were, and for how many a caption was looked for
    ]
)
_OPEN_ELEMENT = np.dtype(
    [
        *fields("node kind part is_hidden is_excluded in_heading in_drawing in_no_snippet in_code"),
        *fields("in_excluded_section"),  # the latest heading among its children was excluded
        *fields("line start"),  # where in the text it began
        *fields("images"),  # how many came before it
        *fields("number"),  # a table's first row, a row's first cell, an item's number, or a list's next
        *fields("outer_alt"),  # that of the link that this one stands in
        ("attributes", np.int64, OTHER + 1),
    ]
)


class ParseBuffers(NamedTuple):
    state: Record
    strings: Array
    sizes: Array
    numbers: Array
    counts: Array


def allocate_buffers(size: int) -> tuple[ParseBuffers, Array]:
    """Buffers with `size` bytes in each row, and a stack for the elements that are open."""
    buffers = ParseBuffers(
        np.zeros(1, _STATE)[0],
        np.empty((LINK_LINES, size), np.uint8),
        np.zeros(_ROWS, np.int64),
        np.empty((_ROWS, size // 8), np.int32),
        np.zeros(_ROWS, np.int64),
    )
    buffers.state["has_layout"] = size <= _LAYOUT_BYTES
    return buffers, np.empty(size // 256 + 1, _OPEN_ELEMENT)


@inlined
def put_number(buffers: ParseBuffers, row: int, number: int) -> None:
    if buffers.counts[row] < buffers.numbers.shape[1]:
        buffers.numbers[row, buffers.counts[row]] = number
        buffers.counts[row] += 1
    else:
        buffers.state.is_full = 1


@inlined
def put_numbers(buffers: ParseBuffers, row: int, numbers: tuple[int, ...]) -> None:
    for number in numbers:
        put_number(buffers, row, number)


@inlined
def put_string(buffers: ParseBuffers, row: int, string: Array, start: int, end: int) -> None:
    size, written = buffers.sizes[row], buffers.strings[row]
    if size + end - start >= len(written):
        buffers.state.is_full = 1
        return
    while start < end:
        written[np.uintp(size)] = string[np.uintp(start)]
        size, start = size + 1, start + 1
    written[size] = END
    buffers.sizes[row] = size + 1


@inlined
def put_bytes(buffers: ParseBuffers, row: int, string: Array) -> None:
    put_string(buffers, row, string, 0, len(string))


@called
def put_words(buffers: ParseBuffers, row: int, text: Array, start: int, end: int) -> int:
    """Add to a line or a string, with white space collapsed and none at its start. Returns the count of digits."""
    size, written = buffers.sizes[row], buffers.strings[row]
    if size + end - start >= len(written):
        buffers.state.is_full = 1
        return 0
    after_blank, digits = not _follows_word(written, size), 0
    while start < end:
        byte = text[np.uintp(start)]
        if SPACE <= byte < 0x80:  # without a branch for spaces, which come too irregularly
            written[np.uintp(size)] = byte
            size += 1 - (after_blank & (byte == SPACE))
            after_blank = byte == SPACE
            digits += is_digit(byte)
            start += 1
            continue
        kind, following = classify(text, start, end)
        if kind == BLANK:
            written[size] = SPACE
            size += 1 - after_blank
            start = following
        while start < following:
            written[size] = text[start]
            size, start = size + 1, start + 1
        after_blank = kind == BLANK
    buffers.sizes[row] = size
    return digits


@inlined
def put_value(buffers: ParseBuffers, row: int, attribute: int) -> None:
    value = value_of(attribute)
    put_words(buffers, row, value, 0, len(value))


@inlined
def _follows_word(written: Array, size: int) -> bool:
    last = written[size - 1] if size else 0
    return bool(last != END and last != SPACE and last != NEWLINE)


@inlined
def put_space(buffers: ParseBuffers, row: int) -> None:
    if _follows_word(buffers.strings[row], buffers.sizes[row]):
        end_words(buffers, row, SPACE)


@inlined
def end_words(buffers: ParseBuffers, row: int, ending: int) -> None:
    """Append a delimiter, in place of the space that the row may end with."""
    size, written = buffers.sizes[row], buffers.strings[row]
    size -= size > 0 and written[size - 1] == SPACE
    if size < len(written):
        written[size] = ending
        buffers.sizes[row] = size + 1
    else:
        buffers.state.is_full = 1


@inlined
def start_of(buffers: ParseBuffers, line: int) -> int:
    return wide(buffers.numbers[LINES, line - 1]) if line else 0


@inlined
def end_line(buffers: ParseBuffers) -> None:
    state = buffers.state
    if buffers.sizes[LINES] > state.line_start:
        end_words(buffers, LINES, NEWLINE)
        end = buffers.sizes[LINES]
        if (
            state.linked
            and state.linked * 4 > count_characters(buffers.strings[LINES], state.line_start, end - 1) * 3
        ):
            put_number(buffers, LINK_LINES, buffers.counts[LINES])
        put_number(buffers, LINES, end)
        state.line_start = end
    state.linked = 0
