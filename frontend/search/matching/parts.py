"""What is worked out about one part of a query, such as a word, and kept for later queries."""

from typing import NamedTuple

from msgspec import Struct

from frontend.search.query.tree import Words
from index_builder.arrays import Array

WORD_BYTES, SPELLING_BYTES = 1200, 24  # roughly what each takes in memory

Name = dict[int, int]  # the sum of some words' term codes, in each language that has them all


class PhraseDocuments(NamedTuple):
    """The documents that have a phrase in their own content, and those that have it only elsewhere. They are few,
    so of the two bitmaps only the 64-bit words at some places are kept."""

    places: Array
    own: Array
    elsewhere: Array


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
    typed_uses: list[int]  # of each word
    form: Form
    variants: list[tuple[Variant, Form]]
    may_be_context: bool
    may_be_repeated: bool  # or context
    size: int = 0


class Slot(Struct, gc=False):
    """One place in the query."""

    words: Array  # those that may fill it
    run: bytes  # the same, for a token filter
    weight: float


class WeightedPart(Struct, gc=False):
    sort_key: bytes
    is_noise: bool
    weights: list[tuple[tuple[int, ...], float]] = []  # of the terms that one word stands for
    other_weights: list[tuple[int, float]] = []  # of the terms of variants and completions
    slots: list[Slot] = []
    variants: dict[Words, list[Slot]] = {}
    name: Name | None = None  # a prefix has none
    other_names: list[Name] = []
    is_complete: bool = True  # every word that can match has a slot
    size: int = 0
