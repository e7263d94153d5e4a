"""Paragraphs, from text that was broken into lines to fit a page."""

from collections.abc import Container, Iterator
from unicodedata import east_asian_width

_NARROWEST_COLUMN = 30  # characters
_FULL_SHARE = 0.75
_STARTS = ("", "• ", "- ", "* ")  # a blank line, or an item of a list


def unwrap(lines: list[str], headings: Container[str] = ()) -> Iterator[str]:
    """Join each line that fills its column to the next, so that a phrase can be found across the break."""
    widths = [_width(line) for line in lines]
    usual = sorted(filter(None, widths))
    full = max(_NARROWEST_COLUMN, _FULL_SHARE * usual[len(usual) * 3 // 4]) if usual else 0
    parts: list[str] = []
    for line, width, following in zip(lines, widths, [*lines[1:], ""], strict=False):
        parts.append(line)
        runs_on = width >= full or (width >= _NARROWEST_COLUMN and following[:1].islower())
        if not runs_on or following[:2] in _STARTS or line in headings or following in headings:
            yield "".join(parts)
            parts.clear()
        elif not (_is_unspaced(line[-1]) and _is_unspaced(following[0])):
            parts.append(" ")


def _width(line: str) -> int:
    return len(line) * (2 if line and _is_unspaced(line[-1]) else 1)


def _is_unspaced(character: str) -> bool:
    """Chinese and Japanese have no spaces between words. Korean has."""
    return east_asian_width(character) in "WF" and not "가" <= character <= "힣"
