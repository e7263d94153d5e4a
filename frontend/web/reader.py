"""Lays a stored page out for the reading pane: its lines, with their headings, links, pictures and marks."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, groupby
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote

from markupsafe import Markup

from frontend.search.results import Span
from frontend.web.markup import is_web_url, mark
from index_builder.records import Image, Link, Page

# A long page is shown in parts, so that neither the server nor the browser stalls.
PART_CHARACTERS = 40_000  # of text
PART_MARKUP = 250_000  # characters in the tags of its links and pictures
LONGEST_PARAGRAPH = 5_000  # a part ends at a line's end, unless that is further off than this
LONGEST_URL = 8_192
LONGEST_LABEL = 300  # of a title, of alt text, and of a link's text that is not in its line
PARTS_SEARCHED = 8  # for a first mark
_FULL_SCANS = 8  # failed searches of a whole line for a link's text; more would take quadratic time


@dataclass(slots=True)
class Block:
    """One line. Each run is some of its HTML, and the URL that this links to, if any."""

    runs: list[tuple[Markup, str]]
    images: list[Image]
    level: int  # the page's own heading level; 0 for a paragraph
    tag: str  # headings go from h2 to h6 with none skipped, as screen readers need
    boilerplate: bool
    is_target: bool  # the section that the URL's fragment names starts here


@dataclass(slots=True)
class Layout:
    part: int
    parts: int
    groups: list[tuple[bool, list[Block]]]  # main text and boilerplate in turn; true for boilerplate
    has_target: bool
    shows_boilerplate: bool  # it holds all the text, or all the marks
    has_title: bool  # a top heading stands in for the title


class _Element(NamedTuple):
    """A link or a picture, and its span of the page's text, which is empty if it has no words there."""

    start: int
    end: int
    line: int
    item: Link | Image


class _Part(NamedTuple):
    start: int
    end: int
    elements: list[_Element]


def lay_out(
    page: Page, fragment: str, part: int, find_marks: Callable[[str], list[Span]], link_prefix: int = 0
) -> Layout:
    """One part of the page. Part 0 is the one that holds the fragment, or else the first with a mark.

    `link_prefix` is the number of characters that the template adds to each link's URL.
    """
    fragment = unquote(fragment)
    target = next((anchor.line for anchor in page.anchors if unquote(anchor.fragment) == fragment), -1)
    line_starts = list(accumulate((len(line) + 1 for line in page.text.split("\n")), initial=0))
    parts = list(_split(page.text, list(_locate(page, line_starts)), link_prefix))

    @cache
    def marks_in(number: int) -> list[Span]:
        start, end, _ = parts[number - 1]
        return [(start + first, start + last) for first, last in find_marks(page.text[start:end])]

    if not part and target >= 0:
        part = bisect_right(parts, line_starts[min(target, len(line_starts) - 1)], key=attrgetter("start"))
    elif not part:
        part = next(filter(marks_in, range(1, min(len(parts), PARTS_SEARCHED) + 1)), 1)
    part = min(part, len(parts))
    blocks = list(_blocks(page, line_starts, parts[part - 1], marks_in(part), target))
    main_html = [html for block in blocks if not block.boilerplate for html, _ in block.runs]
    return Layout(
        part,
        len(parts),
        [(folded, list(group)) for folded, group in groupby(blocks, attrgetter("boilerplate"))],
        has_target=any(block.is_target for block in blocks),
        shows_boilerplate=not any("<mark>" in html for html in main_html)
        if marks_in(part)
        else not main_html,
        has_title=any(block.level == 1 for block in blocks),
    )


def _locate(page: Page, line_starts: list[int]) -> Iterator[_Element]:
    """In order. Pictures precede their line, and a link whose words are not in its line follows it."""
    items: list[Link | Image] = [*page.images, *(link for link in page.links if link.text.strip())]
    items = [item for item in items if is_web_url(item.url) and len(item.url) <= LONGEST_URL]
    items.sort(key=attrgetter("line"))
    last_line = len(line_starts) - 2
    for line, on_line in groupby(items, lambda item: min(item.line, last_line)):
        start, end = line_starts[line], line_starts[line + 1] - 1
        trailing: list[_Element] = []
        for item in on_line:
            if isinstance(item, Image):
                if item.line > line:  # it follows the page's last line
                    trailing.append(_Element(end, end, line, item))
                else:
                    yield _Element(start, start, line, item)
                continue
            reach = end if len(trailing) < _FULL_SCANS else min(end, start + len(item.text) + LONGEST_LABEL)
            if (at := page.text.find(item.text, start, reach)) < 0:
                trailing.append(_Element(end, end, line, item))
            else:
                start = at + len(item.text)
                yield _Element(at, start, line, item)
        yield from trailing


def _split(text: str, elements: list[_Element], link_prefix: int) -> Iterator[_Part]:
    """A part ends where it has its fill of text or of markup, whichever comes first."""
    sizes = (link_prefix + len(each.item.url) + len(_label(each.item)) + 40 for each in elements)
    markup = list(accumulate(sizes, initial=0))
    start = first = 0
    while True:
        cut = start + PART_CHARACTERS
        end = min(text.find("\n", cut, cut + LONGEST_PARAGRAPH) + 1 or cut, len(text))
        last = bisect_left(elements, end, key=attrgetter("start")) if end < len(text) else len(elements)
        fitting = max(bisect_right(markup, markup[first] + PART_MARKUP) - 1, first + 1)
        if fitting < last:
            end, last = elements[fitting].start, fitting
        yield _Part(start, end, elements[first:last])
        if (end, last) == (len(text), len(elements)):
            return
        start, first = end, last


def _label(item: Link | Image) -> str:
    return (item.alt if isinstance(item, Image) else item.text)[:LONGEST_LABEL]


def _blocks(
    page: Page, line_starts: list[int], part: _Part, marks: list[Span], target: int
) -> Iterator[Block]:
    lines = range(bisect_right(line_starts, part.start) - 1, bisect_right(line_starts, part.end))
    elements = defaultdict(list)
    for element in part.elements:
        elements[element.line].append(element)
    levels = {heading.line: heading.level for heading in page.headings}
    boilerplate: set[int] = set()
    covered = lines.start
    for first, end in sorted(page.boilerplate):
        boilerplate.update(range(max(first, covered), min(end, lines.stop)))
        covered = max(covered, end)
    open_levels: list[int] = []
    for line in lines:
        start, end = max(line_starts[line], part.start), min(line_starts[line + 1] - 1, part.end)
        runs = _runs(page.text, start, end, elements[line], marks)
        images = [Image(item.url, _label(item)) for *_, item in elements[line] if isinstance(item, Image)]
        is_boilerplate = line in boilerplate
        level = 0 if is_boilerplate else levels.get(line, 0)
        if level:
            open_levels = [*(above for above in open_levels if above < level), level]
        if runs or images:
            is_target = line == target and bool(runs) and not is_boilerplate
            tag = f"h{min(len(open_levels) + 1, 6)}" if level else "p"
            yield Block(runs, images, level, tag, is_boilerplate, is_target)


def _runs(
    text: str, start: int, end: int, elements: list[_Element], marks: list[Span]
) -> list[tuple[Markup, str]]:
    runs = []
    for first, last, _, item in elements:
        if isinstance(item, Image):
            continue
        runs.append((mark(text, marks, start, first), ""))
        start = min(last, end)
        if first < last:
            runs.append((mark(text, marks, first, start), item.url))
        else:
            runs += [(Markup(" "), ""), (mark(_label(item), []), item.url)]
    return [run for run in (*runs, (mark(text, marks, start, end), "")) if run[0]]
