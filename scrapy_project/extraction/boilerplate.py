"""Menus, footers and the like, found from one page's markup. The index build adds what repeats across a site.

The steps go from sure signs to weak ones. Each judges only the lines that the steps before it have kept.
"""

import re
from collections.abc import Iterable
from itertools import accumulate, compress
from operator import mul

from scrapy_project.extraction.layout import Layout, Span

_PARAGRAPH = 80  # characters
_MENU_ITEM = 25
_INTRODUCTION = 1000  # a `<main>` with less text than this is there for its links
_MUCH = 0.4  # a part with this share of the text is content, whatever else it looks like
_STRUCK = re.compile(b"\0+")


class _Content:
    """The lines that still count as the page's own."""

    def __init__(self, layout: Layout) -> None:
        self.kept = bytearray(b"\1" * len(layout.lines))
        self.plain = list(map(len, layout.lines))  # each line's length, or 0 for a line of links
        self.linked = [0] * len(self.kept)  # the other way round
        for line in layout.link_lines:
            self.linked[line], self.plain[line] = len(layout.lines[line]), 0
        self.titles = [(heading.line, heading.line + 1) for heading in layout.headings if heading.level == 1]

    def keep(self, spans: Iterable[Span]) -> None:
        for first, end in spans:
            self.kept[first:end] = b"\1" * (end - first)

    def strike(self, spans: Iterable[Span]) -> None:
        for first, end in spans:
            self.kept[first:end] = bytes(end - first)

    def running_sums(self, sizes: list[int]) -> list[int]:
        """For each line, the sum of `sizes` over the kept lines before it; and last, over them all."""
        return list(accumulate(map(mul, sizes, self.kept), initial=0))


def find_boilerplate(layout: Layout) -> list[Span]:
    content = _Content(layout)
    _strike_declared(content, layout)
    _strike_suspects(content, layout)
    _strike_link_lists(content, layout)
    _strike_preamble(content)
    return [stretch.span() for stretch in _STRUCK.finditer(content.kept)]


def _strike_declared(content: _Content, layout: Layout) -> None:
    """What is outside `<main>`, the site's `<header>`, and `<nav>`, `<footer>` and their like."""
    mains = layout.regions["main"][:10]
    if mains and sum([sum(content.plain[first:end]) for first, end in mains]) * 5 > sum(content.plain):
        content.strike([(0, len(content.kept))])
        content.keep(mains)
    headed = mains + layout.regions["article"][:100]
    content.strike([span for span in layout.regions["header"] if not any(_holds(it, span) for it in headed)])
    content.keep(content.titles)
    content.strike(
        [span for span in layout.regions["furniture"] if not any(_holds(span, it) for it in mains)]
    )


def _strike_suspects(content: _Content, layout: Layout) -> None:
    """Parts with telling names, unless one holds much of the text: many a site wraps its pages in a form."""
    kept, before = content.kept, content.kept.copy()
    if not (suspects := [(a, b) for a, b in _suspects(content, layout) if kept.count(1, a, b)]):
        return
    much = _MUCH * sum(compress(content.plain, kept))
    content.strike([(a, b) for a, b in suspects if sum(compress(content.plain[a:b], kept[a:b])) < much])
    content.keep([title for title in content.titles if before[title[0]]])
    if kept.count(1) <= len(content.titles):  # they were all there is, like a gallery's captions
        content.kept = before


def _suspects(content: _Content, layout: Layout) -> list[Span]:
    lines, headings = layout.lines, {heading.line for heading in layout.headings}
    named = layout.regions["suspect"] + layout.regions["noscript"]
    named += [(a, b) for a, b in layout.regions["aside"] if any(content.linked[a:b])]
    with_headings = {(a - 1, b) for a, b in named if a - 1 in headings}.intersection(layout.groups)
    captions = {n for image, n in layout.textless["img"] if lines[n : n + 1] == [image.get("alt")]} - headings
    notices = [n for n, line in enumerate(lines) if "©" in line and len(line) < 2 * _PARAGRAPH]
    return [*named, *with_headings, *((n, n + 1) for n in (*captions, *notices))]


def _strike_link_lists(content: _Content, layout: Layout) -> None:
    """Lists of links and teasers for other pages, unless they are what the page is for."""
    all_links, all_text = (sum(compress(sizes, content.kept)) for sizes in (content.linked, content.plain))
    if not 0 < all_links < 2 * all_text or (layout.regions["main"] and all_text < _INTRODUCTION):
        return
    plain, linked = content.running_sums(content.plain), content.running_sums(content.linked)
    prose = content.running_sums([size if size >= _PARAGRAPH else 0 for size in content.plain])
    # The core of the page is the smallest container with most of its paragraphs.
    most, few = 0.6 * prose[-1], 0.15 * prose[-1]
    start, stop = next(((a, b) for a, b in layout.groups if prose[b] - prose[a] > most), (0, len(prose)))
    for line in layout.link_lines:
        if content.linked[line] > _MENU_ITEM:
            content.kept[line] = 0
    for a, b in layout.groups:
        if (links := linked[b] - linked[a]) and (text := plain[b] - plain[a]) < _MUCH * all_text:
            is_beside_core = (b <= start or a >= stop) and prose[b] - prose[a] < few
            if links > (0.15 * text if is_beside_core else max(text, _MENU_ITEM)):
                content.strike([(a, b)])


def _strike_preamble(content: _Content) -> None:
    """A few words above the page's title."""
    if title := next((first for first, _ in content.titles if content.kept[first]), None):
        above = sum(compress(content.plain[:title], content.kept))
        if 0 < above < 2 * _PARAGRAPH and above * 10 < sum(compress(content.plain, content.kept)):
            content.strike([(0, title)])


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
