"""Lays a stored page out for the reading pane: its lines, with their headings, links, pictures and marks."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple
from urllib.parse import unquote

from markupsafe import Markup, escape

from frontend.search.results import Span
from frontend.web.markup import mark
from frontend.web.placement import Placed, place
from frontend.web.structure import Block, Element, nest
from index_builder.records import Image, Page

# A long page is shown in parts, so that neither the server nor the browser stalls.
PART_CHARACTERS = 40_000  # of text
PART_MARKUP = 250_000  # characters in the tags of its links and pictures
LONGEST_PARAGRAPH = 5_000  # a part ends at a line's end, unless that is further off than this
LONGEST_GAP = 120  # of white space in code
PARTS_SEARCHED = 8  # for a first mark


@dataclass(slots=True)
class Layout:
    part: int
    parts: int
    groups: list[
        tuple[bool, list[Block | Element]]
    ]  # main text and boilerplate in turn; true for boilerplate
    has_target: bool
    shows_boilerplate: bool  # it holds the target, all the text, or all the marks
    has_title: bool  # a top heading stands in for the title


class _Part(NamedTuple):
    start: int
    end: int
    placed: list[Placed]


def lay_out(
    page: Page, fragment: str, part: int, find_marks: Callable[[str], list[Span]], link_prefix: int = 0
) -> Layout:
    """One part of the page. Part 0 is the one that holds the fragment, or else the first with a mark.

    `link_prefix` is the number of characters that the template adds to each link's URL.
    """
    fragment = unquote(fragment)
    target = next((anchor.line for anchor in page.anchors if unquote(anchor.fragment) == fragment), -1)
    line_starts = list(accumulate((len(line) + 1 for line in page.text.split("\n")), initial=0))
    parts = list(_split(page.text, list(place(page, line_starts)), link_prefix))

    @cache
    def marks_in(number: int) -> list[Span]:
        start, end, _ = parts[number - 1]
        return [(start + first, start + last) for first, last in find_marks(page.text[start:end])]

    if not part and target >= 0:
        part = bisect_right(parts, line_starts[min(target, len(line_starts) - 1)], key=attrgetter("start"))
    elif not part:
        part = next(filter(marks_in, range(1, min(len(parts), PARTS_SEARCHED) + 1)), 1)
    part = min(part, len(parts))
    text = _MarkedText(page, line_starts, marks_in(part))
    blocks = list(_blocks(page, line_starts, parts[part - 1], text, target))
    main_html = [html for block in blocks if not block.boilerplate for html, _ in block.runs]
    is_main_enough = any("<mark>" in html for html in main_html) if marks_in(part) else bool(main_html)
    targets = [block for block in blocks if block.is_target]
    titled = {heading.line for heading in page.headings if heading.text == page.title}
    return Layout(
        part,
        len(parts),
        [(folded, list(group)) for folded, group in groupby(nest(page, blocks), attrgetter("boilerplate"))],
        has_target=bool(targets),
        shows_boilerplate=not is_main_enough or any(block.boilerplate for block in targets),
        has_title=any(block.level == 1 or (block.level and block.line in titled) for block in blocks),
    )


def _split(text: str, placed: list[Placed], link_prefix: int) -> Iterator[_Part]:
    """A part ends where it has its fill of text or of markup, whichever comes first."""
    sizes = (link_prefix + len(each.item.url) + len(each.label) + 40 for each in placed)
    markup = list(accumulate(sizes, initial=0))
    start = first = 0
    while True:
        cut = start + PART_CHARACTERS
        end = min(text.find("\n", cut, cut + LONGEST_PARAGRAPH) + 1 or cut, len(text))
        last = bisect_left(placed, end, key=attrgetter("start")) if end < len(text) else len(placed)
        fitting = max(bisect_right(markup, markup[first] + PART_MARKUP) - 1, first + 1)
        if fitting < last:
            end, last = placed[fitting].start, fitting
        yield _Part(start, end, placed[first:last])
        if (end, last) == (len(text), len(placed)):
            return
        start, first = end, last


class _MarkedText:
    """Any span of a page's text as HTML, with its marks, and with the white space that its code had."""

    def __init__(self, page: Page, line_starts: list[int], marks: list[Span]) -> None:
        self._text, self._marks = page.text, marks
        self._gaps = sorted(
            (at - (page.text[at - 1 : at] == " "), at, gap.text[:LONGEST_GAP])
            for gap in page.gaps
            if gap.line + 1 < len(line_starts)
            and (at := line_starts[gap.line] + gap.column) < line_starts[gap.line + 1]
        )

    def html(self, start: int, end: int) -> Markup:
        first, last = (bisect_left(self._gaps, at, key=itemgetter(0)) for at in (start, end))
        pieces: list[str] = []
        for at, resume, space in self._gaps[first:last]:
            pieces += mark(self._text, self._marks, start, at), escape(space)
            start = resume
        return Markup("".join([*pieces, mark(self._text, self._marks, start, end)]))


def _blocks(
    page: Page, line_starts: list[int], part: _Part, text: _MarkedText, target: int
) -> Iterator[Block]:
    lines = range(bisect_right(line_starts, part.start) - 1, bisect_right(line_starts, part.end))
    placed = defaultdict(list)
    for each in part.placed:
        placed[each.line].append(each)
    levels = {heading.line: heading.level for heading in page.headings}
    boilerplate: set[int] = set()
    covered = lines.start
    for first, end in sorted(page.boilerplate):
        boilerplate.update(range(max(first, covered), min(end, lines.stop)))
        covered = max(covered, end)
    open_levels: list[int] = []
    for line in lines:
        start, end = max(line_starts[line], part.start), min(line_starts[line + 1] - 1, part.end)
        runs = _runs(text, start, end, placed[line])
        images = [Image(each.item.url, each.label) for each in placed[line] if isinstance(each.item, Image)]
        is_boilerplate = line in boilerplate
        level = 0 if is_boilerplate else levels.get(line, 0)
        if level:
            open_levels = [*(above for above in open_levels if above < level), level]
        if runs or images:
            tag = f"h{min(len(open_levels) + 1, 6)}" if level else "p"
            yield Block(line, runs, images, level, tag, is_boilerplate, line == target and bool(runs))


def _runs(text: _MarkedText, start: int, end: int, placed: list[Placed]) -> list[tuple[Markup, str]]:
    runs = []
    for each in placed:
        if isinstance(each.item, Image):
            continue
        runs.append((text.html(start, each.start), ""))
        start = min(each.end, end)
        if each.start < each.end:
            runs.append((text.html(each.start, start), each.item.url))
        else:
            runs += [(Markup(" "), ""), (mark(each.label, []), each.item.url)]
    return [run for run in (*runs, (text.html(start, end), "")) if run[0]]
