"""Where the walk keeps its place and writes its results."""

from typing import Any, NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import called, inlined
from scrapy_project.extraction.compiled.attributes import OTHER
from scrapy_project.extraction.compiled.characters import BLANK, END, NEWLINE, SPACE, classify
from scrapy_project.extraction.compiled.lexbor import value_of

Record = Any  # one item of a structured array

# A sheet has a row of bytes and a row of numbers for each of these. END ends each string.
(
    LINES,  # the text, with a newline after each line; where each line ends
    LINKS,  # href and text; line and nofollow
    LINK_ATTRIBUTES,  # a line of name=value for each, if a link has unusual ones; the link's number
    HEADINGS,  # text and fragment; level and line
    CONTAINERS,  # role, class and id, as the lines of one string; tag, first line and the one after the last
    ELEMENTS,  # each attribute's name and value; tag, line and how many attributes
    LANGUAGES,  # as a container declares it; how many lines that holds
    TITLES,  # the text of each <title>
    LINK_LINES,  # no strings; the lines that are little else than links to other pages
) = range(_ROWS := 9)


def fields(names: str, kind: type = np.int64) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


_PLACE = np.dtype(
    [
        *fields("is_full line_start has_base"),
        *fields("linked"),  # how many characters of this line link to other pages
        *fields("link_end"),  # where in the text the latest link ended
        *fields("alt fragment"),  # the first such attributes within the latest link, and the latest heading
        *fields("target target_line"),  # the latest id that a link could lead to
    ]
)
_OPEN_ELEMENT = np.dtype(
    [
        *fields("node kind is_hidden in_heading in_drawing"),
        *fields("line start"),  # where in the text it began
        *fields("outer_alt"),  # that of the link that this one stands in
        ("attributes", np.int64, OTHER + 1),
    ]
)


class Sheet(NamedTuple):
    at: Record
    strings: Array
    sizes: Array
    numbers: Array
    counts: Array


def blank_sheet(size: int) -> tuple[Sheet, Array]:
    """A sheet with `size` bytes in each row, and a stack for the elements that are open."""
    sheet = Sheet(
        np.zeros(1, _PLACE)[0],
        np.empty((LINK_LINES, size), np.uint8),
        np.zeros(_ROWS, np.int64),
        np.empty((_ROWS, size // 8), np.int32),
        np.zeros(_ROWS, np.int64),
    )
    return sheet, np.empty(size // 128 + 1, _OPEN_ELEMENT)


@inlined
def put_number(sheet: Sheet, row: int, number: int) -> None:
    if sheet.counts[row] < sheet.numbers.shape[1]:
        sheet.numbers[row, sheet.counts[row]] = number
        sheet.counts[row] += 1
    else:
        sheet.at.is_full = 1


@inlined
def put_string(sheet: Sheet, row: int, string: Array, start: int, end: int) -> None:
    size, written = sheet.sizes[row], sheet.strings[row]
    if size + end - start >= len(written):
        sheet.at.is_full = 1
        return
    while start < end:
        written[np.uintp(size)] = string[np.uintp(start)]
        size, start = size + 1, start + 1
    written[size] = END
    sheet.sizes[row] = size + 1


@inlined
def put_whole(sheet: Sheet, row: int, string: Array) -> None:
    put_string(sheet, row, string, 0, len(string))


@called
def put_words(sheet: Sheet, row: int, text: Array, start: int, end: int) -> None:
    """Add to a line or a string, with white space collapsed, and with none at its start."""
    size, written = sheet.sizes[row], sheet.strings[row]
    if size + end - start >= len(written):
        sheet.at.is_full = 1
        return
    after_blank = not _follows_word(written, size)
    while start < end:
        byte = text[np.uintp(start)]
        if SPACE <= byte < 0x80:  # without a branch for spaces, which come too irregularly
            written[np.uintp(size)] = byte
            size += 1 - (after_blank & (byte == SPACE))
            after_blank = byte == SPACE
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
    sheet.sizes[row] = size


@inlined
def put_value(sheet: Sheet, row: int, attribute: int) -> None:
    value = value_of(attribute)
    put_words(sheet, row, value, 0, len(value))


@inlined
def _follows_word(written: Array, size: int) -> bool:
    last = written[size - 1] if size else 0
    return bool(last != END and last != SPACE and last != NEWLINE)


@inlined
def put_space(sheet: Sheet, row: int) -> None:
    if _follows_word(sheet.strings[row], sheet.sizes[row]):
        end_words(sheet, row, SPACE)


@inlined
def end_words(sheet: Sheet, row: int, ending: int) -> None:
    """Write a byte, in place of the space that the row may end with."""
    size, written = sheet.sizes[row], sheet.strings[row]
    size -= size > 0 and written[size - 1] == SPACE
    if size < len(written):
        written[size] = ending
        sheet.sizes[row] = size + 1
    else:
        sheet.at.is_full = 1
