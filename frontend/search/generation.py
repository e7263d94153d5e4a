"""An open generation, with the structures that depend on its index alone. Each is built when it is first used."""

import os
import weakref
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from frontend.search.ranking.by_words import ImageRanker, WordRanker
from frontend.search.ranking.priors import page_priors
from frontend.search.ranking.ranker import Ranker
from frontend.search.suggest.spelling import Speller
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX
from index_builder.format.index import Index


class OpenGeneration:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.records: int | None = None  # held open, since a generation in use may be deleted
        with suppress(OSError):  # searching needs only the index
            self.records = os.open(folder / RECORDS, os.O_RDONLY)
            weakref.finalize(self, os.close, self.records)
        self.index = Index(folder / INDEX)

    @cached_property
    def page_ranker(self) -> Ranker:
        return WordRanker(self.index.pages, page_priors(self.index))

    @cached_property
    def image_ranker(self) -> Ranker:
        return ImageRanker(self.index)

    @cached_property
    def page_speller(self) -> Speller:
        return Speller(self.index.pages)

    @cached_property
    def image_speller(self) -> Speller:
        return Speller(self.index.images)
