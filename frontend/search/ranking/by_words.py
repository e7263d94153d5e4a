"""Ranks by the query's words, in two phases: all matches by stored scores, then the leaders by positions."""

from collections.abc import Iterable

import numpy as np

from frontend.search.matching.matcher import Matches
from frontend.search.matching.weighting import UNIT
from frontend.search.ranking.block_max import Priors, block_max_top_k, rank_directory
from frontend.search.ranking.explanation import NAMES, Explainer
from frontend.search.ranking.priors import image_priors
from frontend.search.ranking.ranker import POINT, TopDocs
from frontend.search.ranking.rescoring import RESCORED, rescore
from frontend.search.ranking.top_k import documents_of
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.index import Index

_USES_AT_ONCE = 1 << 16


class WordRanker:
    def __init__(self, corpus: Corpus, priors: Array) -> None:
        self._corpus, self._priors = corpus, Priors.of(UNIT * priors)
        self._ranks = rank_directory(corpus.postings)

    def top_k(self, matches: Matches, k: int) -> TopDocs:
        return TopDocs(
            matches.total, self._second_phase(matches, self._first_phase(matches, max(k, RESCORED)))
        )

    def explain(self, matches: Matches, top: TopDocs, ranks: Iterable[int]) -> list[dict[str, float]]:
        explainer = Explainer(matches, self._priors.scores)
        return [
            {
                name: round(part / POINT, 4)
                for name, part in zip(NAMES, explainer.parts(top.score_docs, rank), strict=True)
            }
            for rank in ranks
        ]

    def _first_phase(self, matches: Matches, k: int) -> Array:
        k = matches.total + 1 if k >= matches.total else k  # a heap that never fills is never heapified
        terms, deadline = matches.weighted.terms, matches.lookup.deadline
        return block_max_top_k(
            self._corpus.postings, self._ranks, self._priors, terms, matches.documents, k, deadline
        )

    def _second_phase(self, matches: Matches, score_docs: Array) -> Array:
        score_docs.sort()
        leaders = score_docs[-RESCORED:]
        rescore(self._corpus, matches.weighted, leaders, matches.lookup.deadline)
        leaders.sort()
        return score_docs[::-1]


class ImageRanker(WordRanker):
    """Each use of an image is a document. They are collapsed by image, which ranks as its best use does."""

    def __init__(self, index: Index) -> None:
        super().__init__(index.images, image_priors(index))
        self._use_images, self._image_count = index.use_images, len(index.image_addresses.urls)

    def top_k(self, matches: Matches, k: int) -> TopDocs:
        uses, best = self._first_phase(matches, matches.total), np.full(self._image_count, -1, np.int64)
        for batch in np.split(uses, range(_USES_AT_ONCE, len(uses), _USES_AT_ONCE)):
            matches.lookup.deadline.check()
            np.maximum.at(best, self._use_images[documents_of(batch)], batch)
        best = best[best >= 0]
        others = max(len(best) - max(k, RESCORED), 0)
        leaders = np.partition(best, others)[others:] if others else best
        return TopDocs(len(best), self._second_phase(matches, leaders), uses)
