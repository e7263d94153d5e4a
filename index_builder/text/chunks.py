"""Cuts UTF-8 text into chunks: the units of the dictionary, and of the stored text.

A chunk is a word with its inner punctuation (`os.path.join`, `C++`), one character of a script that is
written without spaces, a line break, or a run of anything else. The chunks spell the text exactly, except
that a single space between two words is implied.
"""

import unicodedata
from collections.abc import Iterator

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.instructions import PADDING, bytes_between, lowest_one
from index_builder.jit.kernels import inlined, kernel, wide
from index_builder.jit.utf8 import decode_character
from index_builder.text.folding import APOSTROPHES, INVISIBLE

OTHER, JOINER, BREAK, UNSPACED, MARK, LETTER = range(6)
JOINERS = ".-\u2010" + APOSTROPHES
SPACE, PLUS, HASH = b" +#"
_WINDOW = 1 << 14  # bytes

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
    point, after = decode_character(text, at, len(text))
    return wide(classes[np.uintp(point)]), after


@inlined
def _letters(text: Array, at: int) -> int:
    """A bit for each of 64 bytes that is an ASCII letter."""
    return bytes_between(text, at, 0x41, 0x5B) | bytes_between(text, at, 0x61, 0x7B)


@inlined
def _word_end(text: Array, classes: Array, start: int, at: int) -> int:
    while True:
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
def cut(text: Array, classes: Array, at: int, size: int, starts: Array, ends: Array) -> int:
    """Note where each chunk of `text[at:size]` starts and ends, and return how many there are."""
    count = 0
    while at < size:
        start = at
        kind, at = character_at(text, classes, at)
        if kind == LETTER:
            # Skip ahead over ASCII letters, and over the spaces between them, each of which ends a chunk.
            letters = _letters(text, at)
            spaces = bytes_between(text, at, SPACE, SPACE + 1) & letters >> 1 & (1 << 62) - 1
            skipped = lowest_one(~(letters | spaces))
            spaces &= (1 << min(skipped, 62)) - 1
            while spaces:
                starts[np.uintp(count)], ends[np.uintp(count)] = start, at + lowest_one(spaces)
                start, count = at + lowest_one(spaces) + 1, count + 1
                spaces &= spaces - 1
            at = _word_end(text, classes, start, at + skipped)
        elif kind != BREAK:
            while at < size:
                following, after = character_at(text, classes, at)
                if following != MARK and (kind == UNSPACED or following > JOINER):
                    break
                at = after
        starts[np.uintp(count)], ends[np.uintp(count)] = start, at
        count += 1
        if kind == LETTER and text[at] == SPACE and character_at(text, classes, at + 1)[0] == LETTER:
            at += 1
    return count


def each_chunk(text: str) -> Iterator[str]:
    """A long text is cut a window at a time. Only a run of separators or marks that fills a window is split."""
    data, at = text.encode(errors="replace"), 0
    padded = np.frombuffer(bytearray(data + PADDING), np.uint8)
    most = min(len(data), _WINDOW + 64)  # `cut` may read 64 bytes past a window
    all_starts, all_ends = np.empty(most, np.int64), np.empty(most, np.int64)
    while at < len(data):
        count = cut(padded, CLASSES, at, min(at + _WINDOW, len(data)), all_starts, all_ends)
        starts, ends = all_starts[:count].tolist(), all_ends[:count].tolist()
        at = ends[-1]
        if at < len(data) and count > 1:  # the window's end may have cut the last chunk short
            at, _ = starts.pop(), ends.pop()
        yield from [data[start:end].decode() for start, end in zip(starts, ends, strict=True)]


def chunks_of(text: str) -> list[str]:
    return list(each_chunk(text))


_CLASS_OF = CLASSES.data


def class_of(chunk: str) -> int:
    """LETTER for a word, UNSPACED for a character that is a word by itself."""
    return _CLASS_OF[ord(chunk[0])]
