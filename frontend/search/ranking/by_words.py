"""Ranks by the query's words, in two phases: all matches by stored scores, then the leaders by positions."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from frontend.search.matching.matcher import Matches
from frontend.search.matching.weighting import UNIT
from frontend.search.ranking.block_max import Priors, block_max_top_k
from frontend.search.ranking.by_date import EQUAL_IN_SERIES, ranks_by_date, with_newest_first
from frontend.search.ranking.explanation import NAMES, Explainer
from frontend.search.ranking.priors import image_priors
from frontend.search.ranking.ranker import POINT, TopDocs
from frontend.search.ranking.rescoring import GAINS, RESCORED, rescore
from frontend.search.ranking.top_k import documents_of, scores_of
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.index import Index

_USES_AT_ONCE = 1 << 16
_LONGEST_SERIES = 500  # ranks


class WordRanker:
    def __init__(self, corpus: Corpus, priors: Array, moments: Array | None = None) -> None:
        """`moments` has each document's date as a number, or 0."""
        self._moments = moments if moments is not None and moments.any() else None
        self._corpus, self._priors = corpus, Priors.of(UNIT * priors)
        self.priors = self._priors.scores

    def top_k(self, matches: Matches, k: int) -> TopDocs:
        score_docs = self.first_phase(matches, max(k, RESCORED))
        if len(score_docs) > RESCORED or self._moments is not None:
            score_docs.sort()
        if self._moments is None or not self._moments[documents_of(score_docs[-RESCORED:])].any():
            return self._second_phase(matches, score_docs, matches.total)
        return self._dated_second_phase(matches, score_docs, self._moments)

    def explain(self, matches: Matches, top: TopDocs, ranks: Iterable[int]) -> list[dict[str, float]]:
        explainer = Explainer(matches, self.priors)
        return [
            {
                name: round(part / POINT, 4)
                for name, part in zip(NAMES, explainer.parts(top, rank), strict=True)
            }
            for rank in ranks
        ]

    def first_phase(self, matches: Matches, k: int) -> Array:
        k = matches.total + 1 if k >= matches.total else k  # a heap that never fills is never heapified
        terms, deadline = matches.weighted.terms, matches.lookup.deadline
        return block_max_top_k(
            self._corpus.postings, self._corpus.ranks, self._priors, terms, matches.documents, k, deadline
        )

    def _second_phase(self, matches: Matches, score_docs: Array, total: int) -> TopDocs:
        """`score_docs` is in rising order, unless it has only the leaders."""
        leaders = score_docs[-RESCORED:]
        rescore(self._corpus, matches.weighted, leaders, matches.lookup.deadline)
        leaders.sort()
        return TopDocs(total, score_docs[::-1], rescored=leaders)

    def _dated_second_phase(self, matches: Matches, score_docs: Array, moments: Array) -> TopDocs:
        """A series may be longer than the leaders are many, so the newest of its other pages join them."""
        leaders = score_docs[-RESCORED:]
        least = EQUAL_IN_SERIES * scores_of(leaders[moments[documents_of(leaders)] > 0][-1])
        is_long = matches.total > RESCORED and scores_of(leaders[0]) >= least
        if is_long and len(score_docs) < min(matches.total, _LONGEST_SERIES):
            score_docs = np.sort(self.first_phase(matches, _LONGEST_SERIES))
        score_docs = score_docs[::-1].copy()
        others = score_docs[RESCORED:_LONGEST_SERIES]
        others = others[scores_of(others) >= least]
        newest = ranks_by_date(moments, others)[:RESCORED]
        places = np.append(
            np.arange(len(leaders)), RESCORED + newest[moments[documents_of(others[newest])] > 0]
        )
        leaders = score_docs[places]
        gains = rescore(self._corpus, matches.weighted, leaders, matches.lookup.deadline)
        order, score_docs[places] = np.argsort(-leaders), leaders
        fits = gains[order, GAINS.index("whole heading")]
        score_docs = np.sort(score_docs)
        places = score_docs.searchsorted(leaders[order])
        score_docs[places] = with_newest_first(leaders[order], moments, fits, self.priors)
        return TopDocs(matches.total, score_docs[::-1], rescored=leaders)


class ImageRanker(WordRanker):
    """Each use of an image is a document. They are collapsed by image, which ranks as its best use does."""

    def __init__(self, index: Index) -> None:
        super().__init__(index.images, image_priors(index))
        self._use_images, self._image_count = index.use_images, len(index.image_addresses.urls)

    def top_k(self, matches: Matches, k: int) -> TopDocs:
        uses, best = self.first_phase(matches, matches.total), np.full(self._image_count, -1, np.int64)
        for batch in np.split(uses, range(_USES_AT_ONCE, len(uses), _USES_AT_ONCE)):
            matches.lookup.deadline.check()
            np.maximum.at(best, self._use_images[documents_of(batch)], batch)
        best = best[best >= 0]
        others = max(len(best) - max(k, RESCORED), 0)
        leaders = np.partition(best, others)[others:] if others else best
        return replace(self._second_phase(matches, np.sort(leaders), len(best)), collapsed=uses)
