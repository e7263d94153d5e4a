"""Links, their text, and the permalinks that are left out."""

from index_builder.kernels import Array, inlined, wide
from scrapy_project.extraction.compiled import tags
from scrapy_project.extraction.compiled.attributes import ALT, HREF, REL, SRC, TITLE
from scrapy_project.extraction.compiled.characters import END, ascii_of, count_worded, holds
from scrapy_project.extraction.compiled.lexbor import value_of
from scrapy_project.extraction.compiled.lines import start_of
from scrapy_project.extraction.compiled.sheet import (
    LINES,
    LINK_LINES,
    LINKS,
    Record,
    Sheet,
    end_words,
    put_number,
    put_space,
    put_string,
    put_words,
)

_TEXT_BYTES, _CARD_LINES = 2000, 6  # what is longer has lost its end tag
_HASH = ord("#")
_NOFOLLOW = ascii_of("nofollow")


@inlined
def start_link(sheet: Sheet) -> None:
    if sheet.at.link_end == sheet.sizes[LINES]:  # style sheets set neighbouring links apart
        put_space(sheet, LINES)
    sheet.at.alt = 0


@inlined
def end_link(sheet: Sheet, element: Record) -> None:
    """An `<a>`, an `<area>` or a frame. Its strings are written first, and taken back if it is no link."""
    at, found, before = sheet.at, element.attributes, sheet.sizes[LINKS]
    is_frame = element.kind == tags.FRAME
    href = value_of(found[SRC if is_frame else HREF])
    path = 0
    while path < len(href) and href[path] != _HASH:
        path += 1
    has_fragment, leaves_page = path < len(href), path > 0
    put_string(sheet, LINKS, href, wide(0), path + has_fragment)
    text_start, label = sheet.sizes[LINKS], found[TITLE if is_frame else ALT]
    is_kept = len(href) > 0
    if element.kind == tags.LINK:
        is_card = element.line < sheet.counts[LINES]  # it holds blocks
        _put_text(sheet, element, is_card)
        label, is_kept = 0, leaves_page or at.has_base != 0
        if count_worded(sheet.strings[LINKS], text_start, sheet.sizes[LINKS]):
            at.link_end = sheet.sizes[LINES]
        elif not leaves_page or (element.in_heading and has_fragment):
            is_kept = False
            if sheet.sizes[LINKS] > text_start and not is_card:  # a permalink's sign
                sheet.sizes[LINES] = element.start
        elif at.alt:
            label, sheet.sizes[LINKS] = at.alt, text_start
        is_counted = leaves_page and (sheet.sizes[LINES] > at.line_start or not is_card)
    else:
        is_counted = False
    if not is_kept:
        sheet.sizes[LINKS] = before
        return
    if label:
        put_words(sheet, LINKS, value_of(label), wide(0), len(value_of(label)))
    if is_counted:
        at.linked += count_worded(sheet.strings[LINKS], text_start, sheet.sizes[LINKS])
    end_words(sheet, LINKS, END)
    put_number(sheet, LINKS, element.line)
    put_number(sheet, LINKS, wide(not is_frame and holds(value_of(found[REL]), _NOFOLLOW)))


@inlined
def _put_text(sheet: Sheet, link: Record, is_card: bool) -> None:
    text, start = sheet.strings[LINES], link.start
    if is_card:
        first = line = link.line + (start > start_of(sheet, link.line))
        while line < sheet.counts[LINES] and line < first + _CARD_LINES:
            put_number(sheet, LINK_LINES, line)
            line += 1
        _put_at_most(sheet, text, start_of(sheet, first), start_of(sheet, line))
        start = sheet.at.line_start
    _put_at_most(sheet, text, start, sheet.sizes[LINES])


@inlined
def _put_at_most(sheet: Sheet, text: Array, start: int, end: int) -> None:
    if end > start + _TEXT_BYTES:
        end = start + _TEXT_BYTES
        while text[end] & 0xC0 == 0x80:  # within a character
            end -= 1
    put_words(sheet, LINKS, text, start, end)
