"""The one analyzer: which words a chunk holds, for pages and queries alike.

A chunk's *atoms* are its pieces between punctuation, and each takes one position: `os.path.join` has three.
They don't depend on letter case, so a query finds them however it is typed. Its *extras* are the other words
that find it, and share an atom's position: the *whole* compound, and the *parts* of an atom, such as `hash` and
`map` in `HashMap`, or `c` in `C++`.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import TypeVar
from urllib.parse import unquote

import numpy as np

from index_builder.arrays import Array, offsets_of
from index_builder.jit.instructions import PADDING
from index_builder.jit.kernels import inlined, kernel
from index_builder.records import Image
from index_builder.text.chunks import (
    CLASSES,
    HASH,
    JOINER,
    LETTER,
    MARK,
    PLUS,
    UNSPACED,
    character_at,
    each_chunk,
)
from index_builder.text.folding import APOSTROPHES, INVISIBLE

CHUNK, START, END, PLACE, ROLE = range(5)
ATOM, PART, WHOLE = range(3)

_Result = TypeVar("_Result")
_CHUNKS_AT_ONCE = 1 << 13
_LONGEST_CACHED = 64  # characters
_UNDERSCORE, _DOT, _HYPHEN = b"_.-"
_AS_WRITTEN = str.maketrans(dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys(INVISIBLE, ""))


def find_words(text: Array, offsets: Array) -> Array:
    """A row for each word of some chunks: its chunk, its bytes in the text, the atom it stands at, and its role."""
    rows = np.empty((3 * int(offsets[-1] - offsets[0]), 5), np.int64)
    return rows[: _find_words(text, CLASSES, offsets, rows)]


def as_written(word: str) -> str:
    return (word if word.isascii() else word.translate(_AS_WRITTEN)).lower()


def _cached_if_short(function: Callable[[str], _Result]) -> Callable[[str], _Result]:
    """A long chunk may hold thousands of words, so a cache of those would have no bound in bytes."""
    cached = lru_cache(1 << 14)(function)
    return lambda chunk: cached(chunk) if len(chunk) <= _LONGEST_CACHED else function(chunk)


@_cached_if_short
def analyze(chunk: str) -> tuple[list[str], list[tuple[int, str]]]:
    """One chunk's atoms, and its extras with the atom that each starts at."""
    words = [(role, place, as_written(chunk[start:end])) for start, end, place, role in word_spans(chunk)]
    atoms = [word for role, _, word in words if role == ATOM]
    return atoms, [(place, word) for role, place, word in words if role != ATOM]


@_cached_if_short
def atom_spans(chunk: str) -> list[tuple[int, int]]:
    return [(start, end) for start, end, _, role in word_spans(chunk) if role == ATOM]


def word_spans(chunk: str) -> list[list[int]]:
    """For each word of a chunk: its start and end in characters, the atom that it stands at, and its role."""
    data = chunk.encode()
    text = np.frombuffer(bytearray(data + PADDING), np.uint8)
    rows = find_words(text, np.array([0, len(data)]))[:, START:]
    if len(data) > len(chunk):
        rows[:, :2] = np.flatnonzero(text & 0xC0 != 0x80).searchsorted(rows[:, :2])
    words: list[list[int]] = rows.tolist()
    return words


@kernel
def _find_words(text: Array, classes: Array, offsets: Array, rows: Array) -> int:
    count = 0
    for chunk in range(len(offsets) - 1):
        start, end = offsets[chunk], offsets[chunk + 1]
        kind = character_at(text, classes, start)[0]
        if kind == UNSPACED:
            count = _add(rows, count, chunk, start, end, 0, ATOM)
        at = name_start = start if kind == LETTER else end
        place = name_place = 0
        has_underscore = is_compound = False
        while at < end:
            kind, after = character_at(text, classes, at)
            if kind == LETTER and text[at] != _UNDERSCORE:
                letters_end, after = _atom_end(text, classes, at, end)
                count = _add(rows, count, chunk, at, after, place, ATOM)
                count = _add_parts(text, rows, count, chunk, at, letters_end, after, place)
                place += 1
            else:
                is_compound = True
                has_underscore |= text[at] == _UNDERSCORE
            if text[at] == _DOT or (after == end and name_start > start):
                if has_underscore and place > name_place:  # `max_retries` in `client.max_retries`
                    count = _add(
                        rows, count, chunk, name_start, at if text[at] == _DOT else end, name_place, WHOLE
                    )
                name_start, name_place, has_underscore = after, place, False
            at = after
        if place > 1 or (place and is_compound):
            count = _add(rows, count, chunk, start, end, 0, WHOLE)
    return count


@inlined
def _atom_end(text: Array, classes: Array, at: int, end: int) -> tuple[int, int]:
    """Where an atom's letters end, with any possessive; and where it ends, with any `++` or `#`."""
    while at < end:
        kind, after = character_at(text, classes, at)
        if kind >= MARK and text[at] != _UNDERSCORE:
            at = after
            continue
        is_hyphen = text[at] == _HYPHEN or (text[at + 1] == 0x80 and text[at + 2] == 0x90)
        if kind == JOINER and not is_hyphen and text[at] != _DOT and text[after] | 0x20 == 0x73:
            is_last = after + 1 == end or text[after + 1] == _UNDERSCORE
            if is_last or character_at(text, classes, after + 1)[0] < MARK:
                return after + 1, after + 1
        return at, at + 2 * (text[at] == PLUS) + (text[at] == HASH)
    return at, at


@inlined
def _add_parts(
    text: Array, rows: Array, count: int, chunk: int, start: int, end: int, atom_end: int, place: int
) -> int:
    first = start
    for at in range(start + 1, end):
        if _is_upper(text[at]):
            ends_capitals = (
                at + 2 < end
                and _is_upper(text[at - 1])
                and _is_lower(text[at + 1])
                and _is_lower(text[at + 2])
            )
            if ends_capitals or _is_lower(text[at - 1]) or 0x30 <= text[at - 1] <= 0x39:
                count = _add(rows, count, chunk, first, at, place, PART)
                first = at
    return _add(rows, count, chunk, first, end, place, PART) if first > start or end < atom_end else count


@inlined
def _is_upper(byte: int) -> bool:
    return 0x41 <= byte <= 0x5A


@inlined
def _is_lower(byte: int) -> bool:
    return 0x61 <= byte <= 0x7A


@inlined
def _add(rows: Array, count: int, chunk: int, start: int, end: int, place: int, role: int) -> int:
    rows[count, CHUNK], rows[count, START], rows[count, END] = chunk, start, end
    rows[count, PLACE], rows[count, ROLE] = place, role
    return count + 1


def words_of(text: str) -> list[str]:
    """Every different word that finds this text. A long text is analyzed a batch of chunks at a time."""
    every_chunk, words = each_chunk(text), dict[str, None]()
    while chunks := list(map(str.encode, dict.fromkeys(islice(every_chunk, _CHUNKS_AT_ONCE)))):
        data, offsets = b"".join(chunks), offsets_of(list(map(len, chunks)))
        rows = find_words(np.frombuffer(bytearray(data + PADDING), np.uint8), offsets)
        for start, end in zip(rows[:, START].tolist(), rows[:, END].tolist(), strict=True):
            words[as_written(data[start:end].decode())] = None
    return list(words)


def in_pieces(address: str) -> str:
    """A URL or a fragment with its compounds taken apart. No other page has them whole, so they are not kept."""
    return address.replace(".", " ").replace("-", " ").replace("_", " ").replace("\n", " ")


def file_name(url: str) -> tuple[str, str]:
    """The last name in a URL's path, decoded, and its extension in lower case."""
    path = url.partition("#")[0].partition("?")[0].split("://", 1)[-1].partition("/")[2]
    name = unquote(path.rpartition("/")[2])
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot and extension.isalnum() and len(extension) <= 5 else (name, "")


def image_words(image: Image) -> list[str]:
    return words_of(f"{image.alt}\n{file_name(image.url)[0]}")
