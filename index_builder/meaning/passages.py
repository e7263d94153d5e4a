"""Cuts a record into passages, each of which gets one vector."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from index_builder.records import Page

PASSAGE_CHARACTERS = 600
MOST_PASSAGES = 2000  # of one page

_LABEL_CHARACTERS = 120  # of the title and of the heading that a passage starts with
# A line repeats if it is on this share of its host's pages, but on no fewer and no more than these.
_SHARE, _FEWEST, _MOST = 0.3, 4, 100
_TITLE_SEPARATOR = re.compile(r" (?:[-–—|·•»]|::) ")
_HOST = re.compile(r"(?:[^/]*//)?[^/]*")


class Passage(NamedTuple):
    text: str  # what the model reads
    first_line: int = 0
    end_line: int = 0  # the one after the last; equal to `first_line` if there is nothing to quote
    column: int = 0  # where it starts in its first line


class _Piece(NamedTuple):
    """A line, or a part of a long one."""

    text: str
    line: int
    column: int


class RepeatedLines:
    """The lines and the parts of titles that repeat across a host: menus, footers and the site's name."""

    def __init__(self, pages: Iterable[Page]) -> None:
        hashes: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        sizes: Counter[str] = Counter()
        for page in pages:
            host = _host(page)
            sizes[host] += 1
            hashes[host].extend({*map(hash, page.text.split("\n") + _TITLE_SEPARATOR.split(page.title))})
        self._by_host: dict[str, set[int]] = {}
        for host, seen in hashes.items():
            lines, counts = np.unique(seen, return_counts=True)
            self._by_host[host] = set(lines[counts >= np.clip(_SHARE * sizes[host], _FEWEST, _MOST)].tolist())

    def of(self, page: Page) -> set[int]:
        """Their hashes."""
        return self._by_host.get(_host(page), set())


def passages_of(page: Page, repeated: set[int]) -> list[Passage]:
    """The first is the page's title and description. Each other starts with the title and its own heading."""
    parts = [part for part in _TITLE_SEPARATOR.split(page.title) if hash(part) not in repeated]
    title = (" - ".join(parts) or page.title)[:_LABEL_CHARACTERS]
    headings = {heading.line for heading in page.headings}
    unquoted = _lines_in(page.no_snippet, page)
    passages, heading = [], ""
    for section in _sections(_pieces(page, repeated), headings):
        if section[0].line in headings:
            heading = section[0].text[:_LABEL_CHARACTERS]
        for is_unquoted, run in groupby(section, lambda piece: piece.line in unquoted):
            for pieces in _packed(run):
                body = " ".join(piece.text for piece in pieces)
                labels = [label for label in dict.fromkeys([title, heading]) if not body.startswith(label)]
                place = () if is_unquoted else (pieces[0].line, pieces[-1].line + 1, pieces[0].column)
                passages.append(Passage(". ".join([*labels, body]), *place))
    if name := title or (passages and passages[0].text):
        passages.insert(0, Passage(name))
    # A very long page is sampled evenly, so that its end can be found too.
    return passages[:2] + passages[2 :: 1 + len(passages) // (MOST_PASSAGES - 1)]


def _host(page: Page) -> str:
    return found[0] if (found := _HOST.match(page.url)) else ""


def _lines_in(ranges: list[tuple[int, int]], page: Page) -> set[int]:
    count = page.text.count("\n") + 1
    return {line for first, end in ranges for line in range(first, min(end, count))}


def _pieces(page: Page, repeated: set[int]) -> Iterator[_Piece]:
    boilerplate = _lines_in(page.boilerplate, page)
    for number, line in enumerate(page.text.split("\n")):
        if number in boilerplate or hash(line) in repeated or not line.strip():
            continue
        start = 0
        while len(line) - start > PASSAGE_CHARACTERS * 5 // 4:
            window = start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS
            ends = (line.rfind(mark, *window) + len(mark) for mark in (". ", "。", " "))
            end = next((end for end in ends if end > window[0]), window[1])
            yield _Piece(line[start:end].strip(), number, start)
            start = end
        yield _Piece(line[start:].strip(), number, start)


def _sections(pieces: Iterable[_Piece], headings: set[int]) -> Iterator[list[_Piece]]:
    """A heading starts a section, unless there has been nothing but headings since the last one."""
    section: list[_Piece] = []
    for piece in pieces:
        if section and piece.line in headings and section[-1].line not in headings:
            yield section
            section = []
        section.append(piece)
    if section:
        yield section


def _packed(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    packed: list[_Piece] = []
    size = 0
    for piece in pieces:
        if size > PASSAGE_CHARACTERS // 3 and size + len(piece.text) > PASSAGE_CHARACTERS:
            yield packed
            packed, size = [], 0
        packed.append(piece)
        size += len(piece.text) + 1
    yield packed
