"""Dictionary encoding within a segment: documents become chunk numbers, and lists become string numbers."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.interning import HashTable, Interner, intern
from index_builder.format.codecs.strings import Strings
from index_builder.jit.instructions import PADDING
from index_builder.jit.kernels import kernel
from index_builder.text.chunks import CLASSES, cut


class EncodedStrings(NamedTuple):
    dictionary: Strings
    languages: Array  # of each string in the dictionary
    numbers: Array

    def renumbering(self, shared: Interner) -> Array:
        """What each of this dictionary's numbers is in a shared one."""
        return shared.add(self.dictionary, self.languages)

    def numbers_in(self, shared: Interner) -> Array:
        """The same strings, as numbers in a shared dictionary."""
        numbers: Array = self.renumbering(shared)[self.numbers]
        return numbers


class EncodedLists(NamedTuple):
    """A list of strings for each page, such as the URLs that it links to."""

    strings: EncodedStrings
    counts: Array


class ListEncoder:
    """Builds EncodedLists. Strings are joined as they come, with a zero byte after each."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self._counts: list[int] = []

    def add(self, strings: list[str], counts: list[int]) -> None:
        """The strings of some pages, and how many each page has."""
        self._counts += counts
        if strings:
            piece = "\0".join(strings).encode()
            if len(piece) - np.count_nonzero(np.frombuffer(piece, np.uint8)) >= len(strings):
                piece = "\0".join([string.replace("\0", " ") for string in strings]).encode()
            self._pieces.append(piece)

    def encoded(self) -> EncodedLists:
        data = np.frombuffer(bytearray(b"\0").join([b"", *self._pieces, PADDING]), np.uint8)
        edges = np.flatnonzero(data[: -len(PADDING)] == 0)
        interner = Interner(min(len(edges), 1 << 15))
        numbers = interner.add_ranges(data, edges[:-1] + 1, edges[1:])
        return EncodedLists(
            EncodedStrings(interner.strings, interner.languages, numbers), np.array(self._counts, np.int64)
        )


class EncodedText(NamedTuple):
    chunks: EncodedStrings
    offsets: Array  # where each document starts
    uses: Array  # of each chunk in the dictionary


class _Scratch(NamedTuple):
    """The chunks of the document that is being cut."""

    starts: Array
    ends: Array
    languages: Array


def encode_documents(documents: Strings, languages: Array) -> EncodedText:
    """Cut documents, each of which starts with a line break, into chunks."""
    size, longest = int(documents.offsets[-1]), int(np.diff(documents.offsets).max(initial=0))
    interner, done = Interner(min(size // 64, 1 << 16)), 0
    numbers, offsets = np.empty(size, np.int32), np.zeros(documents.size + 1, np.int64)
    scratch = _Scratch(np.empty(longest, np.int64), np.empty(longest, np.int64), np.empty(longest, np.uint8))
    while (
        done := _encode(interner.table, documents, languages, CLASSES, scratch, done, numbers, offsets)
    ) < len(languages):
        interner.grow()
    numbers, uses = numbers[: offsets[-1]], np.zeros(interner.size, np.int64)
    _count(numbers, uses)
    return EncodedText(
        EncodedStrings(interner.strings, interner.languages, numbers.astype(np.min_scalar_type(len(uses)))),
        offsets,
        uses,
    )


@kernel
def _encode(
    table: HashTable,
    documents: Strings,
    languages: Array,
    classes: Array,
    scratch: _Scratch,
    done: int,
    numbers: Array,
    offsets: Array,
) -> int:
    """Continue from document `done`, stopping early if the table is full. Returns how many are done."""
    (text, bounds), (starts, ends, chunk_languages) = documents, scratch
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
