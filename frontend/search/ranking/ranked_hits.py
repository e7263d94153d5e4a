"""A query's hits in order, with what is needed to present them."""

import numpy as np
from msgspec import Struct

from frontend.search.matching.matcher import Matches
from frontend.search.ranking.by_date import ranks_by_date
from frontend.search.ranking.collapsing import Collapsed
from frontend.search.ranking.fusion import Fusion
from frontend.search.ranking.ranker import Ranker, TopDocs
from frontend.search.ranking.top_k import documents_of
from index_builder.arrays import Array


class RankedHits(Struct, gc=False):
    collapsed: Collapsed
    top: TopDocs
    ranker: Ranker
    fusion: Fusion | None = None  # if `match=auto` weighed more than the words

    @property
    def with_every_word(self) -> Matches:
        return self.fusion.with_every_word if self.fusion else self.collapsed.matches

    def explain(self, ranks: range) -> list[dict[str, float]]:
        """For the hit at each of some ranks, counted from 0, what each signal added to its shown score."""
        rows = self.fusion.fused_rows(self.top.score_docs[ranks]) if self.fusion else [None] * len(ranks)
        unfused = [rank for rank, row in zip(ranks, rows, strict=True) if row is None]
        by_words = iter(self.ranker.explain(self.collapsed.matches, self.top, unfused) if unfused else ())
        return [
            self.fusion.explanation(row) if self.fusion and row is not None else next(by_words)
            for row in rows
        ]

    def sort_by_date(self, moments: Array, oldest_first: bool) -> None:
        """Related pages still come last."""
        score_docs = self.top.score_docs
        score_docs = score_docs[ranks_by_date(moments, self.collapsed.shown(score_docs), oldest_first)]
        if self.fusion and self.fusion.are_related:
            is_related = np.isin(documents_of(score_docs), self.fusion.pages[self.fusion.is_listed])
            score_docs = score_docs[is_related.argsort(kind="stable")]
        self.top.score_docs = score_docs
