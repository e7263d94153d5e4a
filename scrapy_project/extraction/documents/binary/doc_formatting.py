"""Which characters of a Word 97 file are hidden or raised, and which paragraphs are headings."""

from collections.abc import Iterator
from itertools import pairwise
from struct import unpack_from
from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array

VANISH, DELETED = 0x083C, 0x0800

_POSITION, _CHARACTER_STYLE, _TABLE_DEFINITION = 0x2A48, 0x4A30, 0xD608
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_AS_STYLE, _AGAINST_STYLE = 0x80, 0x81
_TITLE = 62  # among the built-in styles, of which 1 to 9 are the headings
_PAGE = 512

Modifiers = dict[int, int]  # the operand of each sprm


def modifiers(grpprl: bytes) -> Modifiers:
    found, at = {}, 0
    while at + 3 <= len(grpprl):
        sprm = grpprl[at] | grpprl[at + 1] << 8
        size = _OPERAND_SIZES[sprm >> 13]
        found[sprm] = int.from_bytes(grpprl[at + 2 : at + 2 + size], "little")
        at += 2 + (
            size or 1 + int.from_bytes(grpprl[at + 2 : at + 3 + (sprm == _TABLE_DEFINITION)], "little")
        )
    return found


class Style(NamedTuple):
    is_hidden: bool = False
    is_raised: bool = False
    heading_level: int = 0

    def with_modifiers(self, own: Modifiers) -> "Style":
        vanish = own.get(VANISH, _AS_STYLE)
        is_hidden = self.is_hidden ^ (vanish == _AGAINST_STYLE) if vanish >= _AS_STYLE else bool(vanish)
        is_deleted = own.get(DELETED, 0) not in (0, _AS_STYLE)
        return Style(is_hidden or is_deleted, own.get(_POSITION, self.is_raised) == 1, self.heading_level)


class Styles:
    def __init__(self, stylesheet: bytes) -> None:
        header_size, count, base_size = unpack_from("<HHH", stylesheet)
        self._definitions: dict[int, tuple[int, int, Modifiers]] = {}
        self._resolved: dict[int, Style] = {}
        at = 2 + header_size
        for number in range(count):
            size = unpack_from("<H", stylesheet, at)[0]
            if style := stylesheet[at + 2 : at + 2 + size]:
                self._definitions[number] = _definition(style, base_size)
            at += 2 + size + size % 2

    def __getitem__(self, number: int) -> Style:
        if number not in self._resolved:
            self._resolved[number] = Style()  # ends a loop of styles that are based on each other
            if number in self._definitions:
                built_in, base, own = self._definitions[number]
                level = 1 if built_in == _TITLE else built_in if built_in <= 9 else 0
                self._resolved[number] = self[base].with_modifiers(own)._replace(heading_level=level)
        return self._resolved[number]

    def of_run(self, paragraph_style: int, own: Modifiers) -> Style:
        paragraph, character = self[paragraph_style], self[own.get(_CHARACTER_STYLE, -1)]
        is_hidden = paragraph.is_hidden or character.is_hidden
        return Style(is_hidden, character.is_raised, paragraph.heading_level).with_modifiers(own)


def _definition(style: bytes, base_size: int) -> tuple[int, int, Modifiers]:
    """A style's built-in number, the style that it is based on, and its character formatting."""
    built_in, kind_and_base = unpack_from("<HH", style)
    at = base_size + 4 + 2 * unpack_from("<H", style, base_size)[0]  # past its name
    own = b""
    for _ in range({1: 2, 2: 1, 3: 3}.get(kind_and_base & 15, 0)):  # by its kind; the last is for characters
        size = int.from_bytes(style[at : at + 2], "little")
        own, at = style[at + 2 : at + 2 + size], at + 2 + size + size % 2
    return built_in & 0xFFF, kind_and_base >> 4, modifiers(own)


def formatted_runs(stream: bytes, page_table: bytes, of_paragraphs: bool) -> tuple[Array, list[bytes]]:
    """Where each run of characters or paragraphs starts in the stream, and its formatting."""
    pages = np.frombuffer(page_table, "<u4")
    numbers = dict.fromkeys((pages[len(pages) // 2 + 1 :] & 0x3FFFFF).tolist())
    runs = {0: b""}
    for number in numbers:
        for start, end, formatting in _runs(stream[number * _PAGE : (number + 1) * _PAGE], of_paragraphs):
            runs[start] = formatting
            runs.setdefault(end, b"")
    starts = sorted(runs)
    return np.array(starts), [runs[start] for start in starts]


def _runs(page: bytes, of_paragraphs: bool) -> Iterator[tuple[int, int, bytes]]:
    """Of a paragraph's formatting, only the number of its style is given."""
    count = page[-1]
    for number, (start, end) in enumerate(pairwise(unpack_from(f"<{count + 1}I", page))):
        at = 2 * page[4 * (count + 1) + number * (13 if of_paragraphs else 1)]
        if of_paragraphs:
            first = at + (1 if page[at] else 2)
            yield start, end, page[first : first + 2] if at else b""
        else:
            yield start, end, page[at + 1 : at + 1 + page[at]] if at else b""
