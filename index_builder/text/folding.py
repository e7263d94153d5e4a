"""Folding: the one spelling under which case, accents and the shape of an apostrophe don't matter."""

import re
import unicodedata
from functools import lru_cache

APOSTROPHES = "'’‘ʼ′＇"
INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"  # soft hyphen and joiners: inside a word, but not part of it

# Latin, Greek and Cyrillic accents; Hebrew and Arabic vowel points. Other scripts' marks are letters.
_ACCENTS = [*range(0x300, 0x370), *range(0x591, 0x5BE), 0x640, *range(0x64B, 0x660), *range(0xFE00, 0xFE10)]
_PLAIN = str.maketrans(
    dict.fromkeys([*map(chr, _ACCENTS), *INVISIBLE], "")
    | dict.fromkeys(APOSTROPHES, "'")
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "\u2010": "-"}
)
_MANY_MARKS = re.compile(r"([^\w\0-\x7f]{30})")


def fold(text: str) -> str:
    """The folded text, which may be longer or shorter."""
    if text.isascii():
        return text.lower()
    return _composed("".join(map(_fold_character, _composed(text))))


def _composed(text: str) -> str:
    """Normalising a run of marks takes quadratic time, so a long one is cut, as in Unicode's stream-safe format."""
    if len(text) <= 30:
        return unicodedata.normalize("NFC", text)
    return "".join([unicodedata.normalize("NFC", piece) for piece in _MANY_MARKS.split(text)])


@lru_cache(1 << 15)
def _fold_character(character: str) -> str:
    if character in "йЙ":  # a letter of its own, which Russian endings depend on
        return "й"
    return unicodedata.normalize("NFKD", character).casefold().translate(_PLAIN)
