"""Text folded to the bytes that word entries are matched in, and the way back to places in the original."""

import codecs
import re
import unicodedata
from bisect import bisect_left, bisect_right
from itertools import accumulate

from index_builder.text.folding import APOSTROPHES, INVISIBLE, fold

EDGE = "\x01"  # stands on each side of a character that is a word by itself

_FOLDING = "orbweb-fold"
# Some words in a row that are not ASCII. The tail keeps accents and Hangul vowels with their letter.
_RUN = re.compile(
    r"([^\0-\x7f][^\0-\x7f]{0,63}(?:[\0-\x7f]{1,3}[^\0-\x7f]{1,64}){0,15}+"
    r"[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]{0,8})"
)
_HALF_WIDTH_KANA = re.compile("[\uff66-\uff9f]+")


class _FoldedCharacters(dict[int, str]):
    def __missing__(self, point: int) -> str:
        character = chr(point)
        kind = unicodedata.category(character)[0]
        if character.isascii():
            folded = character
        elif kind == "M" and point >= 0xFE00:  # mostly variation selectors
            folded = ""
        elif kind == "M" and 0x20D0 <= point < 0x2100:  # the marks of symbols, such as keycaps
            folded = " "
        elif kind in "LMN" or character in APOSTROPHES + INVISIBLE:
            folded = "".join(EDGE + part + EDGE if _is_unspaced(part) else part for part in fold(character))
        else:
            folded = EDGE + fold(character) + EDGE if kind == "S" else " "
        self[point] = folded
        return folded


_FOLDED = _FoldedCharacters()


def _is_unspaced(character: str) -> bool:
    script = unicodedata.name(character, "").partition(" ")[0]
    return unicodedata.east_asian_width(character) == "W" or script in ("THAI", "LAO", "KHMER", "MYANMAR")


def _fold_run(run: str) -> bytes:
    run = _HALF_WIDTH_KANA.sub(lambda kana: fold(kana[0]), run)  # their voicing marks join them
    return unicodedata.normalize("NFC", run).translate(_FOLDED).encode()


def _fold_from(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    pieces, at = [], error.start
    while at < error.end and (run := _RUN.match(error.object, at)):
        pieces.append(_fold_run(run[0]))
        at = run.end()
    return b"".join(pieces), at


codecs.register_error(_FOLDING, _fold_from)


def fold_to_bytes(text: str) -> bytes:
    """ASCII letters keep their case. The encoder passes over ASCII much faster than a pattern would."""
    return text.encode("ascii", _FOLDING)


class Offsets:
    def __init__(self, text: str) -> None:
        self._parts = [text] if text.isascii() else _RUN.split(text)  # ASCII and runs, in turn
        self._starts = [0, *accumulate(map(len, self._parts[:-1]))]
        self._folded_starts = [0, *accumulate(len(fold_to_bytes(part)) for part in self._parts[:-1])]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self._original(start, round_up=False), self._original(end, round_up=True)

    def _original(self, offset: int, *, round_up: bool) -> int:
        part = bisect_right(self._folded_starts, offset) - 1
        offset -= self._folded_starts[part]
        if part % 2:
            run = self._parts[part]
            places = range(len(run) + 1)

            def folded_size(length: int) -> int:
                return len(_fold_run(run[:length]))

            if round_up:  # to the end of a character that folds to several
                offset = folded_size(bisect_left(places, offset, key=folded_size))
            offset = bisect_right(places, offset, key=folded_size) - 1
        return self._starts[part] + offset
