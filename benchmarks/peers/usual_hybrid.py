"""The hybrid that most engines offer: BM25, one vector a page, and reciprocal rank fusion (Cormack et al., 2009)."""

from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.peers.tantivy_index import Tantivy
from index_builder.meaning.model import Model
from index_builder.meaning.vector_file import unit_vectors
from index_builder.records import Page, read_pages

_DEPTH, _DAMPING = 100, 60


class UsualHybrid:
    """It has Orbweb's model, which reads each page's title and the start of its main text."""

    def __init__(self, records: Path, words: Tantivy, model: Model) -> None:
        pages = [*read_pages(records)]
        self._urls, self._words, self._model = [page.url for page in pages], words, model
        self._vectors = unit_vectors(model.embed_passages([*map(_main_text, pages)]))

    def rank(self, query: str) -> list[str]:
        nearest = np.argsort(-(self._vectors @ self._model.embed_query(query)))[:_DEPTH]
        scores: Counter[str] = Counter()
        for urls in (
            self._words.rank(query, match_all=False, limit=_DEPTH),
            [self._urls[n] for n in nearest],
        ):
            scores.update({url: 1 / (_DAMPING + rank) for rank, url in enumerate(urls, 1)})
        return [url for url, _ in scores.most_common(10)]


def _main_text(page: Page) -> str:
    lines = page.text.split("\n")
    for first, end in reversed(page.boilerplate):
        del lines[first:end]
    return " ".join([f"{page.title}.", *lines])
