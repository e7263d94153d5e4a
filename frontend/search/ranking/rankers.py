"""The rankers of one index, and the dates and vectors that they read. Each is built when it is first used."""

from functools import cached_property
from pathlib import Path

import numpy as np

from frontend.search.ranking.by_words import ImageRanker, WordRanker
from frontend.search.ranking.priors import page_priors
from frontend.search.ranking.ranker import Ranker
from index_builder.arrays import Array
from index_builder.errors import OrbwebError
from index_builder.format.index import Index
from index_builder.meaning.reader import VectorIndex


class Rankers:
    def __init__(self, index: Index, folder: Path) -> None:
        self._index, self._folder = index, folder
        self.problem = ""  # why the vectors cannot be used

    @cached_property
    def vectors(self) -> VectorIndex | None:
        """Without them, search works by words."""
        try:
            return VectorIndex.open(self._folder)
        except (OrbwebError, OSError) as error:
            self.problem = f"Search works by words alone. {error}"
            return None

    @cached_property
    def moments(self) -> Array:
        """Each page's date, in minutes since 1900, or 0."""
        moments: Array = (
            self._index.numbers["days"].astype(np.int32) * (24 * 60) + self._index.numbers["minutes"]
        )
        return moments

    @cached_property
    def has_dates(self) -> bool:
        return bool(self.moments.any())

    @cached_property
    def image_moments(self) -> Array:
        return self.moments.take(self._index.use_pages)

    @cached_property
    def pages(self) -> WordRanker:
        return WordRanker(self._index.pages, page_priors(self._index), self.moments)

    @cached_property
    def images(self) -> Ranker:
        return ImageRanker(self._index)
