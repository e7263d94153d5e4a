"""Finds what a page quotes of blocked pages, from that page alone: a blocked page may never have been fetched.

A *teaser* is a link to a page, with the excerpt that it heads or ends.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import chain

from msgspec.structs import replace

from index_builder.records import Link, Page
from index_builder.typed_urls import INDEX_PAGES

FILLING_SHARE = 0.8  # a link fills its line if its text is this share of it
EXCERPT_LINES = 4  # the most that follow a link that is no heading
_SHORTEST_EXCERPT = 30  # characters, unless it is cut short
_MOST_REPEATS = 3  # of a teaser's link on one page
_READ_MORE = re.compile(
    r"(?i)\W*(?:read (?:more|on|the .*)|more|continue reading.*|full story|weiterlesen|mehr|lire la suite|leer más"
    r"|leia mais|leggi tutto|lees meer|läs mer|czytaj więcej|читать далее|подробнее|続きを読む|阅读全文)\W*"
)
_CUT = re.compile(r"(?:…|\.\.\.)[\s\])»]*$")


def without_quotations(page: Page, is_blocked: Callable[[str], object]) -> Page:
    """The very same object if it quotes no blocked page. Lines are emptied, so that the others keep their numbers."""
    if not (blocked := [place for link in page.links if is_blocked(link.url) for place in _places(link)]):
        return page
    layout, removed, pictured = _Layout(page), set[int](), set[int]()
    for link in blocked:
        if lines := layout.teaser(link):
            removed.update(lines)
            # A picture has the number of the line that follows it.
            is_picture_first = any(image.line == lines[0] for image in page.images)
            pictured.update(lines if is_picture_first or len(lines) == 1 else [*lines, lines[-1] + 1])
    inside_links = {(link.line, link.text) for link in blocked if _is_on_site(link, page)}
    images = [it for it in page.images if it.line not in pictured and (it.line, it.alt) not in inside_links]
    if not removed and len(images) == len(page.images):
        return page
    gone = {(it.line, it.alt) for it in page.images} - {(it.line, it.alt) for it in images}
    return replace(
        page,
        text="\n".join("" if number in removed else line for number, line in enumerate(layout.lines)),
        headings=[heading for heading in page.headings if heading.line not in removed],
        anchors=[anchor for anchor in page.anchors if anchor.line not in removed],
        links=[
            replace(link, text="", spans=[])
            if link.line in removed or (link.line, link.text) in gone
            else link
            for link in page.links
        ],
        images=images,
        masked=True,
    )


def _places(link: Link) -> list[Link]:
    """The link, once for each line in which it starts."""
    lines = {span.line for span in link.spans}
    starts = {line for line in lines if line - 1 not in lines} - {link.line}
    return [link, *(replace(link, line=line) for line in sorted(starts))]


def _is_on_site(link: Link, page: Page) -> bool:
    return link.url.split("/", 3)[2:3] == page.url.split("/", 3)[2:3]


def _leads_up(link: Link, page: Page) -> bool:
    """Whether it leads to a folder that holds the page, as the site's name in a banner does."""
    folder = link.url.rpartition("/")[0] + "/" if link.url.endswith(INDEX_PAGES) else link.url
    return page.url.startswith(folder.rstrip("/") + "/")


class _Layout:
    def __init__(self, page: Page) -> None:
        self._page, self.lines = page, page.text.split("\n")
        self._levels = {heading.line: heading.level for heading in page.headings}
        count = len(self.lines)
        self._boilerplate = {at for first, end in page.boilerplate for at in range(first, min(end, count))}
        self._links: defaultdict[int, list[Link]] = defaultdict(list)
        for link in chain.from_iterable(map(_places, page.links)):
            self._links[link.line].append(link)
        self._inner_links = {span.line for span in page.self_links if not span.start}

    def teaser(self, link: Link) -> list[int]:
        """The lines, in order, that stand for the page that a link leads to."""
        if link.line >= len(self.lines) or not link.text:
            return []
        at, line, is_on_site = link.line, self.lines[link.line], _is_on_site(link, self._page)
        if not self._fills(link):
            is_after_cut = line.endswith(link.text) and _CUT.search(line.removesuffix(link.text))
            if is_after_cut:
                return self._with_heading(at)
            return [at] if line.startswith(link.text) and _CUT.search(line) else []
        end = at + 1
        while end < len(self.lines) and self.lines[end] and self.lines[end] in link.text[len(line) :]:
            end += 1  # the link is around several lines
        if _leads_up(link, self._page) or (at in self._levels and self._page.title.startswith(line)):
            return []
        if at in self._levels and is_on_site:
            return self._section(link)
        if at and at not in self._levels and self._ends_excerpt(link):
            return [*self._with_heading(at - 1), at]
        if is_on_site and _READ_MORE.fullmatch(line):
            return [*self._with_heading(at - 1), at] if at and not self._is_link(at - 1) else [at]
        excerpt_end = self._excerpt_end(link, end)
        return [*range(at, excerpt_end)] if is_on_site or excerpt_end > end else []

    def _fills(self, link: Link) -> bool:
        line = self.lines[link.line] if link.line < len(self.lines) else ""
        is_there = link.text in line or line in link.text  # the text of a picture's link is not
        return bool(line) and is_there and len(link.text) >= FILLING_SHARE * len(line)

    def _is_link(self, at: int) -> bool:
        return at in self._inner_links or any(map(self._fills, self._links.get(at, ())))

    def _with_heading(self, at: int) -> list[int]:
        above = range(at - 1, max(at - 1 - EXCERPT_LINES, -1), -1)
        head = next((line for line in above if line in self._levels or _CUT.search(self.lines[line])), at)
        return [*range(head if self._levels.get(head, 0) > 1 and not self._is_link(head) else at, at + 1)]

    def _ends_excerpt(self, link: Link) -> bool:
        """Whether it is a "Read more" under an excerpt, and not the start of the next teaser."""
        if not _CUT.search(self.lines[link.line - 1]):
            return False
        above = range(link.line - 2, max(link.line - 2 - EXCERPT_LINES, -1), -1)
        head = next((at for at in above if at in self._levels or self._is_link(at)), None)
        return head is None or all(it.url == link.url for it in self._links.get(head, ()))

    def _section(self, link: Link) -> list[int]:
        """What stands under a heading. After the last teaser, the listing's own lines must be told from it."""
        first, level = link.line, self._levels[link.line]
        peers = [at for at, other in self._levels.items() if at > first and other <= level]
        if following := [at for at in peers if self._levels[at] == level and self._is_link(at)]:
            end = min(following)
            between = [at for at in peers if at < end]
            if not self._boilerplate.intersection([end, *between]) or first in self._boilerplate:
                return [*range(first, end)]
        lines = [first]
        for at in range(first + 1, min([len(self.lines), *peers])):
            if (at in self._boilerplate) <= (first in self._boilerplate):
                lines.append(at)
                if self._closes(link, at):
                    break
            elif len(lines) > 1 or at > first + EXCERPT_LINES:
                break
        return [*range(first, lines[-1] + 1)]

    def _closes(self, link: Link, at: int) -> bool:
        line = self.lines[at]
        return bool(_CUT.search(line)) or any(
            it.url == link.url and it.text and line.endswith(it.text) and _CUT.search(line[: -len(it.text)])
            for it in self._links.get(at, ())
        )

    def _excerpt_end(self, link: Link, first: int) -> int:
        """An excerpt is cut short, or stands in a list in which links and other lines take turns."""
        end, most = first, min(first + EXCERPT_LINES, len(self.lines))
        while end < most and end not in self._levels and not self._is_link(end):
            if self._closes(link, end):
                return end + 1
            end += 1
        at = link.line
        is_prose = any(len(line) >= _SHORTEST_EXCERPT for line in self.lines[first:end])
        is_term = len(link.spans) > _MOST_REPEATS  # as a type is in a table of functions
        if self._is_link(at - 1) or is_term or not (is_prose and _is_on_site(link, self._page)):
            return first
        if self._is_link(end) and not self._is_link(end + 1) and end + 1 < len(self.lines):
            return end
        gap = next((gap for gap in range(1, EXCERPT_LINES) if self._is_link(at - gap - 1)), 0)
        return first if self._is_link(at - gap - 2) else min(first + gap, end)
