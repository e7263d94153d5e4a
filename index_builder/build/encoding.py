"""Text as numbers: documents or plain strings, each with a small dictionary of its own."""

from typing import NamedTuple

import numpy as np

from index_builder.build.interning import Interner
from index_builder.format.strings import Strings
from index_builder.kernels import Array
from index_builder.text.chunks import chunk_bounds


class Encoded(NamedTuple):
    dictionary: Strings
    languages: Array  # of each string in the dictionary
    numbers: Array

    def renumbering(self, shared: Interner) -> Array:
        """What each of this dictionary's numbers is in a shared one."""
        return shared.add(self.dictionary, self.languages)


def encode_strings(strings: list[str]) -> Encoded:
    interner = Interner(min(len(strings), 1 << 15))
    numbers = interner.add(Strings.of(strings))
    return Encoded(interner.strings, interner.languages, numbers)


def encode_documents(documents: Strings, languages: Array) -> tuple[Encoded, Array]:
    """Cut documents, each of which starts with a line break, into chunks. Also returns where each one starts."""
    starts, ends = chunk_bounds(documents.data)
    offsets = starts.searchsorted(documents.offsets)
    interner = Interner(len(starts) // 20)
    numbers = interner.add_ranges(documents.data, starts, ends, np.repeat(languages, np.diff(offsets)))
    return Encoded(interner.strings, interner.languages, numbers), offsets
