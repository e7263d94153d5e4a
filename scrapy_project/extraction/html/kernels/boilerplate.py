"""Menus, footers and the like, found from one page's markup. The index build adds what repeats across a site.

The steps go from sure signs to weak ones. Each judges only the lines that the steps before it have kept.
"""

from functools import partial

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import called, inlined, kernel, wide
from scrapy_project.extraction.html.kernels.buffers import HEADINGS, LINES, LINK_LINES, ParseBuffers, fields
from scrapy_project.extraction.html.kernels.characters import count_characters

# What a container is for.
(
    UNKNOWN,
    MAIN,  # the page says that this is its content
    ARTICLE,
    HEADER,  # the site's banner, unless it heads the content
    BOILERPLATE,  # the page says that this is not its content
    CAPTION,  # content, unless it credits a photographer or an agency
    NOSCRIPT,  # this and those after it are suspect
    NOTICE,  # by its name a cookie banner, a comment form or the like
    FORM,
    SUSPECT,  # its name suggests that it is boilerplate
    ASIDE,  # a side column of the site, or a box within the text
) = range(11)

_numbers = partial(fields, kind=np.int32)
CONTAINER = np.dtype(_numbers("purpose first end"))
LINE = np.dtype(
    [
        *fields("is_kept was_kept is_links is_caption is_notice level", np.uint8),
        *_numbers("size"),
        *_numbers("plain linked prose"),  # prefix sums: the kept characters before this line
        *_numbers("titles"),  # and the kept headings of level 1
        *_numbers("content_end"),  # the furthest end of a <main> or an <article> that starts here or before
        *_numbers("in_main_until"),  # the furthest end of a <main> that starts here
        *_numbers("main_end"),  # the nearest end of a <main> that starts here or after
        *_numbers("suspect_end"),  # the end of the suspect part under this heading
        *_numbers("dropped_end"),  # the end of a part that starts here, and was dropped in this step
    ],
    align=True,
)

_PARAGRAPH = 80  # characters
_MENU_ITEM = 25
_INTRODUCTION = 1000  # a `<main>` with less text than this is there for its links
_NOTICE, _FORM = 2000, 400  # a notice or a form with more text than this may be the content
_CONTENT_SHARE = 0.4  # a part with this share of the text is content, whatever else it looks like
_COPYRIGHT = tuple("©".encode())


@kernel
def drop_boilerplate(buffers: ParseBuffers, containers: Array, lines: Array) -> None:
    """Set each line's `is_kept`. Inner containers come first, and `lines` ends with a sentinel."""
    _measure(buffers, lines)
    _update_prefix_sums(lines)
    _drop_declared(containers, lines, _find_content(containers, lines))
    _update_prefix_sums(lines)
    _drop_notices(containers, lines)
    _update_prefix_sums(lines)
    _drop_suspects(containers, lines)
    _update_prefix_sums(lines)
    whole, has_main = lines[-1], lines[0].main_end > 0
    if 0 < whole.linked < 2 * whole.plain and not (has_main and whole.plain < _INTRODUCTION):
        _drop_link_lists(containers, lines)  # unless they are what the page is for
        _update_prefix_sums(lines)
    _drop_preamble(lines)
    _update_prefix_sums(lines)


@inlined
def _measure(buffers: ParseBuffers, lines: Array) -> None:
    text, start = buffers.strings[LINES], 0
    for number in range(buffers.counts[LINES]):
        line, end = lines[number], buffers.numbers[LINES, number] - 1
        line.is_kept, line.size = 1, count_characters(text, start, end)
        if line.size < 2 * _PARAGRAPH and line.size < end - start:
            for at in range(start, end - 1):
                line.is_notice |= text[at] == _COPYRIGHT[0] and text[at + 1] == _COPYRIGHT[1]
        start = end + 1
    for at in range(buffers.counts[LINK_LINES]):
        lines[buffers.numbers[LINK_LINES, at]].is_links = 1
    for at in range(buffers.counts[HEADINGS] // 2):
        lines[buffers.numbers[HEADINGS, 2 * at + 1]].level = buffers.numbers[HEADINGS, 2 * at]


@called
def _update_prefix_sums(lines: Array) -> None:
    plain = linked = prose = titles = 0
    for number in range(len(lines)):
        line = lines[number]
        line.plain, line.linked, line.prose, line.was_kept = plain, linked, prose, line.is_kept
        line.titles, line.dropped_end = titles, 0
        titles += line.is_kept and line.level == 1
        if line.is_kept and line.is_links:
            linked += line.size
        elif line.is_kept:
            plain += line.size
            prose += line.size if line.size >= _PARAGRAPH else 0


@called
def _drop(lines: Array, first: int, end: int) -> None:
    """Jumps over inner parts that are already dropped, so that deep nesting takes linear time."""
    number = first
    while number < end:
        lines[number].is_kept = 0
        number = wide(lines[number].dropped_end) or number + 1
    lines[first].dropped_end = end


@inlined
def _find_content(containers: Array, lines: Array) -> int:
    """Note where `<main>` and `<article>` stand, and clear the asides without links. Gives the text in `<main>`."""
    in_main = 0
    for number in range(len(containers)):
        part = containers[number]
        start, end = lines[part.first], lines[part.end]
        if part.purpose == MAIN or part.purpose == ARTICLE:
            start.content_end = part.end
        if part.purpose == MAIN:
            start.main_end, start.in_main_until = start.main_end or part.end, part.end
            in_main += end.plain - start.plain
        if part.purpose == ASIDE and start.linked == end.linked:
            part.purpose = UNKNOWN
    for number in range(1, len(lines)):
        line, above, mirrored, below = lines[number], lines[number - 1], lines[-1 - number], lines[-number]
        if above.content_end > line.content_end:
            line.content_end = above.content_end
        if below.main_end and not 0 < mirrored.main_end < below.main_end:
            mirrored.main_end = below.main_end
    return in_main


@inlined
def _drop_declared(containers: Array, lines: Array, in_main: int) -> None:
    """What is outside `<main>`, the site's `<header>`, and `<nav>`, `<footer>` and their like."""
    main_end = 0
    for number in range(len(lines) if in_main * 5 > lines[-1].plain else 0):
        if lines[number].in_main_until > main_end:
            main_end = lines[number].in_main_until
        lines[number].is_kept = number < main_end
    for number in range(len(containers)):
        part = containers[number]
        if part.purpose == HEADER and lines[part.first].content_end < part.end:
            _drop(lines, wide(part.first), wide(part.end))
    for number in range(len(lines)):
        lines[number].is_kept |= lines[number].level == 1
        lines[number].dropped_end = 0
    for number in range(len(containers)):
        part = containers[number]
        if part.purpose == BOILERPLATE and not 0 < lines[part.first].main_end <= part.end:
            _drop(lines, wide(part.first), wide(part.end))


@inlined
def _drop_notices(containers: Array, lines: Array) -> None:
    """Notices and short forms, even if they outweigh the page, unless one holds its title or comes right after."""
    for number in range(len(containers)):
        part = containers[number]
        if part.purpose == NOTICE or part.purpose == FORM:
            start, end = lines[part.first], lines[part.end]
            size, limit = end.plain - start.plain, _NOTICE if part.purpose == NOTICE else _FORM
            has_title = end.titles > lines[part.first - (part.first > 0)].titles
            if size < limit and size < lines[-1].plain and not has_title:
                _drop(lines, wide(part.first), wide(part.end))


@inlined
def _drop_suspects(containers: Array, lines: Array) -> None:
    """Parts named like boilerplate, unless one holds much of the text, as a form around a whole page does."""
    limit = _CONTENT_SHARE * lines[-1].plain
    for number in range(len(containers)):
        part = containers[number]
        start, is_named = lines[part.first], part.purpose >= NOSCRIPT
        if is_named and part.first and lines[part.first - 1].level:
            lines[part.first - 1].suspect_end = part.end
        if (is_named or start.suspect_end == part.end) and lines[part.end].plain - start.plain < limit:
            _drop(lines, wide(part.first), wide(part.end))
    kept = titles = 0
    for number in range(len(lines) - 1):
        line = lines[number]
        is_suspect = line.is_notice or (line.is_caption and not line.level)
        if line.level == 1:
            line.is_kept, titles = line.was_kept, titles + 1
        elif is_suspect and lines[number + 1].plain - line.plain < limit:
            line.is_kept = 0
        kept += line.is_kept
    if kept <= titles:  # nothing else is left, as in a gallery of captions, so undo this step
        for number in range(len(lines)):
            lines[number].is_kept = lines[number].was_kept


@inlined
def _drop_link_lists(containers: Array, lines: Array) -> None:
    """Lists of links, and teasers for other pages."""
    whole, core_first, core_end = lines[-1], 0, len(lines)
    for number in range(len(containers)):  # the core is the smallest container with most of the paragraphs
        part = containers[number]
        if part.end > part.first + 1 and lines[part.end].prose - lines[part.first].prose > 0.6 * whole.prose:
            core_first, core_end = part.first, part.end
            break
    for number in range(len(lines)):
        if lines[number].is_links and lines[number].size > _MENU_ITEM:
            lines[number].is_kept = 0
    for number in range(len(containers)):
        part = containers[number]
        start, end = lines[part.first], lines[part.end]
        links, text, prose = end.linked - start.linked, end.plain - start.plain, end.prose - start.prose
        is_beside_core = (part.end <= core_first or part.first >= core_end) and prose < 0.15 * whole.prose
        is_list = links > 0.15 * text if is_beside_core else links > text and links > _MENU_ITEM
        if is_list and part.end > part.first + 1 and text < _CONTENT_SHARE * whole.plain:
            _drop(lines, wide(part.first), wide(part.end))


@inlined
def _drop_preamble(lines: Array) -> None:
    """A few words above the page's title."""
    for number in range(len(lines)):
        if lines[number].level == 1 and lines[number].is_kept:
            above = lines[number].plain
            if 0 < above < 2 * _PARAGRAPH and above * 10 < lines[-1].plain:
                _drop(lines, 0, number)
            return
