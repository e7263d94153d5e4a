"""Finds where a stored page's links and pictures stand in its text."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from frontend.search.snippets.page_hits import section_url
from frontend.web.markup import is_web_url
from frontend.web.parameters import LONGEST_URL
from index_builder.records import Image, Link, Page

LONGEST_LABEL = 300  # of a title, of alt text, and of a link's text that is not in its line
_FULL_SCANS = 8  # failed searches of a whole line for a link's text; more would take quadratic time
_PLACES_TRIED = 8  # for a link's text as whole words


class Placed(NamedTuple):
    """A link or a picture, and its span of the page's text, which is empty if it has no words there."""

    start: int
    end: int
    line: int
    item: Link | Image

    @property
    def label(self) -> str:
        return (self.item.alt if isinstance(self.item, Image) else self.item.text)[:LONGEST_LABEL]


def place(page: Page, line_starts: list[int]) -> Iterator[Placed]:
    """In order, and none within another."""
    found = [*_pictures(page, line_starts), *_spans(page, line_starts), *_searched(page, line_starts)]
    covered = 0
    for each in sorted(found, key=attrgetter("start")):
        if each.start >= covered and is_web_url(each.item.url) and len(each.item.url) <= LONGEST_URL:
            covered = each.end
            yield each


def _pictures(page: Page, line_starts: list[int]) -> Iterator[Placed]:
    """A picture precedes its line, or follows the last."""
    last_line = len(line_starts) - 2
    for image in page.images:
        at = line_starts[image.line] if image.line <= last_line else len(page.text)
        yield Placed(at, at, min(image.line, last_line), image)


def _spans(page: Page, line_starts: list[int]) -> Iterator[Placed]:
    for link in (Link(page.url, spans=page.self_links), *page.links):
        for span in link.spans:
            if span.line + 1 < len(line_starts):
                first, last = line_starts[span.line], line_starts[span.line + 1] - 1
                url = section_url(link.url, span.fragment) if span.fragment else link.url
                if (start := first + span.start) < (end := min(first + span.end, last)):
                    yield Placed(start, end, span.line, Link(url))


def _searched(page: Page, line_starts: list[int]) -> Iterator[Placed]:
    """Links whose record has no spans. One whose words are not in its line follows the line."""
    links = [link for link in page.links if not link.spans and link.text.strip()]
    last_line = len(line_starts) - 2
    for line, on_line in groupby(
        sorted(links, key=attrgetter("line")), lambda link: min(link.line, last_line)
    ):
        start, end, failures = line_starts[line], line_starts[line + 1] - 1, 0
        for link in on_line:
            reach = end if failures < _FULL_SCANS else min(end, start + len(link.text) + LONGEST_LABEL)
            if (at := _find_words(page.text, link.text, start, reach)) < 0:
                failures += 1
                yield Placed(end, end, line, link)
            else:
                start = at + len(link.text)
                yield Placed(at, start, line, link)


def _find_words(text: str, words: str, start: int, end: int) -> int:
    """Within a longer word only if they stand nowhere near by themselves, as in a script without spaces."""
    at = first = text.find(words, start, end)
    near = min(end, first + len(words) + 10 * LONGEST_LABEL)
    for _ in range(_PLACES_TRIED):
        if at < 0:
            break
        if not text[at - 1 : at].isalnum() and not text[at + len(words) : at + len(words) + 1].isalnum():
            return at
        at = text.find(words, at + 1, near)
    return first
