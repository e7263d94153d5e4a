"""Notes the few lines and elements that may hold a date, so that no others need to be searched for one."""

from index_builder.jit.kernels import called, inlined, wide
from scrapy_project.extraction.html.kernels import tags
from scrapy_project.extraction.html.kernels.attributes import (
    CLASS,
    CONTENT,
    DATETIME,
    ID,
    ITEMPROP,
    PROPERTY,
    TITLE,
)
from scrapy_project.extraction.html.kernels.buffers import (
    DATES,
    LINES,
    YEAR_LINES,
    ParseBuffers,
    Record,
    end_words,
    put_number,
    put_space,
    put_value,
    put_words,
)
from scrapy_project.extraction.html.kernels.characters import END, is_digit
from scrapy_project.extraction.html.kernels.lexbor import tag_number

DATE_LINE_BYTES = 240  # a longer line is prose
YEAR_DIGITS = 4
_SHORT_DATE = int.from_bytes(b"00.00.00")
_DOT, _SLASH, _ZERO = b"./0"
_CENTURIES = int.from_bytes(b"19"), int.from_bytes(b"20")


@called
def note_year(buffers: ParseBuffers, start: int) -> None:
    """Look for the like of 2026 or 09.03.26 in the text that was just written, from `start` on."""
    text, end = buffers.strings[LINES], buffers.sizes[LINES]
    shape = latest = digits = 0
    for at in range(start, end if end - buffers.state.line_start <= DATE_LINE_BYTES else 0):
        byte = wide(text[at])
        digits = digits + 1 if is_digit(byte) else 0
        shape, latest = (
            shape << 8 | (_ZERO if digits else _DOT if byte == _SLASH else byte),
            latest << 8 | byte,
        )
        is_year = digits == YEAR_DIGITS and (latest >> 16 & 0xFFFF) in _CENTURIES
        if (is_year or shape == _SHORT_DATE) and (at + 1 == end or not is_digit(text[at + 1])):
            buffers.state.year_end = end
            put_number(buffers, YEAR_LINES, buffers.counts[LINES])
            return


@inlined
def may_hold_date(buffers: ParseBuffers, element: Record) -> bool:
    found = element.attributes
    if found[DATETIME] or (found[CONTENT] and found[ITEMPROP] | found[PROPERTY]):
        is_in_head = element.kind == tags.META and not buffers.sizes[LINES]
        return not (element.is_excluded or is_in_head)
    if found[TITLE] and found[CLASS] and tag_number(element.node) == tags.ABBREVIATION:  # a microformat
        return not element.is_excluded
    if buffers.state.year_end <= element.start or buffers.sizes[LINES] - element.start > DATE_LINE_BYTES:
        return False
    return bool(found[CLASS] | found[ID] | found[ITEMPROP] | found[PROPERTY])


@called
def note_date(buffers: ParseBuffers, element: Record) -> None:
    found, end = element.attributes, buffers.sizes[LINES]
    for name in (ITEMPROP, PROPERTY, CLASS, ID):
        put_value(buffers, DATES, found[name])
        put_space(buffers, DATES)
    end_words(buffers, DATES, END)
    put_value(buffers, DATES, found[DATETIME] or found[CONTENT] or found[TITLE])
    end_words(buffers, DATES, END)
    if end - element.start <= DATE_LINE_BYTES:
        put_words(buffers, DATES, buffers.strings[LINES], element.start, end)
    end_words(buffers, DATES, END)
    put_number(buffers, DATES, element.line)
