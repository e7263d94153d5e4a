"""Folding: the one spelling under which case, accents and the keyboard that was used don't matter."""

import re
import unicodedata
from functools import lru_cache

APOSTROPHES = "'’‘ʼ′＇"
INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"  # soft hyphen and joiners: inside a word, but not part of it

# Marks that writers may leave out. Other marks are letters.
_ACCENTS = [
    *range(0x300, 0x370),  # Latin, Greek and Cyrillic
    *(*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C7),  # Hebrew points
    *(0x640, *range(0x64B, 0x660), 0x670),  # Arabic vowels, and the stroke that stretches a word
    0x2BB,  # the Hawaiian and Uzbek okina
    0x93C,  # the Devanagari nukta
    *range(0xFE00, 0xFE10),  # variation selectors
]
# Each letter, and those that are typed for it. Unicode does not decompose these.
_SAME_LETTERS = {"o": "ø", "l": "ł", "d": "đð", "h": "ħ", "t": "ŧ", "i": "ı", "ae": "æ", "oe": "œ", "th": "þ"}
_SAME_LETTERS |= {
    "'": APOSTROPHES,
    "-": "\u2010",
    "\u0433": "\u0491",  # Ukrainian ghe
    "\u0627": "\u0671",  # alef
    "\u064a": "\u0649\u06cc",  # yeh, as Arabic and Persian keyboards have it
    "\u0643": "\u06a9",  # kaf
    "\u0647": "\u0629\u06be\u06c1\u06c3\u06d5",  # heh and teh marbuta
    "\u0902": "\u0901",  # Devanagari's two signs for a nasal
}
_PLAIN = str.maketrans(
    dict.fromkeys([*map(chr, _ACCENTS), *INVISIBLE], "")
    | {letter: plain for plain, letters in _SAME_LETTERS.items() for letter in letters}
)
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj"})
_MANY_MARKS = re.compile(r"([^\w\0-\x7f]{30})")


def fold(text: str) -> str:
    """The folded text, which may be longer or shorter."""
    if text.isascii():
        return text.lower()
    return _composed("".join(map(_fold_character, _composed(text))))


def with_digraphs(word: str) -> str:
    """The word as it is typed where its letters have no key, and then folded: `Müller` gives `mueller`."""
    return fold(_composed(word).lower().translate(_DIGRAPHS))


def _composed(text: str) -> str:
    """Normalising a run of marks takes quadratic time, so a long one is cut, as in Unicode's stream-safe format."""
    if len(text) <= 30:
        return unicodedata.normalize("NFC", text)
    return "".join([unicodedata.normalize("NFC", piece) for piece in _MANY_MARKS.split(text)])


@lru_cache(1 << 15)
def _fold_character(character: str) -> str:
    if character in "йЙ":  # a letter of its own, which Russian endings depend on
        return "й"
    if character.isdecimal():  # of any script
        return str(int(character))
    return unicodedata.normalize("NFKD", character).casefold().translate(_PLAIN)
