"""What a query is matched against: the pages or the images of an index, less what the blacklists keep out."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from frontend.search.matching.bitmaps import bitmap_of, bitmap_with
from frontend.search.matching.blocked_words import BlockedWords
from frontend.search.matching.memo import Memo
from frontend.search.matching.parts import Leaf, WeightedPart
from frontend.search.query.tree import Filter, Prefix, Words
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.rules import Blacklists

_FILTERS_KEPT = 32
_LEAF_BYTES, _WEIGHT_BYTES = 5 << 20, 4 << 20  # in each of two generations
WORDS_KEPT = 1 << 12


class CorpusReader:
    """A document is *live* if no URL rule blocks it. `passes` gives a flag for each document that passes a filter.

    `hidden` has the lines that some documents must not show or be found by.
    """

    def __init__(
        self,
        corpus: Corpus,
        blacklists: Blacklists,
        is_live: Array,
        passes: Callable[[Filter], Array],
        hidden: dict[int, list[int]] | None = None,
    ) -> None:
        self.corpus, self.blacklists = corpus.without_lines(hidden) if hidden else corpus, blacklists
        # For these, the posting lists are not exact.
        self.edited = bitmap_with(np.array([*hidden]), corpus.size) if hidden else None
        self.is_live, self.live = is_live, bitmap_of(is_live)
        self.filtered: Callable[[Filter], Array] = lru_cache(_FILTERS_KEPT)(
            lambda node: bitmap_of(passes(node))
        )
        self.look_up = lru_cache(WORDS_KEPT)(corpus.vocabulary.look_up)
        self.leaves: Memo[Words, Leaf] = Memo(_LEAF_BYTES)
        self.weighted_parts: Memo[tuple[Words | Prefix, bool], WeightedPart] = Memo(_WEIGHT_BYTES)

    @cached_property
    def everything(self) -> Array:
        return bitmap_of(np.ones(self.corpus.size, bool))

    @cached_property
    def blocked(self) -> Array:
        return bitmap_of(~self.is_live)

    @cached_property
    def blocked_words(self) -> BlockedWords:
        return BlockedWords(self.corpus, self.blacklists.words)
