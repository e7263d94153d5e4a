"""A parsed page as lines of text, with white space collapsed, and notes that refer to them by number."""

from collections import defaultdict
from itertools import islice

from selectolax.lexbor import LexborNode

from index_builder.collection.records import DEFINED_TERM, Anchor, Heading
from scrapy_project.extraction.regions import Purpose, purpose_of
from scrapy_project.extraction.walking import sheet as rows
from scrapy_project.extraction.walking.sheet import Sheet, blank_sheet
from scrapy_project.extraction.walking.tags import KINDS, NAMES, NUMBERS
from scrapy_project.extraction.walking.walk import walk

Span = tuple[int, int]  # a first line, and the one after the last
Attributes = dict[str, str]
Elements = list[tuple[Attributes, int]]

_LEVELS = {NUMBERS[f"h{level}"]: level for level in range(1, 7)} | {NUMBERS["dt"]: DEFINED_TERM}
_SPARE_BYTES = 1 << 13


class Layout:
    def __init__(self, root: LexborNode, size: int) -> None:
        """`size` is that of the markup, which is nearly always room enough for what it holds."""
        self._sheet = _walked(root, size + _SPARE_BYTES)
        self._sizes, self._counts = self._sheet.sizes.tolist(), self._sheet.counts.tolist()
        self.text = self._written(rows.LINES)[:-1]
        self.lines = self.text.split("\n") if self.text else []
        self.title = next(filter(None, (" ".join(title.split()) for title in self._strings(rows.TITLES))), "")
        self.link_lines = self._numbers(
            rows.LINK_LINES
        )  # those that are little else than links to other pages
        self.headings: list[Heading] = []
        self.anchors: list[Anchor] = []
        self.textless: dict[str, Elements] = defaultdict(list)  # by tag
        self.regions: dict[Purpose, list[Span]] = defaultdict(list)
        self.groups: list[Span] = []  # containers of several lines, inner ones first
        self._read_headings()
        self._read_containers()
        self._read_elements()

    def links(self) -> tuple[list[str], list[str], list[int], list[int]]:
        """Each one's href, text, line and nofollow."""
        strings, numbers = self._strings(rows.LINKS), self._numbers(rows.LINKS)
        return strings[::2], strings[1::2], numbers[::2], numbers[1::2]

    def languages(self) -> list[tuple[int, str]]:
        """How many lines a container declares to be in which."""
        return list(zip(self._numbers(rows.LANGUAGES), self._strings(rows.LANGUAGES), strict=True))

    def _read_headings(self) -> None:
        numbers = iter(self._numbers(rows.HEADINGS))
        for fragment, tag, line in zip(self._strings(rows.HEADINGS), numbers, numbers, strict=True):
            self.headings.append(Heading(self.lines[line], _LEVELS[tag], line))
            if fragment:
                self.anchors.append(Anchor(fragment, line))

    def _read_containers(self) -> None:
        strings, numbers = iter(self._strings(rows.CONTAINERS)), self._numbers(rows.CONTAINERS)
        spans = list(zip(numbers[1::3], numbers[2::3], strict=True))
        self.groups = [span for span in spans if span[1] > span[0] + 1]
        for purpose, span in zip(
            map(purpose_of, numbers[::3], strings, strings, strings), spans, strict=True
        ):
            if purpose:
                self.regions[purpose].append(span)

    def _read_elements(self) -> None:
        strings, numbers = iter(self._strings(rows.ELEMENTS)), iter(self._numbers(rows.ELEMENTS))
        pairs = zip(strings, strings, strict=True)
        for tag, line, attributes in zip(numbers, numbers, numbers, strict=True):
            self.textless[NAMES[tag]].append((dict(islice(pairs, attributes)), line))

    def _written(self, row: int) -> str:
        return str(self._sheet.strings[row, : self._sizes[row]], "utf-8") if self._sizes[row] else ""

    def _strings(self, row: int) -> list[str]:
        return self._written(row).split("\0")[:-1]

    def _numbers(self, row: int) -> list[int]:
        return self._sheet.numbers[row, : self._counts[row]].tolist() if self._counts[row] else []


def _walked(root: LexborNode, size: int) -> Sheet:
    while True:
        sheet, stack = blank_sheet(size)
        if walk(root.mem_id, KINDS, sheet, stack):
            return sheet
        size *= 2
