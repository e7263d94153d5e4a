"""Cuts a page into passages, each of which gets one vector."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from index_builder.format.lines import BODY, MAIN_HEADING, NO_SNIPPET
from index_builder.meaning.own_text import OwnText

PASSAGE_CHARACTERS = 600
MOST_PASSAGES = 2000  # of one page

_LEAST_CHARACTERS = 40  # less, such as "3 comments", would be all title, so it joins what is before it
_LABEL_CHARACTERS = 120  # of the title and of the heading that a passage starts with


class Passage(NamedTuple):
    text: str  # what the model reads
    start: int = 0  # among the page's stored tokens
    end: int = 0  # equal to `start` if there is nothing to quote


class _Piece(NamedTuple):
    """A line, or a part of a long one."""

    text: str
    kind: int
    start: int
    end: int


def passages_of(page: OwnText) -> list[Passage]:
    """The first is the page's title and description. Each other starts with the title and its own heading."""
    title, passages, heading = page.title[:_LABEL_CHARACTERS], [], ""
    for section in _without_scraps(_sections(_pieces(page))):
        if section[0].kind >= MAIN_HEADING:
            heading = section[0].text[:_LABEL_CHARACTERS]
            title = title or heading
        for is_unquoted, run in groupby(sorted(section, key=_is_unquoted), _is_unquoted):
            for pieces in _without_scraps(_packed(run)):
                body = " ".join(piece.text for piece in pieces)
                labels = [label for label in dict.fromkeys([title, heading]) if not body.startswith(label)]
                place = () if is_unquoted else (pieces[0].start, pieces[-1].end)
                passages.append(Passage(". ".join([*labels, body]), *place))
    if name := ". ".join(filter(None, [title, page.description])) or (passages and passages[0].text):
        passages.insert(0, Passage(name))
    # A very long page is sampled evenly, so that its end can be found too.
    return passages[:2] + passages[2 :: 1 + len(passages) // (MOST_PASSAGES - 1)]


def _is_unquoted(piece: _Piece) -> bool:
    return piece.kind == NO_SNIPPET


def _pieces(page: OwnText) -> Iterator[_Piece]:
    """Within a line, a piece's tokens are estimated from its share of the characters."""
    for line, kind, first, last in zip(page.lines, page.kinds, page.starts, page.starts[1:], strict=False):
        if line.strip() and (kind in (BODY, NO_SNIPPET) or kind >= MAIN_HEADING):
            for start, end in _cuts(line):
                place = (first + (last - first) * at // len(line) for at in (start, end))
                yield _Piece(line[start:end].strip(), kind, *place)


def _cuts(line: str) -> Iterator[tuple[int, int]]:
    """A long line is cut between sentences if it can be, and else between words."""
    start = 0
    while len(line) - start > PASSAGE_CHARACTERS * 5 // 4:
        window = start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS
        ends = (line.rfind(mark, *window) + len(mark) for mark in (". ", "。", " "))
        end = next((end for end in ends if end > window[0]), window[1])
        yield start, end
        start = end
    yield start, len(line)


def _sections(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    """A heading starts a section, unless there has been nothing but headings since the last one."""
    section: list[_Piece] = []
    for piece in pieces:
        if section and piece.kind >= MAIN_HEADING > section[-1].kind:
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


def _without_scraps(runs: Iterable[list[_Piece]]) -> list[list[_Piece]]:
    kept: list[list[_Piece]] = []
    for run in runs:
        is_scrap = sum(len(piece.text) for piece in run) < _LEAST_CHARACTERS
        if is_scrap and kept:
            kept[-1] += run
        else:
            kept.append(run)
    return kept
