"""Hyphens at the ends of lines. One may belong to the word ("part-time"), or only break it ("infor-mation")."""

import re
from functools import cached_property
from itertools import pairwise

BREAK = "\ufdd2"  # a noncharacter that stands for such a hyphen

_LETTERS = re.compile(r"[^\W\d_]+")
_LAST_LETTERS = re.compile(r"(?<![^\W\d_])[^\W\d_]*\Z")
_PUNCTUATION = ".,;:!?()[]\"'‘’“”"
_PREFIXES = {"re", "de", "un", "dis", "con", "com"}
_FIRST_PARTS = {
    "all", "co", "full", "half", "high", "long", "low", "non", "part", "self", "short", "well", "year",
}  # fmt: skip
_MANY_WORDS = 2000  # with so many different words, a text has most of the common ones
_CONTEXT = 40  # characters


class Hyphens:
    """Decides by how the rest of the document spells the word."""

    def __init__(self, pages: list[str]) -> None:
        self._pages = pages

    def mend(self, text: str) -> tuple[str, list[str]]:
        """The text with each word's likelier spelling. For each guess, also the other spelling and its neighbours."""
        pieces, others = text.split(BREAK), []
        mended = pieces[:1]
        for before, after in pairwise(pieces):
            before = before[-_CONTEXT:]
            left, right = _LAST_LETTERS.findall(before)[0], "".join(_LETTERS.findall(after[:_CONTEXT])[:1])
            is_one_word = after[:1].islower() or (left.isupper() and after[:2].isalpha() and right.isupper())
            keeps, is_sure = self._decide(left.lower(), right.lower()) if is_one_word else (True, True)
            mended += "-" * keeps, after
            if not is_sure:
                start, end = " ".join(before.split()[-2:]), " ".join(after.split(None, 2)[:2])
                others.append(start + "-" * (not keeps) + end)
        return "".join(mended), others

    def _decide(self, left: str, right: str) -> tuple[bool, bool]:
        """Whether the hyphen stays, and whether that is sure."""
        words = self._words
        if len(left) < 2 or len(right) < 2:  # no typesetter breaks off one letter
            return True, True
        if f"{left}-{right}" in words or left + right in words:
            return f"{left}-{right}" in words, True
        if left in _FIRST_PARTS or (len(left) > 2 and left in words and right in words):
            return True, False
        if left in _PREFIXES:
            return False, left[-1] != right[0] and right not in words
        return False, len(words) > _MANY_WORDS and left not in words and right not in words

    @cached_property
    def _words(self) -> set[str]:
        return {word.strip(_PUNCTUATION) for word in set(" ".join(self._pages).lower().split())}
