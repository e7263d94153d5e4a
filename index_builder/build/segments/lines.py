"""Describes each line and each link of a segment, for the steps that compare a site's pages."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.segments.encoding import EncodedStrings
from index_builder.build.segments.link_encoder import EncodedLinks
from index_builder.format.codecs.hashing import first_bytes, hash_of, mix
from index_builder.format.codecs.strings import Strings
from index_builder.format.lines import FIRST_TEXT_LINE, MAIN_HEADING, TITLE_END, TITLE_MIDDLE, TITLE_START
from index_builder.jit.instructions import load_word
from index_builder.jit.kernels import inlined, kernel, wide
from index_builder.rules.quotations import FILLING_SHARE

OPENING_BYTES = 24  # a line is taken for an excerpt if it opens with so many of another page's line

# What a line is: one link and little else; cut short with an ellipsis.
IS_LINK, IS_CUT = 1, 2
# Where a link stands: in running text; after an excerpt that is cut short; before one, in the same line; alone.
IN_TEXT, AFTER_EXCERPT, BEFORE_EXCERPT, ALONE = range(4)
# The hashes that a page is known by: its main heading, its title's first and last parts, and that heading after
# a colon.
HEADING_NAME, TITLE_NAME, LAST_NAME, SUBJECT = range(4)
NAME_COUNT = 4

_COLON, _SPACE = b": "
_ELLIPSES = tuple(int.from_bytes(it.encode(), "little") for it in ("…", "..."))
_CLOSERS = tuple(b" ])")
_LOWEST_LETTER, _DASH_START = ord("0"), 0xE2


class Lines(NamedTuple):
    """The lines of a segment's records."""

    hashes: Array
    openings: Array  # a hash of the OPENING_BYTES from its start on, read across line breaks
    sizes: Array  # in bytes, up to 65,535
    flags: Array
    kinds: Array
    levels: Array  # the kinds, but for a heading in boilerplate, which is a heading here
    offsets: Array  # of each record's


class LinkPlaces(NamedTuple):
    """Where a segment's links stand, in the order of its lines. A link may have several places."""

    links: Array
    offsets: Array  # of each record's places
    lines: Array  # in the segment
    roles: Array
    hashes: Array  # of their texts


def describe(
    texts: Strings, breaks: Array, kinds: Array, levels: Array, offsets: Array, links: EncodedLinks
) -> tuple[Lines, LinkPlaces, Array]:
    """`breaks` has the place in `texts` of the break that opens each line. Also returns each record's names."""
    count = len(kinds)
    hashes, openings = np.empty((2, count), np.uint32)
    sizes, flags = np.empty(count, np.uint16), np.empty(count, np.uint8)
    lines = Lines(hashes, openings, sizes, flags, kinds, levels, offsets)
    places = _in_order(offsets, links.texts.counts, links.lines, links.repeats)
    starts, names = (
        np.append(breaks, texts.offsets[-1]) + 1,
        np.zeros((len(offsets) - 1, NAME_COUNT), np.uint32),
    )
    _describe_lines(texts.data, texts.offsets[-1], lines, starts)
    _describe_links(texts.data, starts, lines, links.texts.strings, places)
    _find_names(texts.data, starts, lines, names)
    return lines, places, names


def _in_order(offsets: Array, counts: Array, link_lines: Array, repeats: Array) -> LinkPlaces:
    links = np.append(np.arange(len(link_lines)), repeats[:, 0])
    records = np.repeat(np.arange(len(counts)), counts)[links]
    lines = offsets[records] + FIRST_TEXT_LINE + np.append(link_lines, repeats[:, 1])
    lines = np.minimum(lines, offsets[records + 1] - 1).astype(np.int32)
    order = lines.argsort(kind="stable")
    links, lines = links[order].astype(np.int32), lines[order]
    roles, hashes = np.zeros(len(links), np.uint8), np.empty(len(links), np.uint32)
    return LinkPlaces(links, lines.searchsorted(offsets), lines, roles, hashes)


@inlined
def is_name(names: Array, page: int, name: int) -> bool:
    return name != 0 and name in (
        wide(names[page, HEADING_NAME]),
        wide(names[page, TITLE_NAME]),
        wide(names[page, LAST_NAME]),
    )


@inlined
def _opening(text: Array, start: int, size: int) -> int:
    """Setting one bit and clearing two in each byte makes a line break a space, and a capital a small letter."""
    state = 0
    for at in range(start, start + OPENING_BYTES, 8):
        state = mix(
            state, first_bytes(text, min(at, size), size - at) & ~0x0A0A0A0A0A0A0A0A | 0x2020202020202020
        )
    return mix(state, 0)


@inlined
def _is_cut(text: Array, start: int, end: int) -> bool:
    while end > start and text[end - 1] in _CLOSERS:
        end -= 1
    return end - start > 3 and load_word(text, end - 3) & 0xFFFFFF in _ELLIPSES


@kernel
def _describe_lines(text: Array, size: int, lines: Lines, starts: Array) -> None:
    for line in range(len(lines.hashes)):
        start, end = starts[line], starts[line + 1] - 1
        lines.hashes[line], lines.openings[line] = hash_of(text, start, end), _opening(text, start, size)
        lines.sizes[line], lines.flags[line] = min(end - start, 0xFFFF), IS_CUT * _is_cut(text, start, end)


@kernel
def _describe_links(
    text: Array, starts: Array, lines: Lines, texts: EncodedStrings, places: LinkPlaces
) -> None:
    data, bounds = texts.dictionary
    for place in range(len(places.links)):
        line, number = places.lines[place], texts.numbers[places.links[place]]
        first, start, end = wide(bounds[number]), starts[line], starts[line + 1] - 1
        size = bounds[number + 1] - first
        places.hashes[place] = name = hash_of(data, first, first + size)
        if size >= FILLING_SHARE * (end - start) > 0 and _overlap(text, start, end, data, first, size):
            places.roles[place] = ALONE
            lines.flags[line] |= IS_LINK
        elif (
            0 < size < end - start
            and lines.flags[line] & IS_CUT
            and hash_of(text, start, start + size) == name
        ):
            places.roles[place] = BEFORE_EXCERPT
            lines.openings[line] = _opening(text, _past_punctuation(text, start + size, end), end)
        elif size and _is_cut(text, start, end - size):
            places.roles[place] = AFTER_EXCERPT
            lines.flags[line] |= IS_CUT


@inlined
def _overlap(text: Array, start: int, end: int, data: Array, first: int, size: int) -> bool:
    """Whether the longer of a line and a link's text holds the start of the other. A picture's link does not."""
    count = min(size, end - start)
    for shift in range(abs(end - start - size) + 1):
        in_line, in_link = (start + shift, first) if count == size else (start, first + shift)
        if first_bytes(text, in_line, count) == first_bytes(data, in_link, count):
            return True
    return False


@inlined
def _past_punctuation(text: Array, at: int, end: int) -> int:
    while at < end and (text[at] < _LOWEST_LETTER or text[at] == _COLON or text[at] == _DASH_START):
        at += 3 if text[at] == _DASH_START else 1
    return at


@kernel
def _find_names(text: Array, starts: Array, lines: Lines, names: Array) -> None:
    for record in range(len(names)):
        first, end = lines.offsets[record], lines.offsets[record + 1]
        title = first + (TITLE_START if lines.sizes[first + TITLE_END] else TITLE_MIDDLE)
        heading = first + FIRST_TEXT_LINE
        while heading < end and (lines.kinds[heading] != MAIN_HEADING or lines.flags[heading] & IS_LINK):
            heading += 1
        heading = heading if heading < end else title
        names[record, TITLE_NAME] = lines.hashes[title] if lines.sizes[title] else 0
        names[record, LAST_NAME] = lines.hashes[first + TITLE_END] if lines.sizes[first + TITLE_END] else 0
        names[record, HEADING_NAME] = lines.hashes[heading] if lines.sizes[heading] else 0
        at, end = starts[heading], starts[heading + 1] - 1
        while at < end and text[at] != _COLON:
            at += 1
        if at + 2 < end:
            names[record, SUBJECT] = hash_of(text, at + 1 + (text[at + 1] == _SPACE), end)
