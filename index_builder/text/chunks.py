"""Cuts UTF-8 text into chunks: the units of the dictionary, and of the stored text.

A chunk is a word with its inner punctuation (`os.path.join`, `C++`), one character of a script that is
written without spaces, a line break, or a run of anything else. The chunks spell the text exactly, except
that a single space between two words is implied.
"""

import unicodedata

import numpy as np

from index_builder.kernels import PADDING, Array, inlined, kernel, load_word, lowest_one, wide
from index_builder.text.folding import APOSTROPHES, INVISIBLE

OTHER, JOINER, BREAK, UNSPACED, MARK, LETTER = range(6)
JOINERS = ".-\u2010" + APOSTROPHES
SPACE, PLUS, HASH = b" +#"
_EACH_BYTE = 0x01010101010101

# Thai and Lao, Myanmar, Hangul, Khmer, kana and Han. Korean has spaces, but glues particles to its words.
_UNSPACED_RANGES = [
    (0xE00, 0xF00),
    (0x1000, 0x10A0),
    (0x1100, 0x1160),
    (0x1780, 0x1800),
    (0x3000, 0xA000),
    (0xAC00, 0xD7B0),
    (0xF900, 0xFB00),
    (0xFF66, 0xFFDD),
    (0x20000, 0x34000),
]


def _classify_characters() -> Array:
    classes = np.zeros(0x110000, np.uint8)
    letters = np.flatnonzero(np.strings.isalnum(np.arange(0x34000, dtype=np.uint32).view("U1")))
    classes[letters] = LETTER
    for first, end in _UNSPACED_RANGES:
        classes[first:end][classes[first:end] == LETTER] = UNSPACED
    symbols = np.flatnonzero(classes[:0xFE00] == OTHER).tolist()
    classes[[point for point in symbols if unicodedata.category(chr(point))[0] == "M"]] = MARK
    classes[[*range(0x1160, 0x1200), *map(ord, INVISIBLE + "ﾞﾟ")]] = MARK
    classes[[*map(ord, JOINERS)]] = JOINER
    classes[ord("_")] = LETTER
    classes[ord("\n")] = BREAK
    return classes


CLASSES = _classify_characters()


@inlined
def character_at(text: Array, classes: Array, at: int) -> tuple[int, int]:
    """The class of a character, and where the next one starts."""
    point = wide(text[np.uintp(at)])
    size = 1
    if point >= 0xC0:
        size = 2 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x7F >> size
        for following in range(at + 1, at + size):
            point = point << 6 | text[following] & 0x3F
    return wide(classes[np.uintp(point)]), at + size


@inlined
def _plain_letters(word: int) -> int:
    """How many of seven bytes are ASCII letters before the first that is not, found without a branch."""
    lower = word & 0x7F * _EACH_BYTE | 0x20 * _EACH_BYTE
    are_letters = (lower + (0x80 - 0x61) * _EACH_BYTE) & ~(lower + (0x80 - 0x7B) * _EACH_BYTE) & ~word
    return lowest_one(~are_letters & 0x80 * _EACH_BYTE | 1 << 56) >> 3


@inlined
def _word_end(text: Array, classes: Array, start: int, at: int) -> int:
    while True:
        at += _plain_letters(load_word(text, at))
        kind, after = character_at(text, classes, at)
        if kind >= MARK or (kind == JOINER and character_at(text, classes, after)[0] == LETTER):
            at = after
        elif text[at] == PLUS and text[after] == PLUS:
            at += 2
        elif text[at] == HASH and at == start + 1 and character_at(text, classes, after)[0] < MARK:
            return after
        else:
            return at


@kernel
def cut(text: Array, classes: Array, size: int, starts: Array, ends: Array) -> int:
    """Note where each chunk of `text[:size]` starts and ends, and return how many there are."""
    count = at = 0
    while at < size:
        starts[count] = start = at
        kind, at = character_at(text, classes, at)
        if kind == LETTER:
            at = _word_end(text, classes, start, at)
        elif kind != BREAK:
            while at < size:
                following, after = character_at(text, classes, at)
                if following != MARK and (kind == UNSPACED or following > JOINER):
                    break
                at = after
        ends[count] = at
        count += 1
        if kind == LETTER and text[at] == SPACE and character_at(text, classes, at + 1)[0] == LETTER:
            at += 1
    return count


def chunk_bounds(padded: Array) -> tuple[Array, Array]:
    size = len(padded) - len(PADDING)
    starts, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    count = cut(padded, CLASSES, size, starts, ends)
    return starts[:count], ends[:count]


def chunks_of(text: str) -> list[str]:
    data = text.encode(errors="replace")
    starts, ends = chunk_bounds(np.frombuffer(bytearray(data + PADDING), np.uint8))
    return [data[start:end].decode() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


_CLASS_OF = CLASSES.data


def class_of(chunk: str) -> int:
    """LETTER for a word, UNSPACED for a character that is a word by itself."""
    return _CLASS_OF[ord(chunk[0])]
