"""Links, their text, and the permalinks that are left out."""

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import called, inlined, wide
from scrapy_project.extraction.html.kernels import tags
from scrapy_project.extraction.html.kernels.attributes import ALT, HREF, OTHER, REL, SRC, TITLE
from scrapy_project.extraction.html.kernels.buffers import (
    LINES,
    LINK_ATTRIBUTES,
    LINK_LINES,
    LINK_SPANS,
    LINKS,
    ParseBuffers,
    Record,
    end_words,
    put_number,
    put_numbers,
    put_space,
    put_string,
    put_value,
    put_words,
    start_of,
)
from scrapy_project.extraction.html.kernels.characters import (
    END,
    NEWLINE,
    SPACE,
    ascii_of,
    contains,
    count_trimmed,
)
from scrapy_project.extraction.html.kernels.lexbor import first_attribute, name_of, next_attribute, value_of

_TEXT_BYTES, _CARD_LINES = 2000, 6  # a longer link has lost its end tag, and is cut
_HASH, _EQUALS = b"#="
_NOFOLLOW = ascii_of("nofollow")


@inlined
def start_link(buffers: ParseBuffers, link: Record) -> None:
    if buffers.state.link_end == buffers.sizes[LINES]:  # style sheets set neighbouring links apart
        put_space(buffers, LINES)
    link.outer_alt, buffers.state.alt = buffers.state.alt, 0


@inlined
def end_link(buffers: ParseBuffers, link: Record) -> None:
    """Append the link, then roll that back if it is a permalink or leads to this very page."""
    state, before = buffers.state, buffers.sizes[LINKS]
    leaves_page, has_fragment = _put_href(buffers, link.attributes[HREF])
    text_start = buffers.sizes[LINKS]
    is_card = link.line < buffers.counts[LINES]  # a link around blocks
    _put_text(buffers, link, is_card)
    is_kept = leaves_page or state.has_base != 0
    if count_trimmed(buffers.strings[LINKS], text_start, buffers.sizes[LINKS]):
        state.link_end = buffers.sizes[LINES]
        _put_spans(buffers, link, buffers.counts[LINKS] // 2 if is_kept else -1)
    elif not leaves_page or (link.in_heading and has_fragment):  # a permalink, whose sign is no text
        is_kept = False
        if buffers.sizes[LINKS] > text_start and not is_card:
            buffers.sizes[LINES] = link.start
    elif state.alt:
        buffers.sizes[LINKS] = text_start
        put_value(buffers, LINKS, state.alt)
    state.alt = link.outer_alt or state.alt
    if not is_kept:
        buffers.sizes[LINKS] = before
        return
    if leaves_page and (buffers.sizes[LINES] > state.line_start or not is_card):
        state.linked += count_trimmed(buffers.strings[LINKS], text_start, buffers.sizes[LINKS])
    if link.attributes[OTHER]:
        _put_attributes(buffers, link.node)
    _close(buffers, link.line, link.attributes[REL])


@called
def _put_spans(buffers: ParseBuffers, link: Record, number: int) -> None:
    """Where the link's words stand in each of its first lines, as byte offsets in the text."""
    text, href = buffers.strings[LINES], value_of(link.attributes[HREF])
    fragment = min(_path_size(href) + 1, len(href))
    for line in range(link.line, min(buffers.counts[LINES] + 1, link.line + _CARD_LINES)):
        start = max(link.start, start_of(buffers, line))
        end = start_of(buffers, line + 1) - 1 if line < buffers.counts[LINES] else buffers.sizes[LINES]
        start += start < end and text[start] == SPACE
        end -= start < end and text[end - 1] == SPACE
        if start < end:
            put_string(buffers, LINK_SPANS, href, fragment, len(href))
            put_numbers(buffers, LINK_SPANS, (line, start, end, number))


@called
def _put_attributes(buffers: ParseBuffers, node: int) -> None:
    """A line of `name=value` for each."""
    attribute = first_attribute(node)
    while attribute:
        name = name_of(attribute)
        put_words(buffers, LINK_ATTRIBUTES, name, 0, len(name))
        end_words(buffers, LINK_ATTRIBUTES, _EQUALS)
        put_value(buffers, LINK_ATTRIBUTES, attribute)
        attribute = next_attribute(attribute)
        end_words(buffers, LINK_ATTRIBUTES, NEWLINE if attribute else END)
    put_number(buffers, LINK_ATTRIBUTES, buffers.counts[LINKS] // 2)


@inlined
def note_textless_link(buffers: ParseBuffers, element: Record) -> None:
    """An `<area>` or a frame."""
    found, is_area = element.attributes, element.kind == tags.AREA
    href = found[HREF if is_area else SRC]
    if len(value_of(href)):
        _put_href(buffers, href)
        put_value(buffers, LINKS, found[ALT if is_area else TITLE])
        _close(buffers, element.line, found[REL] if is_area else 0)


@inlined
def _put_href(buffers: ParseBuffers, attribute: int) -> tuple[bool, bool]:
    """Append the href up to and with its `#`. Returns whether it has a path, and whether it has a fragment."""
    href = value_of(attribute)
    path = _path_size(href)
    put_string(buffers, LINKS, href, 0, path + (path < len(href)))
    return path > 0, path < len(href)


@inlined
def _path_size(href: Array) -> int:
    size = 0
    while size < len(href) and href[np.uintp(size)] != _HASH:
        size += 1
    return size


@inlined
def _close(buffers: ParseBuffers, line: int, rel: int) -> None:
    end_words(buffers, LINKS, END)
    put_number(buffers, LINKS, line)
    put_number(buffers, LINKS, wide(contains(value_of(rel), _NOFOLLOW)))


@inlined
def _put_text(buffers: ParseBuffers, link: Record, is_card: bool) -> None:
    text, start = buffers.strings[LINES], link.start
    if is_card:
        first = line = link.line + (start > start_of(buffers, link.line))
        while line < buffers.counts[LINES] and line < first + _CARD_LINES:
            put_number(buffers, LINK_LINES, line)
            line += 1
        _put_at_most(buffers, text, start_of(buffers, first), start_of(buffers, line))
        start = buffers.state.line_start
    _put_at_most(buffers, text, start, buffers.sizes[LINES])


@inlined
def _put_at_most(buffers: ParseBuffers, text: Array, start: int, end: int) -> None:
    if end > start + _TEXT_BYTES:
        end = start + _TEXT_BYTES
        while end > start and text[end] & 0xC0 == 0x80:  # within a character
            end -= 1
    put_words(buffers, LINKS, text, start, end)
