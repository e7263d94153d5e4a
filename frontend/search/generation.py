"""An open generation, with the structures that depend on its index alone. Each is built when it is first used."""

import os
import weakref
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from frontend.search.ranking.by_words import ImageRanker, WordRanker
from frontend.search.ranking.priors import page_priors
from frontend.search.ranking.ranker import Ranker
from frontend.search.suggest.spelling import Speller
from frontend.search.upgrading import open_index
from index_builder.arrays import Array
from index_builder.collection.journal import RECORDS
from index_builder.errors import OrbwebError
from index_builder.meaning.reader import VectorIndex


class OpenGeneration:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.records: int | None = None  # held open, since a generation in use may be deleted
        with suppress(OSError):  # searching needs only the index
            self.records = os.open(folder / RECORDS, os.O_RDONLY)
            weakref.finalize(self, os.close, self.records)
        self.index = open_index(folder)
        self.problem = ""  # why its vectors cannot be used

    @cached_property
    def vectors(self) -> VectorIndex | None:
        """Without them, search works by words."""
        try:
            return VectorIndex.open(self.folder)
        except (OrbwebError, OSError) as error:
            self.problem = f"Search works by words alone. {error}"
            return None

    @cached_property
    def moments(self) -> Array:
        """Each page's date, in minutes since 1900, or 0."""
        moments: Array = (
            self.index.numbers["days"].astype(np.int32) * (24 * 60) + self.index.numbers["minutes"]
        )
        return moments

    @cached_property
    def has_dates(self) -> bool:
        return bool(self.moments.any())

    @cached_property
    def image_moments(self) -> Array:
        return self.moments.take(self.index.use_pages)

    @cached_property
    def page_ranker(self) -> WordRanker:
        return WordRanker(self.index.pages, page_priors(self.index), self.moments)

    @cached_property
    def image_ranker(self) -> Ranker:
        return ImageRanker(self.index)

    @cached_property
    def page_speller(self) -> Speller:
        return Speller(self.index.pages)

    @cached_property
    def image_speller(self) -> Speller:
        return Speller(self.index.images)
