"""One searchable set of documents. An index has two: the pages, and each use of an image on a page."""

from functools import cached_property

import numpy as np

from index_builder.format.blocks import StringBlocks
from index_builder.format.container import Container
from index_builder.format.elias_fano import Lists
from index_builder.format.lines import OPENING_LINES
from index_builder.format.names import Names
from index_builder.format.outline import Outline
from index_builder.format.postings import Postings
from index_builder.format.stored_text import StoredText
from index_builder.format.vocabulary import Vocabulary
from index_builder.kernels import Array


class Corpus:
    def __init__(self, container: Container, name: str) -> None:
        self._container, self._name = container, name
        self.vocabulary = Vocabulary(container, f"{name}.vocabulary")
        self.postings = Postings.read(container, f"{name}.postings")
        # For each word, its positions. They run on from one document to the next, so there is one list a word.
        self.positions = Lists.read(container, f"{name}.positions")
        self.outline = Outline.read(container, f"{name}.outline")
        self.names = Names.read(container, f"{name}.names")
        self.size = self.postings.lists.universe
        self.longest: int = container.values[f"{name}.outline.longest"]
        self.average_sizes: list[float] = container.values[f"{name}.average_sizes"]  # of each kind of line

    def uses_of(self, term: int) -> int:
        return sum(map(self.positions.lengths.item, self.vocabulary.words_of(term)))

    @cached_property
    def landmarks(self) -> tuple[Array, int]:
        """The document at every so many positions, and the shift that turns a position into such a place."""
        shift = max((self.positions.universe // max(self.size, 1)).bit_length() - 1, 0)
        later_starts = self.outline.openings[OPENING_LINES::OPENING_LINES]
        places = (self.positions.universe >> shift) + 2
        return np.cumsum(np.bincount(-(-later_starts >> shift), minlength=places), dtype=np.int32), shift

    @cached_property
    def text(self) -> StoredText:
        return StoredText(self._container, f"{self._name}.text")

    @cached_property
    def fragments(self) -> StringBlocks:
        return StringBlocks(self._container, f"{self._name}.outline.fragments")
