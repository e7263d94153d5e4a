"""A page as lines of text, with white space collapsed. Links, headings and elements refer to lines by number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
from selectolax.lexbor import LexborNode

from index_builder.records import Anchor, Heading
from scrapy_project.extraction.html.kernels import buffers as rows
from scrapy_project.extraction.html.kernels.boilerplate import CONTAINER, LINE, NOSCRIPT, drop_boilerplate
from scrapy_project.extraction.html.kernels.buffers import ParseBuffers, allocate_buffers
from scrapy_project.extraction.html.kernels.tags import KINDS, NAMES
from scrapy_project.extraction.html.kernels.walk import walk
from scrapy_project.extraction.html.regions import purpose_of

Span = tuple[int, int]  # a first line, and the one after the last
Attributes = dict[str, str]
Elements = list[tuple[Attributes, int]]

_SPARE_BYTES = 1 << 13
_DROPPED = re.compile(b"\0+")


class ParsedPage:
    def __init__(self, root: LexborNode, size: int) -> None:
        """`size` is that of the markup, which is nearly always enough for the buffers."""
        self._buffers = _walk_until_it_fits(root, size + _SPARE_BYTES)
        self._sizes: list[int] = self._buffers.sizes.tolist()
        self._counts: list[int] = self._buffers.counts.tolist()
        self.text = self._written(rows.LINES)[:-1]
        self.line_count = self._counts[rows.LINES]
        self.title = next(filter(None, (" ".join(title.split()) for title in self._strings(rows.TITLES))), "")
        self.elements: dict[str, Elements] = defaultdict(list)  # those without text, by tag
        self._read_elements()
        self._read_headings()
        self._find_boilerplate()

    def links(self) -> tuple[list[str], list[str], list[int], list[int]]:
        """Four lists: each link's href, text, line and nofollow."""
        strings, numbers = self._strings(rows.LINKS), self._numbers(rows.LINKS)
        return strings[::2], strings[1::2], numbers[::2], numbers[1::2]

    def link_attributes(self) -> Iterator[tuple[int, str]]:
        """For each link that has unusual attributes: its number, and a line of `name=value` for each."""
        return zip(self._numbers(rows.LINK_ATTRIBUTES), self._strings(rows.LINK_ATTRIBUTES), strict=True)

    def languages(self) -> list[tuple[int, str]]:
        """For each container that declares a language: its count of lines, and the language."""
        return list(zip(self._numbers(rows.LANGUAGES), self._strings(rows.LANGUAGES), strict=True))

    def noscripts(self) -> list[Span]:
        return [(first, end) for purpose, first, end in self._containers.tolist() if purpose == NOSCRIPT]

    def characters_outside(self, spans: list[Span]) -> int:
        sizes = self._lines["size"]
        return int(sizes.sum() - sum(sizes[first:end].sum() for first, end in spans))

    def _read_elements(self) -> None:
        strings, numbers = iter(self._strings(rows.ELEMENTS)), iter(self._numbers(rows.ELEMENTS))
        pairs = zip(strings, strings, strict=True)
        for tag, line, attributes in zip(numbers, numbers, numbers, strict=True):
            self.elements[NAMES[tag]].append((dict(islice(pairs, attributes)), line))

    def _read_headings(self) -> None:
        strings, numbers = self._strings(rows.HEADINGS), self._numbers(rows.HEADINGS)
        lines = numbers[1::2]
        self.headings = list(map(Heading, strings[::2], numbers[::2], lines))
        self.anchors = [Anchor(name, line) for name, line in zip(strings[1::2], lines, strict=True) if name]

    def _find_boilerplate(self) -> None:
        numbers = self._buffers.numbers[rows.CONTAINERS, : self._counts[rows.CONTAINERS]]
        numbers[::3] = bytearray(map(purpose_of, numbers[::3].tolist(), self._strings(rows.CONTAINERS)))
        self._containers, self._lines = numbers.view(CONTAINER), np.zeros(self.line_count + 1, LINE)
        for image, line in self.elements["img"]:
            if (alt := image.get("alt")) and line < self.line_count and self._line_is(line, alt):
                self._lines["is_caption"][line] = 1
        drop_boilerplate(self._buffers, self._containers, self._lines)
        kept = self._lines["is_kept"].tobytes()[:-1]
        self.boilerplate: list[Span] = [span.span() for span in _DROPPED.finditer(kept)]

    def _line_is(self, line: int, text: str) -> bool:
        """Compares in place, since one long line may hold many images."""
        ends, lines = self._buffers.numbers[rows.LINES], self._buffers.strings[rows.LINES]
        return bool(lines[ends[line - 1] if line else 0 : ends[line] - 1].data == text.encode())

    def _written(self, row: int) -> str:
        size = self._sizes[row]
        return str(self._buffers.strings[row, :size].data, "utf-8") if size else ""

    def _strings(self, row: int) -> list[str]:
        strings = self._written(row).split("\0")
        del strings[-1]
        return strings

    def _numbers(self, row: int) -> list[int]:
        count = self._counts[row]
        return self._buffers.numbers[row, :count].tolist() if count else []


def _walk_until_it_fits(root: LexborNode, size: int) -> ParseBuffers:
    while True:
        buffers, stack = allocate_buffers(size)
        if walk(root.mem_id, KINDS, buffers, stack):
            return buffers
        del buffers, stack  # even untouched, they count toward a reader's memory
        size *= 2
