"""What `match=auto` found out about the pages that it ranked by meaning and words together."""

import numpy as np
from msgspec import Struct

from frontend.search.matching.matcher import Matches
from frontend.search.ranking.coverage import Coverage
from frontend.search.ranking.ranker import POINT
from frontend.search.ranking.top_k import documents_of, with_documents
from index_builder.arrays import Array


class Fusion(Struct, gc=False):
    pages: Array  # in rising order; each array has an entry for each
    is_listed: Array
    signals: dict[str, Array]  # in points; they sum to a listed page's score
    coverage: Coverage
    places: Array  # of the passage that is nearest in meaning, or zeros
    with_every_word: Matches
    are_related: bool  # the listed pages follow those, which keep the order of `match=all`

    def score_docs(self) -> Array:
        """Those of the listed pages, best first."""
        scores = np.rint(POINT * np.sum([*self.signals.values()], axis=0)).astype(np.int64)
        return np.sort(with_documents(scores << 32, self.pages)[self.is_listed])[::-1]

    def rows(self, score_docs: Array) -> Array:
        """The entries of some of the pages."""
        return self.pages.searchsorted(documents_of(score_docs))

    def fused_rows(self, score_docs: Array) -> list[int | None]:
        """None for a hit whose score is not a fused one."""
        rows = self.rows(score_docs).clip(max=len(self.pages) - 1)
        is_fused = (self.pages[rows] == documents_of(score_docs)) & self.is_listed[rows]
        return [row if flag else None for row, flag in zip(rows.tolist(), is_fused.tolist(), strict=True)]

    def explanation(self, row: int) -> dict[str, float]:
        return {name: round(points.item(row), 4) for name, points in self.signals.items()}
