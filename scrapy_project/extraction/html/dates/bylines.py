"""The dates that a page shows for itself: in a byline by its title, or with a label such as "Last updated"."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import NamedTuple

from index_builder.records import Heading, Page
from scrapy_project.extraction.html.dates import wording
from scrapy_project.extraction.html.dates.metadata import Dates, Kind, read_date
from scrapy_project.extraction.html.parsed_page import ContainerElement, DatedElement, ParsedPage

_FIRST, _LAST = 40, 10  # of many lines with dates, how many are read at each end
_ABOVE, _BELOW, _MARKED_BELOW = 3, 6, 18  # how many lines from the title a byline may stand
_NO_TITLE = -1 - _MARKED_BELOW
_LONGEST_LINE, _LONGEST_BYLINE, _OPENING_WORDS, _CLOSING_WORDS = 240, 120, 1500, 500  # characters
_DIGITS = re.compile(r"\d+")


class _Shown(NamedTuple):
    line: int
    kind: Kind
    date: str
    names: str = ""  # those of its element
    is_marked: bool = False  # those names call it a date


def shown_dates(parsed: ParsedPage, page: Page, only_byline: bool) -> Dates:
    if not (elements := parsed.dated_lines()):
        return {}
    outline = _Outline(parsed, page)
    lines = [
        line
        for line in sorted(elements)
        if not only_byline or -_ABOVE <= line - outline.title <= _MARKED_BELOW
    ]
    lines = [line for line in lines if _is_worth_reading(parsed, line, elements[line])]
    lines = lines[:_FIRST] + lines[_FIRST:][-_LAST:]
    candidates = [shown for line in lines for shown in _dates_in(parsed, line, elements[line], page.lang)]
    alike: dict[tuple[Kind, str, str], list[_Shown]] = defaultdict(list)
    for shown in sorted(candidates, key=lambda shown: abs(shown.line - outline.title)):
        if (around := outline.own_containers(shown)) is not None:
            alike[shown.kind, shown.names, _DIGITS.sub("", around[0].names) if around else ""].append(shown)
    dates: Dates = {}
    for nearest, *rest in alike.values():
        others = [other for other in rest if other.line != nearest.line]
        # A byline may be repeated once. More dates in the same markup are those of a list's items.
        is_list = len(others) > 1 or any(other.date[:10] != nearest.date[:10] for other in others)
        if not is_list and outline.is_plausible(nearest):
            dates.setdefault(nearest.kind, nearest.date)
    return dates


def _is_worth_reading(parsed: ParsedPage, line: int, elements: list[DatedElement]) -> bool:
    """A date in the midst of the content is not the page's, unless the markup says so."""
    is_at_an_end = parsed.own_characters(0, line) < _OPENING_WORDS or _is_at_end(parsed, line)
    return is_at_an_end or any(wording.kind_by_name(element.names) for element in elements)


def _is_at_end(parsed: ParsedPage, line: int) -> bool:
    return parsed.own_characters(min(line + 1, parsed.line_count)) < _CLOSING_WORDS


def _dates_in(parsed: ParsedPage, line: int, elements: list[DatedElement], language: str) -> Iterator[_Shown]:
    """Each date once: from the innermost element that marks it, or else from the text."""
    text = parsed.line(line, _LONGEST_LINE + 1)
    if len(text) > _LONGEST_LINE or any(wording.names_other_date(element.names) for element in elements):
        return
    worded = wording.read_line(text, parsed.line(line - 1, _LONGEST_BYLINE), language)
    found: dict[str, _Shown] = {}
    for names, value, content in elements:
        named = wording.kind_by_name(names)
        stated = value and read_date(value, language)
        if not stated and named and len(content) <= len(text):  # longer content is that of several lines
            stated = read_date(content, language)
        label = worded.get(day := stated[:10])
        kind = label if label and label is not Kind.UNLABELLED else named or Kind.UNLABELLED
        if day in found and named and found[day].kind is Kind.UNLABELLED:
            found[day] = found[day]._replace(kind=kind, is_marked=True)
        elif day and (named or label or (len(text) <= _LONGEST_BYLINE and not text.endswith("."))):
            found.setdefault(day, _Shown(line, kind, stated, _DIGITS.sub("", names), bool(named)))
    yield from found.values()
    yield from (_Shown(line, kind, day) for day, kind in worded.items() if day not in found)


class _Outline:
    """Where the page's title stands, and which parts of the page belong to something else."""

    def __init__(self, parsed: ParsedPage, page: Page) -> None:
        self._parsed, self._page, self._headings = parsed, page, page.headings

    @cached_property
    def title(self) -> int:
        return _title_line(self._parsed, self._page)

    def own_containers(self, shown: _Shown) -> list[ContainerElement] | None:
        """Those around it but not around the title. None if it is in a comment, a teaser or a listing's item."""
        parsed, line, title = self._parsed, shown.line, self.title
        around = [part for part in parsed.containers_around(line) if not part.first <= title < part.end]
        if any(self._is_foreign(part, shown) for part in around):
            return None
        after = bisect_right(self._headings, line, key=lambda heading: heading.line)
        start = around[-1].first if around else 0  # a footer is not under the heading before it
        beside = (
            it.line for it in self._headings[max(after - 1, 0) : after + 1] if start <= it.line <= line + 2
        )
        is_byline = title <= line <= title + 1 and parsed.is_kept(line) and not around
        is_item = any(
            parsed.is_links(it)
            and it != title
            and not it < title <= line + _ABOVE
            and (it <= line or not is_byline)
            for it in beside
        )
        return None if is_item or (around and self._is_in_box(shown, start, after)) else around

    def _is_in_box(self, shown: _Shown, start: int, headings_before: int) -> bool:
        """Whether it follows a link under a heading such as "Latest news", in the part that starts at `start`."""
        heading = self._headings[headings_before - 1].line if headings_before else -1
        if shown.kind is Kind.MODIFIED or heading < max(start, shown.line - _ABOVE):
            return False
        return not self.title <= heading <= self.title + 1 and any(
            heading < link.line <= shown.line
            and link.text
            and self._parsed.line(link.line, len(link.text)) == link.text
            for link in self._page.links
        )

    def _is_foreign(self, part: ContainerElement, shown: _Shown) -> bool:
        size, whole = self._parsed.own_characters(part.first, part.end), self._parsed.own_characters()
        if 2 * size > whole and part.end > part.first + 1:  # the content, with its title just outside
            return False
        if part.tag == "article" or wording.names_other_part(part.names):
            return True
        if part.tag == "table" and shown.kind is Kind.UNLABELLED and not shown.is_marked:
            return True
        is_side_column = part.tag in ("aside", "nav") or "sidebar" in part.names.lower()
        return (
            is_side_column and shown.kind is not Kind.MODIFIED and not 0 <= shown.line - self.title <= _BELOW
        )

    def is_plausible(self, shown: _Shown) -> bool:
        parsed, line, distance = self._parsed, shown.line, shown.line - self.title
        if shown.kind is not Kind.UNLABELLED:
            return shown.is_marked or distance <= _MARKED_BELOW or _is_at_end(parsed, line)
        days = (date.fromisoformat(shown.date[:10]) - date.today()).days
        is_outside = distance < 0 or not (shown.is_marked or parsed.is_kept(line))
        if days > 1 or (days >= -1 and is_outside):  # an event's, or today's in a masthead
            return False
        nearby = "\n".join(parsed.line(it, _LONGEST_BYLINE) for it in range(line - 1, line + 3))
        return (
            -_ABOVE <= distance <= (_MARKED_BELOW if shown.is_marked else _BELOW)
            and not any(self.title + 1 < heading.line < line for heading in self._headings)
            and not wording.EVENT_DETAILS.search(nearby)
        )


def _title_line(parsed: ParsedPage, page: Page) -> int:
    """The heading that `<title>` repeats, or else the content's first, unless that leads to another page."""
    title = page.title.casefold()

    def rank(heading: Heading) -> tuple[bool, bool, bool, bool]:
        text = heading.text.casefold()
        starts_title = title.startswith(text) or title[:20] in text
        is_kept = parsed.is_kept(heading.line)
        return starts_title and is_kept, starts_title or text in title, is_kept, heading.level == 1

    headings = page.headings[:_FIRST]
    best = next((it for it in headings if rank(it)[0]), None) or max(headings, key=rank, default=None)
    if best is None or not any(rank(best)):
        return next((end for first, end in page.boilerplate[:1] if not first), 0)
    is_teaser = not rank(best)[1] and any(it.line == best.line and it.text == best.text for it in page.links)
    return _NO_TITLE if is_teaser else best.line
