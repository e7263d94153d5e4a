"""Text as numbers: documents or plain strings, each with a small dictionary of its own."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.interning import Interner, Table, intern
from index_builder.format.strings import Strings
from index_builder.jit.instructions import PADDING
from index_builder.jit.kernels import kernel
from index_builder.text.chunks import CLASSES, cut


class Encoded(NamedTuple):
    dictionary: Strings
    languages: Array  # of each string in the dictionary
    numbers: Array

    def renumbering(self, shared: Interner) -> Array:
        """What each of this dictionary's numbers is in a shared one."""
        return shared.add(self.dictionary, self.languages)


class Listed(NamedTuple):
    """Some strings from each page."""

    strings: Encoded
    counts: Array


class Lister:
    """Gathers those. Each page's are joined at once, while they are in the processor's cache."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._counts: list[int] = []

    def add(self, strings: list[str]) -> None:
        self._counts.append(len(strings))
        if strings:
            piece = "\0".join(strings)
            is_clear = piece.count("\0") < len(strings)
            self._pieces.append(piece if is_clear else "\0".join([it.replace("\0", " ") for it in strings]))

    def listed(self) -> Listed:
        data = np.frombuffer(bytearray(b"\0".join([b"", *map(str.encode, self._pieces), PADDING])), np.uint8)
        edges = np.flatnonzero(data[: -len(PADDING)] == 0)
        interner = Interner(min(len(edges), 1 << 15))
        numbers = interner.add_ranges(data, edges[:-1] + 1, edges[1:])
        return Listed(
            Encoded(interner.strings, interner.languages, numbers), np.array(self._counts, np.int64)
        )


def encode_strings(strings: list[str]) -> Encoded:
    lister = Lister()
    lister.add(strings)
    return lister.listed().strings


class Chunked(NamedTuple):
    chunks: Encoded
    offsets: Array  # where each document starts
    uses: Array  # of each chunk in the dictionary


class _Room(NamedTuple):
    """For the chunks of one document."""

    starts: Array
    ends: Array
    languages: Array


def encode_documents(documents: Strings, languages: Array) -> Chunked:
    """Cut documents, each of which starts with a line break, into chunks."""
    size, longest = int(documents.offsets[-1]), int(np.diff(documents.offsets).max(initial=0))
    interner, done = Interner(min(size // 64, 1 << 16)), 0
    numbers, offsets = np.empty(size, np.int32), np.zeros(documents.size + 1, np.int64)
    room = _Room(np.empty(longest, np.int64), np.empty(longest, np.int64), np.empty(longest, np.uint8))
    while (
        done := _encode(interner.table, documents, languages, CLASSES, room, done, numbers, offsets)
    ) < len(languages):
        interner.grow()
    numbers, uses = numbers[: offsets[-1]], np.zeros(interner.size, np.int64)
    _count(numbers, uses)
    return Chunked(
        Encoded(interner.strings, interner.languages, numbers.astype(np.min_scalar_type(len(uses)))),
        offsets,
        uses,
    )


@kernel
def _encode(
    table: Table,
    documents: Strings,
    languages: Array,
    classes: Array,
    room: _Room,
    done: int,
    numbers: Array,
    offsets: Array,
) -> int:
    """Goes on until the table is full. Returns how many documents are done."""
    (text, bounds), (starts, ends, chunk_languages) = documents, room
    for document in range(done, len(languages)):
        count = cut(text, classes, bounds[document], bounds[document + 1], starts, ends)
        for chunk in range(count):
            chunk_languages[chunk] = languages[document]
        if (
            intern(table, text, starts[:count], ends[:count], chunk_languages, numbers[offsets[document] :])
            < count
        ):
            return document
        offsets[document + 1] = offsets[document] + count
    return len(languages)


@kernel
def _count(numbers: Array, uses: Array) -> None:
    for number in numbers:
        uses[np.uintp(number)] += 1
