"""A page as lines of text, with white space collapsed. Links, headings and elements refer to lines by number."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from selectolax.lexbor import LexborNode

from index_builder.arrays import Array
from index_builder.records import Anchor, Heading, LinkSpan
from scrapy_project.extraction.html.kernels import buffers as rows
from scrapy_project.extraction.html.kernels.boilerplate import (
    CAPTION,
    CONTAINER,
    LINE,
    NOSCRIPT,
    SUSPECT,
    drop_boilerplate,
)
from scrapy_project.extraction.html.kernels.buffers import ParseBuffers, allocate_buffers
from scrapy_project.extraction.html.kernels.tags import KINDS, NAMES
from scrapy_project.extraction.html.kernels.walk import walk
from scrapy_project.extraction.html.regions import CREDIT, purpose_of

Span = tuple[int, int]  # a first line, and the one after the last
Attributes = dict[str, str]
Elements = list[tuple[Attributes, int]]

_SPARE_BYTES = 1 << 13
_INNERMOST = 30  # of the containers around a line
_CAPTION = 500  # characters
_DROPPED = re.compile(b"\0+")


class ContainerElement(NamedTuple):
    tag: str
    names: str  # its role, class and id
    first: int
    end: int


class DatedElement(NamedTuple):
    names: str  # its microdata, class and id
    value: str  # what it says to programs
    text: str


class ParsedPage:
    def __init__(self, root: LexborNode, size: int) -> None:
        """`size` is that of the markup, which is nearly always enough for the buffers."""
        self._buffers = _walk_until_it_fits(root, size + _SPARE_BYTES)
        self._strings = _filled_rows(self._buffers.strings, self._buffers.sizes)
        self._numbers = _filled_rows(self._buffers.numbers, self._buffers.counts)
        self.is_excluded = bool(self._buffers.state["is_excluded"])
        self.has_shadow_root = bool(self._buffers.state["has_shadow_root"])
        self.text = str(self._strings[rows.LINES][:-1], "utf-8")
        self.line_count = len(self._numbers[rows.LINES])
        self.title = next(filter(None, (" ".join(title.split()) for title in self.strings(rows.TITLES))), "")
        self.elements: dict[str, Elements] = defaultdict(list)  # those without text, by tag
        self._read_elements()
        self._read_headings()
        self._find_boilerplate()

    def links(self) -> tuple[list[str], list[str], list[int], list[int]]:
        """Four lists: each link's href, text, line and nofollow."""
        strings, numbers = self.strings(rows.LINKS), self.numbers(rows.LINKS)
        return strings[::2], strings[1::2], numbers[::2], numbers[1::2]

    def link_spans(self) -> tuple[list[int], Iterator[LinkSpan]]:
        """The number of each span's link, or -1 if that leads within the page, and the spans."""
        numbers, fragments = self.numbers(rows.LINK_SPANS), self.strings(rows.LINK_SPANS)
        return numbers[3::4], map(LinkSpan, numbers[::4], numbers[1::4], numbers[2::4], fragments)

    def link_attributes(self) -> Iterator[tuple[int, str]]:
        """For each link that has unusual attributes: its number, and a line of `name=value` for each."""
        return zip(self.numbers(rows.LINK_ATTRIBUTES), self.strings(rows.LINK_ATTRIBUTES), strict=True)

    def captions(self) -> dict[int, int]:
        """The line that is a picture's caption, by the number of its `<img>`."""
        return {
            image: line for first, end, line in self.entries(rows.CAPTIONS, 3) for image in range(first, end)
        }

    def languages(self) -> list[tuple[int, str]]:
        """For each container that declares a language: its count of lines, and the language."""
        return list(zip(self.numbers(rows.LANGUAGES), self.strings(rows.LANGUAGES), strict=True))

    def noscripts(self) -> list[Span]:
        return [(first, end) for purpose, first, end in self._containers.tolist() if purpose == NOSCRIPT]

    def characters_outside(self, spans: list[Span]) -> int:
        sizes = self._lines["size"]
        return int(sizes.sum() - sum(sizes[first:end].sum() for first, end in spans))

    def no_snippet(self) -> list[Span]:
        return [(first, min(end, self.line_count)) for first, end in self.entries(rows.NO_SNIPPET, 2)]

    def dated_lines(self) -> dict[int, list[DatedElement]]:
        """Each line that may have a date, with each element there that may."""
        lines: dict[int, list[DatedElement]] = {line: [] for line in self.numbers(rows.YEAR_LINES)}
        strings = iter(self.strings(rows.DATES))
        for line, names, value, text in zip(self.numbers(rows.DATES), strings, strings, strings, strict=True):
            lines.setdefault(line, []).append(DatedElement(names, value, text))
        return lines

    def containers_around(self, line: int) -> list[ContainerElement]:
        """From the inside out."""
        parts = self._containers
        numbers = np.flatnonzero((parts["first"] <= line) & (parts["end"] > line))[:_INNERMOST].tolist()
        return [
            ContainerElement(NAMES[self._tags[at]], self._names[at], *parts[at].item()[1:]) for at in numbers
        ]

    def line(self, number: int, limit: int) -> str:
        """At most `limit` characters of it. Empty if there is no such line."""
        if not 0 <= number < self.line_count:
            return ""
        return str(self._bytes_of(number)[: 4 * limit], "utf-8", "ignore")[:limit]

    def is_kept(self, line: int) -> bool:
        return self._kept[line] == 1

    def keeps_any(self, first: int, end: int) -> bool:
        return self._kept.find(1, first, end) >= 0

    def is_links(self, line: int) -> bool:
        return bool(self._lines["is_links"][line])

    def own_characters(self, first: int = 0, end: int = -1) -> int:
        """Those that are neither boilerplate nor lines of links."""
        return int(self._plain[end] - self._plain[first])

    def sample(self, size: int, pieces: int) -> str:
        """Evenly spaced pieces of the page's own text, each of up to `size` characters."""
        plain, ends, text = self._plain, self._numbers[rows.LINES], self._strings[rows.LINES]
        step, found = max(plain[-1] // pieces, size), []
        for start in range((step - size) // 2, plain[-1], step)[:pieces]:
            first = bisect_right(plain, start) - 1
            at = (ends[first - 1] if first else 0) + start - plain[first]
            end = ends[self._kept.find(0, first) - 1]  # the sentinel is not kept
            found.append(str(text[at : min(at + 2 * size, end)], "utf-8", "ignore")[:size])
        return " ".join(found)

    def _read_elements(self) -> None:
        strings, numbers = iter(self.strings(rows.ELEMENTS)), iter(self.numbers(rows.ELEMENTS))
        pairs = zip(strings, strings, strict=True)
        for tag, line, attributes in zip(numbers, numbers, numbers, strict=True):
            self.elements[NAMES[tag]].append((dict(islice(pairs, attributes)), line))

    def _read_headings(self) -> None:
        strings, numbers = self.strings(rows.HEADINGS), self.numbers(rows.HEADINGS)
        lines = numbers[1::2]
        self.headings = list(map(Heading, strings[::2], numbers[::2], lines))
        self.anchors = [Anchor(name, line) for name, line in zip(strings[1::2], lines, strict=True) if name]

    def _find_boilerplate(self) -> None:
        numbers = np.asarray(self._numbers[rows.CONTAINERS])
        self._tags: list[int] = numbers[::3].tolist()
        self._names = self.strings(rows.CONTAINERS)
        numbers[::3] = purposes = bytearray(map(purpose_of, self._tags, self._names))
        self._containers, self._lines = numbers.view(CONTAINER), np.zeros(self.line_count + 1, LINE)
        captions = self._judge_captions() if CAPTION in purposes else set()
        for image, line in self.elements["img"]:
            alt = line < self.line_count and line not in captions and image.get("alt")
            if alt and self._bytes_of(line) == alt.encode():
                self._lines["is_caption"][line] = 1
        drop_boilerplate(self._buffers, self._containers, self._lines)
        self._plain = self._lines["plain"].data
        self._kept = self._lines["is_kept"].tobytes()[:-1] + b"\0"
        self.boilerplate: list[Span] = [
            span.span() for span in _DROPPED.finditer(self._kept, 0, self.line_count)
        ]

    def _judge_captions(self) -> set[int]:
        """Make suspects of those with a credit. Returns the first line of each other."""
        parts, own = self._containers, set()
        for at in np.flatnonzero(parts["purpose"] == CAPTION).tolist():
            _, first, end = parts[at].item()
            if any(CREDIT.search(self.line(line, _CAPTION)) for line in {first, end - 1}):
                parts["purpose"][at] = SUSPECT
            else:
                own.add(first)
        return own

    def _bytes_of(self, line: int) -> memoryview:
        """Not a copy, since one long line may be compared with many images' texts."""
        ends = self._numbers[rows.LINES]
        return self._strings[rows.LINES][ends[line - 1] if line else 0 : ends[line] - 1]

    def strings(self, row: int) -> list[str]:
        strings = str(self._strings[row], "utf-8").split("\0")
        del strings[-1]
        return strings

    def numbers(self, row: int) -> list[int]:
        return self._numbers[row].tolist()

    def entries(self, row: int, size: int) -> list[tuple[int, ...]]:
        """A row's numbers, in tuples of `size`."""
        numbers = self._numbers[row]
        return list(zip(*[iter(numbers)] * size, strict=True)) if numbers else []


def _filled_rows(table: Array, lengths: Array) -> list[memoryview]:
    """Views, which are much cheaper to slice and to read from Python than arrays are."""
    flat, starts = table.ravel().data, range(0, table.size, table.shape[1])
    return [flat[start : start + length] for start, length in zip(starts, lengths.tolist(), strict=False)]


def _walk_until_it_fits(root: LexborNode, size: int) -> ParseBuffers:
    while True:
        buffers, stack = allocate_buffers(size)
        if walk(root.mem_id, KINDS, buffers, stack):
            return buffers
        del buffers, stack  # even untouched, they count toward a reader's memory
        size *= 2
