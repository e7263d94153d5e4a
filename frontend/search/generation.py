"""An open generation, with the structures that depend on its index alone. Each is built when it is first used."""

import os
import weakref
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from frontend.search.ranking.rankers import Rankers
from frontend.search.suggest.spelling import Speller
from frontend.search.upgrading import open_index
from index_builder.collection.journal import RECORDS


class OpenGeneration:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.records: int | None = None  # held open, since a generation in use may be deleted
        with suppress(OSError):  # searching needs only the index
            self.records = os.open(folder / RECORDS, os.O_RDONLY)
            weakref.finalize(self, os.close, self.records)
        self.index = open_index(folder)
        self.rankers = Rankers(self.index, folder)

    @cached_property
    def page_speller(self) -> Speller:
        return Speller(self.index.pages)

    @cached_property
    def image_speller(self) -> Speller:
        return Speller(self.index.images)
