"""Text folded to the bytes that word entries are matched in, and the way back to places in the original."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from itertools import accumulate

from index_builder.text.folding import APOSTROPHES, INVISIBLE, fold

EDGE = "\x01"  # stands on each side of a character that is a word by itself

# Short runs, so that they repeat; the tail keeps accents and Hangul vowels with their letter.
_NOT_ASCII = re.compile(
    r"([^\0-\x7f][^\0-\x7f]{0,15}[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]{0,8})"
)


def fold_to_bytes(text: str) -> bytes:
    """ASCII letters keep their case."""
    return text.encode() if text.isascii() else b"".join(_fold_parts(_NOT_ASCII.split(text)))


def _fold_parts(parts: list[str]) -> list[bytes]:
    folded = [b""] * len(parts)
    folded[::2] = map(str.encode, parts[::2])
    folded[1::2] = map(_fold_run, parts[1::2])
    return folded


class Offsets:
    def __init__(self, text: str) -> None:
        self._parts = [text] if text.isascii() else _NOT_ASCII.split(text)  # ASCII and other runs, in turn
        self._starts = [0, *accumulate(map(len, self._parts[:-1]))]
        self._folded_starts = [0, *accumulate(map(len, _fold_parts(self._parts[:-1])))]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self._original(start, round_up=False), self._original(end, round_up=True)

    def _original(self, offset: int, *, round_up: bool) -> int:
        part = bisect_right(self._folded_starts, offset) - 1
        offset -= self._folded_starts[part]
        if part % 2:
            run = self._parts[part]
            sizes = [len(_fold_run(run[:length])) for length in range(len(run) + 1)]
            offset = bisect_right(sizes, sizes[bisect_left(sizes, offset)] if round_up else offset) - 1
        return self._starts[part] + offset


@lru_cache(1 << 16)
def _fold_run(run: str) -> bytes:
    folded = fold("".join(map(_set_off_symbol, run)))
    return "".join(map(_set_off_unspaced, folded)).encode()


@cache
def _set_off_symbol(character: str) -> str:
    kind = unicodedata.category(character)[0]
    if kind in "LMN" or character in APOSTROPHES + INVISIBLE:
        return character
    return EDGE + character + EDGE if kind == "S" else " "


@cache
def _set_off_unspaced(character: str) -> str:
    script = unicodedata.name(character, "").partition(" ")[0]
    unspaced = unicodedata.east_asian_width(character) == "W" or script in ("THAI", "LAO", "KHMER", "MYANMAR")
    return EDGE + character + EDGE if unspaced else character
