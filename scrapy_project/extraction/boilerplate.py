"""Menus, footers and the like, found from one page's markup. The index build adds what repeats across a site.

Three steps go from sure signs to weak ones. Each judges only the text that the steps before it have left.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from operator import mul

from scrapy_project.extraction.layout import Layout
from scrapy_project.extraction.regions import Purpose, purpose_of

Span = tuple[int, int]  # a first line, and the one after the last
Regions = dict[Purpose, list[Span]]

_PARAGRAPH = 80  # characters
_MENU_ITEM = 25
_MUCH = 0.4  # a part with this share of the text is content, whatever else it looks like
_STRUCK = re.compile(b"\0+")


class _Content:
    """The lines that still count as the page's own, and how many characters of each kind they have."""

    def __init__(self, layout: Layout) -> None:
        self.kept = bytearray(b"\1" * len(layout.lines))
        self.plain = list(map(len, layout.lines))
        self.linked = [0] * (len(self.kept) + 1)  # in lines that are little else than links to other pages
        in_links: dict[int, int] = defaultdict(int)
        for attributes, text, line in layout.links:
            if (href := attributes["href"]) and href[0] != "#":
                in_links[line] += len(text.strip())
        in_links.pop(len(self.kept), None)
        for line, size in in_links.items():
            if size * 4 > self.plain[line] * 3:
                self.linked[line], self.plain[line] = self.plain[line], 0

    def set(self, spans: Iterable[Span], kept: bool) -> None:
        for first, end in spans:
            self.kept[first:end] = (b"\1" if kept else b"\0") * (end - first)

    def before(self, sizes: list[int]) -> list[int]:
        """For each line, the sum of `sizes` over the kept lines before it; and last, over them all."""
        return list(accumulate(map(mul, sizes, self.kept), initial=0))


def find_boilerplate(layout: Layout) -> list[Span]:
    regions: Regions = defaultdict(list)
    spans = []
    for node, attributes, span in layout.containers:
        spans.append(span)
        get = attributes.get
        regions[purpose_of(node.tag, get("role"), get("class"), get("id"))].append(span)
    regions["suspect"] += [
        (n, n + 1) for n, line in enumerate(layout.lines) if "©" in line and len(line) < 200
    ]
    content = _Content(layout)
    titles = [(heading.line, heading.line + 1) for heading in layout.headings if heading.level == 1]
    _strike_declared(content, regions, titles)
    _strike_suspects(content, regions, titles)
    _strike_link_lists(content, spans)
    return [stretch.span() for stretch in _STRUCK.finditer(content.kept)]


def _strike_declared(content: _Content, regions: Regions, titles: list[Span]) -> None:
    """What is outside `<main>`, the site's `<header>`, and `<nav>`, `<footer>` and their like."""
    mains = regions["main"][:10]
    if sum(sum(content.plain[first:end]) for first, end in mains) * 5 > sum(content.plain):
        content.set([(0, len(content.kept))], kept=False)
        content.set(mains, kept=True)
    headed = mains + regions["article"][:100]
    content.set(
        (span for span in regions["header"] if not any(_holds(it, span) for it in headed)), kept=False
    )
    content.set(titles, kept=True)
    content.set(
        (span for span in regions["furniture"] if not any(_holds(span, it) for it in mains)), kept=False
    )


def _strike_suspects(content: _Content, regions: Regions, titles: list[Span]) -> None:
    """Parts with telling names, unless one holds much of the text: many a site wraps its pages in a form."""
    if not regions["suspect"] and not regions["aside"]:
        return
    plain = content.before(content.plain)
    suspects = regions["suspect"] + [(a, b) for a, b in regions["aside"] if any(content.linked[a:b])]
    titles = [title for title in titles if content.kept[title[0]]]
    before = content.kept.copy()
    content.set(((a, b) for a, b in suspects if plain[b] - plain[a] < _MUCH * plain[-1]), kept=False)
    content.set(titles, kept=True)
    if content.kept.count(1) <= len(titles):  # they were all there is, like a gallery's captions
        content.kept = before


def _strike_link_lists(content: _Content, spans: list[Span]) -> None:
    """Lists of links and teasers for other pages, unless the page is mostly that."""
    plain, linked = content.before(content.plain), content.before(content.linked)
    if not 0 < linked[-1] < 2 * plain[-1]:
        return
    prose = content.before([size if size >= _PARAGRAPH else 0 for size in content.plain])
    # Inner containers come first, so this is the smallest one with most of the paragraphs.
    start, stop = next(((a, b) for a, b in spans if prose[b] - prose[a] > 0.6 * prose[-1]), (0, len(prose)))
    struck = [(line, line + 1) for line, size in enumerate(content.linked) if size > _MENU_ITEM]
    for a, b in spans:
        if (links := linked[b] - linked[a]) and (text := plain[b] - plain[a]) < _MUCH * plain[-1]:
            is_aside = (b <= start or a >= stop) and prose[b] - prose[a] < 0.15 * prose[-1]
            if links > (0.15 * text if is_aside else max(text, _MENU_ITEM)):
                struck.append((a, b))
    content.set(struck, kept=False)


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
