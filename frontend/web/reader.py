"""Lays a stored page out for the reading pane: its lines, with their headings, links, pictures and marks."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from typing import TypeVar
from urllib.parse import unquote

from markupsafe import Markup

from frontend.search.results import Span
from frontend.web.markup import is_web_url, mark
from index_builder.records import Image, Link, Page

PART_CHARACTERS = 40_000  # a book is shown in parts, so that neither the server nor the browser stalls
LONGEST_PARAGRAPH = 5_000  # a part ends at a line's end, unless that is further off than this
PARTS_SEARCHED = 8  # for a first mark

Placed = TypeVar("Placed", Link, Image)


@dataclass(slots=True)
class Block:
    """One line. Each run is some of its HTML, and the URL that this links to, if any."""

    runs: list[tuple[Markup, str]]
    images: list[Image]
    level: int  # the page's own heading level; 0 for a paragraph
    outline_level: int  # its level in the pane, from 2 to 6 with none skipped, as screen readers need
    boilerplate: bool
    is_target: bool  # the section that the URL's fragment names starts here


@dataclass(slots=True)
class Reading:
    part: int
    parts: int
    groups: list[tuple[bool, list[Block]]]  # main text and boilerplate in turn; true for boilerplate
    has_target: bool
    menus_matter: bool  # they hold all the text, or all the marks
    has_title: bool  # a top heading stands in for the title


def lay_out(page: Page, fragment: str, part: int, find_marks: Callable[[str], list[Span]]) -> Reading:
    """One part of the page. Part 0 is the one that holds the fragment, or else the first with a mark."""
    target = next((each.line for each in page.anchors if unquote(each.fragment) == unquote(fragment)), -1)
    cuts = range(PART_CHARACTERS, len(page.text), PART_CHARACTERS)
    starts = [0, *(page.text.find("\n", cut, cut + LONGEST_PARAGRAPH) + 1 or cut for cut in cuts)]
    texts = [page.text[start:end].removesuffix("\n") for start, end in pairwise([*starts, len(page.text)])]
    find_marks = cache(find_marks)
    if not part and target >= 0:
        part = bisect_right(starts, sum(len(line) + 1 for line in page.text.split("\n", target)[:target]))
    elif not part and cuts:
        part = next((number for number, text in enumerate(texts[:PARTS_SEARCHED], 1) if find_marks(text)), 1)
    part = min(max(part, 1), len(starts))
    text, first_line = texts[part - 1], page.text.count("\n", 0, starts[part - 1])
    marks = find_marks(text)
    blocks = list(_blocks(page, text, first_line, part == len(starts), marks, target))
    groups = [(folded, list(group)) for folded, group in groupby(blocks, lambda block: block.boilerplate)]
    main_html = [html for block in blocks if not block.boilerplate for html, _ in block.runs]
    return Reading(
        part,
        len(starts),
        groups,
        has_target=any(block.is_target for block in blocks),
        menus_matter=not any("<mark>" in html for html in main_html) if marks else not main_html,
        has_title=any(block.level == 1 for block in blocks),
    )


def _blocks(
    page: Page, text: str, first: int, is_last: bool, marks: list[Span], target: int
) -> Iterator[Block]:
    lines = text.split("\n")
    last = first + len(lines) - 1
    links, images = _by_line(page.links, last, is_last), _by_line(page.images, last, is_last)
    levels = {heading.line: heading.level for heading in page.headings}
    menus = {line for start, end in page.boilerplate for line in range(max(start, first), min(end, last + 1))}
    offset = 0
    open_levels: list[int] = []
    for number, line in enumerate(lines, first):
        runs = _runs(text, offset, offset + len(line), links.get(number, []), marks)
        offset += len(line) + 1
        is_menu = number in menus
        level = 0 if is_menu else levels.get(number, 0)
        if level:
            open_levels = [*(above for above in open_levels if above < level), level]
        if runs or number in images:
            outline_level = min(len(open_levels) + 1, 6)
            is_target = number == target and bool(runs) and not is_menu
            yield Block(runs, images.get(number, []), level, outline_level, is_menu, is_target)


def _by_line(items: list[Placed], last: int, is_last: bool) -> dict[int, list[Placed]]:
    placed = defaultdict(list)
    for item in items:
        if (is_last or item.line <= last) and is_web_url(item.url):
            placed[min(item.line, last)].append(item)  # a picture may follow the page's last line
    return placed


def _runs(text: str, start: int, end: int, links: list[Link], marks: list[Span]) -> list[tuple[Markup, str]]:
    """A link goes on its own words in the line. One whose words are not there follows the line."""
    runs, strays = [], []
    for link in links:
        if not link.text.strip():
            continue
        at = text.find(link.text, start, end)
        if at < 0:
            strays += [(Markup(" "), ""), (mark(link.text, []), link.url)]
            continue
        runs.append((mark(text, marks, start, at), ""))
        start = at + len(link.text)
        runs.append((mark(text, marks, at, start), link.url))
    return [run for run in (*runs, (mark(text, marks, start, end), ""), *strays) if run[0]]
