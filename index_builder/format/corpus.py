"""One searchable set of documents. An index has two: the pages, and each use of an image on a page."""

import copy
from functools import cached_property
from typing import Self

import numpy as np

from index_builder.arrays import Array, offsets_of
from index_builder.format.anchors import Anchors
from index_builder.format.codecs.binary_search import lower_bound
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import Strings
from index_builder.format.container import Container
from index_builder.format.lines import BOILERPLATE, CONTEXT, GAP, HIDDEN, LINE_KINDS, REPEATED_NO_SNIPPET
from index_builder.format.names import Names
from index_builder.format.pairs import Pairs
from index_builder.format.postings import Postings, read_ranks
from index_builder.format.stored_text import StoredText, count_tokens
from index_builder.format.vocabulary import Vocabulary
from index_builder.jit.kernels import kernel

# How far a search reaches: the last of the kinds of line that it reads.
OWN, WITH_CONTEXT, EVERYWHERE = BOILERPLATE, CONTEXT, REPEATED_NO_SNIPPET


class Corpus:
    def __init__(self, container: Container, name: str) -> None:
        self._container, self._name = container, name
        self.vocabulary = Vocabulary(container, f"{name}.vocabulary")
        self.postings = Postings.read(container, f"{name}.postings")
        self.text = StoredText.read(container, f"{name}.text")  # every line but the URL
        self.names = Names.read(container, f"{name}.names")
        self.size = self.postings.lists.universe
        self.ranks = read_ranks(container, f"{name}.postings", self.size)
        self.average_sizes: list[float] = container.values[f"{name}.average_sizes"]  # of each kind of line
        # After each term's own posting list come those of the terms in context, then in repeated lines.
        self._context = container.unpacked(f"{name}.context_terms").astype(np.int32, copy=False)
        self._repeated = container.unpacked(f"{name}.repeated_terms").astype(np.int32, copy=False)
        self.has_context = len(self._context) > 0

    def lists_of(self, terms: list[int] | Array) -> dict[int, Array]:
        """For each reach, the posting lists of the documents that have some terms in a line within it."""
        lists = np.empty(3 * len(terms), np.int64)
        lists[: len(terms)] = terms
        first = self.vocabulary.terms.size
        in_context = _add_known(self._context, first, lists, len(terms), len(terms))
        end = _add_known(self._repeated, first + len(self._context), lists, len(terms), in_context)
        return {OWN: lists[: len(terms)], WITH_CONTEXT: lists[:in_context], EVERYWHERE: lists[:end]}

    def without_lines(self, hidden: dict[int, list[int]]) -> Self:
        """A copy in which some documents' lines are HIDDEN. Its posting lists still have their words."""
        edited, firsts = copy.copy(self), self._container.editable(f"{self._name}.text.firsts")
        edited.text = self.text._replace(firsts=firsts)
        for document, numbers in hidden.items():
            tokens = firsts[self.text.starts[document] : self.text.starts[document + 1]]
            lines = np.flatnonzero(tokens < LINE_KINDS)
            tokens[lines[np.argmax(tokens[lines] == GAP) + 1 :][numbers]] = HIDDEN
        return edited

    @cached_property
    def titles(self) -> StoredText:
        """They are in `text` too, but too far apart to be scanned quickly."""
        return StoredText.read(self._container, f"{self._name}.titles")

    @cached_property
    def urls(self) -> StoredText:
        return StoredText.read(self._container, f"{self._name}.urls")

    def is_in_text(self, word: int) -> bool:
        """Whether a document has it elsewhere than in its URL."""
        return bool(self._are_in_text[word])

    @cached_property
    def _are_in_text(self) -> Array:
        in_urls, (offsets, tokens) = np.zeros(len(self.first_bytes), np.uint32), self.word_tokens
        count_tokens(self.urls, in_urls)
        flags: Array = self.vocabulary.uses > np.diff(offsets_of(in_urls[tokens])[offsets])
        return flags

    @cached_property
    def word_tokens(self) -> Groups:
        return self.read_token_words().inverted(self.vocabulary.words.size)

    def read_token_words(self) -> Groups:
        return Groups.read(self._container, f"{self._name}.tokens.words")

    @cached_property
    def first_bytes(self) -> Array:
        """By token."""
        return self.text.code.first_bytes()

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.read(self._container, f"{self._name}.pairs")

    @cached_property
    def spellings(self) -> Strings:
        """By token."""
        return Strings.read(self._container, f"{self._name}.tokens.spellings")

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors.read(self._container, f"{self._name}.anchors")


@kernel
def _add_known(known: Array, first: int, lists: Array, terms: int, size: int) -> int:
    """`lists` starts with some terms. For each that is in `known`, add `first` + its place. Returns the new size."""
    for term in lists[:terms]:
        place = lower_bound(known, 0, len(known), term)
        if place < len(known) and known[place] == term:
            lists[size], size = first + place, size + 1
    return size
