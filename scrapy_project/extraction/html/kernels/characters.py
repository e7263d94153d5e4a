"""Classifies, counts and searches the characters of UTF-8 text."""

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import inlined, wide
from index_builder.jit.utf8 import decode_character

END, SPACE, NEWLINE = b"\0 \n"
BLANK, LETTER, SIGN = 1, 2, 3  # a sign is what a permalink shows

_LAST = 0x20000  # stands for all above it, which are Chinese characters
_ALL = np.arange(_LAST + 1, dtype=np.uint32).view("U1")
_CLASSES = (BLANK * np.strings.isspace(_ALL) + LETTER * np.strings.isalpha(_ALL)).astype(np.uint8)
_CLASSES[list(map(ord, "¶§#🔗⚓∞\u200b\ufe0e\ufe0f\uf0c1"))] = SIGN


@inlined
def classify(text: Array, start: int, end: int) -> tuple[int, int]:
    """The class of the character that starts here, and where the next one starts."""
    point, at = decode_character(text, start, end)
    return wide(_CLASSES[np.uintp(point if point < _LAST else _LAST)]), at


@inlined
def count_characters(text: Array, start: int, end: int) -> int:
    count = 0
    while start < end:
        count += text[np.uintp(start)] & 0xC0 != 0x80
        start += 1
    return count


@inlined
def count_trimmed(text: Array, start: int, end: int) -> int:
    """How many characters there are, without the spaces and signs at either end."""
    count = worded = 0
    while start < end:
        kind, start = classify(text, start, end)
        if kind != BLANK and kind != SIGN:
            count = worded = count + 1
        elif count:
            count += 1
    return worded


@inlined
def contains(text: Array, wanted: Array) -> bool:
    """Whether `wanted` stands in the text, in any case. Each space in it is any number of them, or none."""
    matched = at = 0
    while at < len(text) and matched < len(wanted):
        byte = text[at] | 0x20 if 0x41 <= text[at] <= 0x5A else wide(text[at])
        if wanted[matched] != SPACE:
            matched = matched + 1 if byte == wanted[matched] else wide(byte == wanted[0])
            at += 1
        elif byte <= SPACE:
            at += 1
        else:
            matched += 1
    return matched == len(wanted)


@inlined
def is_digit(byte: int) -> bool:
    return (byte >= 0x30) & (byte <= 0x39)


def ascii_of(word: str) -> Array:
    return np.frombuffer(word.encode(), np.uint8)
