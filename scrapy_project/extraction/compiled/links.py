"""Links, their text, and the permalinks that are left out."""

from index_builder.arrays import Array
from index_builder.jit.kernels import inlined, spliced, wide
from scrapy_project.extraction.compiled import tags
from scrapy_project.extraction.compiled.attributes import ALT, HREF, OTHER, REL, SRC, TITLE
from scrapy_project.extraction.compiled.characters import END, NEWLINE, ascii_of, count_worded, holds
from scrapy_project.extraction.compiled.lexbor import first_attribute, name_of, next_attribute, value_of
from scrapy_project.extraction.compiled.lines import start_of
from scrapy_project.extraction.compiled.sheet import (
    LINES,
    LINK_ATTRIBUTES,
    LINK_LINES,
    LINKS,
    Record,
    Sheet,
    end_words,
    put_number,
    put_space,
    put_string,
    put_value,
    put_words,
)

_TEXT_BYTES, _CARD_LINES = 2000, 6  # what is longer has lost its end tag
_HASH, _EQUALS = b"#="
_NOFOLLOW = ascii_of("nofollow")


@spliced
def start_link(sheet: Sheet, link: Record) -> None:
    if sheet.at.link_end == sheet.sizes[LINES]:  # style sheets set neighbouring links apart
        put_space(sheet, LINES)
    link.outer_alt, sheet.at.alt = sheet.at.alt, 0


@spliced
def end_link(sheet: Sheet, link: Record) -> None:
    """Its strings are written first, and taken back if it leads nowhere else."""
    at, before = sheet.at, sheet.sizes[LINKS]
    leaves_page, has_fragment = _put_href(sheet, link.attributes[HREF])
    text_start, is_card = sheet.sizes[LINKS], link.line < sheet.counts[LINES]  # a card holds blocks
    _put_text(sheet, link, is_card)
    is_kept = leaves_page or at.has_base != 0
    if count_worded(sheet.strings[LINKS], text_start, sheet.sizes[LINKS]):
        at.link_end = sheet.sizes[LINES]
    elif not leaves_page or (link.in_heading and has_fragment):  # a permalink, whose sign is no text
        is_kept = False
        if sheet.sizes[LINKS] > text_start and not is_card:
            sheet.sizes[LINES] = link.start
    elif at.alt:
        sheet.sizes[LINKS] = text_start
        put_value(sheet, LINKS, at.alt)
    at.alt = link.outer_alt or at.alt
    if not is_kept:
        sheet.sizes[LINKS] = before
        return
    if leaves_page and (sheet.sizes[LINES] > at.line_start or not is_card):
        at.linked += count_worded(sheet.strings[LINKS], text_start, sheet.sizes[LINKS])
    if link.attributes[OTHER]:
        _put_attributes(sheet, link.node)
    _close(sheet, link.line, link.attributes[REL])


@spliced
def _put_attributes(sheet: Sheet, node: int) -> None:
    attribute = first_attribute(node)
    while attribute:
        name = name_of(attribute)
        put_words(sheet, LINK_ATTRIBUTES, name, 0, len(name))
        end_words(sheet, LINK_ATTRIBUTES, _EQUALS)
        put_value(sheet, LINK_ATTRIBUTES, attribute)
        attribute = next_attribute(attribute)
        end_words(sheet, LINK_ATTRIBUTES, NEWLINE if attribute else END)
    put_number(sheet, LINK_ATTRIBUTES, sheet.counts[LINKS] // 2)


@spliced
def note_textless_link(sheet: Sheet, element: Record) -> None:
    """An `<area>` or a frame."""
    found, is_area = element.attributes, element.kind == tags.AREA
    href = found[HREF if is_area else SRC]
    if len(value_of(href)):
        _put_href(sheet, href)
        put_value(sheet, LINKS, found[ALT if is_area else TITLE])
        _close(sheet, element.line, found[REL] if is_area else 0)


@inlined
def _put_href(sheet: Sheet, attribute: int) -> tuple[bool, bool]:
    """Of a fragment, only its mark. Gives whether anything stands before that, and whether there is one."""
    href, path = value_of(attribute), 0
    while path < len(href) and href[path] != _HASH:
        path += 1
    put_string(sheet, LINKS, href, 0, path + (path < len(href)))
    return path > 0, path < len(href)


@inlined
def _close(sheet: Sheet, line: int, rel: int) -> None:
    end_words(sheet, LINKS, END)
    put_number(sheet, LINKS, line)
    put_number(sheet, LINKS, wide(holds(value_of(rel), _NOFOLLOW)))


@spliced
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


@spliced
def _put_at_most(sheet: Sheet, text: Array, start: int, end: int) -> None:
    if end > start + _TEXT_BYTES:
        end = start + _TEXT_BYTES
        while end > start and text[end] & 0xC0 == 0x80:  # within a character
            end -= 1
    put_words(sheet, LINKS, text, start, end)
