"""What is worked out about one part of a query, such as a word, and kept for later queries."""

from typing import NamedTuple

from msgspec import Struct

from frontend.search.query.tree import Words
from index_builder.arrays import Array
from index_builder.format.vocabulary import DictionaryEntry

WORD_BYTES, SPELLING_BYTES = 1000, 100  # roughly what each takes in memory

Name = dict[int, int]  # the sum of some words' term codes, in each language that has them all


class PhraseDocuments(NamedTuple):
    """The documents that have a phrase in their own content, and anywhere. They are few, so only those 64-bit words
    of the two bitmaps are kept that are not zero."""

    places: Array
    own: Array
    anywhere: Array


class Variant(NamedTuple):
    """Words that some documents have in place of the typed ones: a synonym, or another way to write them."""

    words: Words
    document_count: int
    documents: PhraseDocuments | None  # so that a phrase is sought once


class Form(Struct, gc=False):
    """The typed words, or one variant of them. A blocked phrase has one slot, which nothing fills."""

    slots: list[Array]  # the spellings that may stand at each place
    lists: list[dict[int, Array]]  # for each place, the posting lists by reach
    field: str
    is_listed: bool  # whatever is in the posting lists matches


class Leaf(Struct, gc=False):
    entries: list[DictionaryEntry]
    form: Form
    variants: list[tuple[Variant, Form]]
    may_be_context: bool
    may_be_repeated: bool  # or context


class Slot(NamedTuple):
    """One place in the query."""

    words: list[int]  # those that may fill it
    as_typed: list[int]
    weight: float


class WeightedPart:
    def __init__(self) -> None:
        self.weights: list[tuple[tuple[int, ...], float]] = []  # of the terms that one word stands for
        self.other_weights: list[tuple[int, float]] = []  # of the terms of variants and completions
        self.slots: list[Slot] = []
        self.variants: dict[Words, list[Slot]] = {}
        self.name: Name | None = None  # a prefix has none
        self.other_names: list[Name] = []
        self.is_complete = True  # every word that can match has a slot
