"""`match=auto`: keywords that have good hits keep their order, and all else is ranked by meaning and words together.

The signals are summed as scores. Fusing ranks instead would forget how decisive a match of words is.
"""

from math import log2

import numpy as np
from msgspec.structs import replace

from frontend.search.matching.bitmaps import bitmap_with
from frontend.search.matching.matcher import Matcher, Matches
from frontend.search.query.tree import Query, Words, sought
from frontend.search.ranking.by_date import with_newest_first
from frontend.search.ranking.candidates import CandidateFinder, Candidates
from frontend.search.ranking.collapsing import Collapsed
from frontend.search.ranking.coverage import Coverage, coverage_of
from frontend.search.ranking.fusion import Fusion
from frontend.search.ranking.ranked_hits import RankedHits
from frontend.search.ranking.ranker import POINT, TopDocs
from frontend.search.ranking.rankers import Rankers
from frontend.search.ranking.rescoring import GAINS, RESCORED, rescore
from frontend.search.ranking.top_k import documents_of, scores_of
from index_builder.arrays import Array
from index_builder.meaning.vector_file import unit_vectors

FEW_HITS = 9  # related pages follow only so many good hits
MOST_KEYWORDS = 3
MOST_RELATED = 5
MOST_RERANKED = 10_000  # more hits than this keep their order, which bounds the time of a query

# Weights, beside 1 for the similarity of meaning.
COVERAGE_WEIGHT, PAGERANK_WEIGHT = 0.15, 0.7
# The more words a query has, the less a match is chance, and the surer its best pages are. So some weights grow:
WORD_WEIGHT = 0.04  # with each word past MOST_KEYWORDS
GAIN_WEIGHT, LONG_QUERY = 0.015, 12  # with each word up to so many
FEEDBACK_WEIGHT, FEEDBACK_PAGES = 0.05, 5  # with each word between the two
WITHOUT_VECTORS = 0.15  # more for the words and for the coverage of a page that has no vectors

# A page that lacks words is listed if its best passage's cosine, words and coverage together reach a threshold.
THRESHOLD = 0.215
DOUBLING_RISE = 0.01  # for each doubling of the passages: the more there are, the nearer one is by chance
RELATED_RISE = 0.1  # for pages that follow good hits
NONSENSE_RISE = 0.2  # if neither the pages nor the model know any of the words
# Without vectors it needs this coverage, or in a long query as much as so many average words give.
LEAST_COVERAGE, ENOUGH_WORDS = 0.4, 1.5
LEAST_SHARE = 0.3  # of the best score, which it needs too

EQUAL_SHARE = 0.9  # of the best score; among the pages that have it, dates count


class HybridRanker:
    def __init__(self, rankers: Rankers, finder: CandidateFinder) -> None:
        self._rankers, self._finder = rankers, finder

    def widen(
        self, matcher: Matcher, query: Query, languages: tuple[str, ...], strict: RankedHits
    ) -> RankedHits:
        """Takes the hits that have every word. If it changes anything, it ranks every hit."""
        hits, top = strict.collapsed, strict.top
        parts = [part for part in sought(query.root) if isinstance(part, Words)]
        is_typing = any(part.unfinished for part in parts)
        are_good = _are_good(top, len(parts), len(query.noise), is_typing)
        if are_good and (top.total > FEW_HITS or is_typing or not self._rankers.vectors):
            return strict
        if top.total > MOST_RERANKED or _has_blocked_word(matcher, query.question, parts):
            return strict
        candidates = self._finder.find(matcher, query, languages, hits, top.score_docs[:RESCORED])
        if not len(candidates.pages):
            return strict
        coverage = coverage_of(matcher, parts, candidates.pages)
        signals = self._signals(hits.matches, candidates, coverage)
        scores = np.sum([*signals.values()], axis=0)
        is_near = self._are_near(candidates, coverage, signals, are_good) & (
            scores >= LEAST_SHARE * scores.max()
        )
        is_listed = is_near & ~candidates.is_hit if are_good else is_near | candidates.is_hit
        fusion = Fusion(
            candidates.pages, is_listed, signals, coverage, candidates.places, hits.matches, are_good
        )
        if are_good:
            score_docs = np.append(top.score_docs, _related(fusion, scores_of(top.score_docs).min() / POINT))
        else:
            score_docs = self._second_phase(hits.matches, fusion)
        documents = hits.matches.documents | bitmap_with(documents_of(score_docs), matcher.reader.corpus.size)
        matches = replace(hits.matches, documents=documents, total=len(score_docs))
        top = replace(top, total=matches.total, score_docs=score_docs)
        return RankedHits(
            Collapsed(matches, hits.stand_ins if are_good else None), top, strict.ranker, fusion
        )

    def _signals(self, matches: Matches, candidates: Candidates, coverage: Coverage) -> dict[str, Array]:
        ranker, pages = self._rankers.pages, candidates.pages
        matches = replace(matches, documents=bitmap_with(pages, matches.lookup.corpus.size), total=len(pages))
        by_words, priors = ranker.first_phase(matches, len(pages)), ranker.priors[pages] / POINT
        words = scores_of(by_words[documents_of(by_words).argsort()]) / POINT - priors
        more = WITHOUT_VECTORS * np.isnan(candidates.similarity)
        return {
            "meaning": np.nan_to_num(candidates.similarity),
            "words": (WORD_WEIGHT * max(len(coverage.parts) - MOST_KEYWORDS, 0.25) + more) * words,
            "coverage": (COVERAGE_WEIGHT + more) * coverage.shares,
            "pagerank": PAGERANK_WEIGHT * priors,
        }

    def _are_near(
        self, candidates: Candidates, coverage: Coverage, signals: dict[str, Array], are_related: bool
    ) -> Array:
        """For each page, whether it answers well enough to be listed without every word."""
        by_words: Array = coverage.shares >= min(LEAST_COVERAGE, ENOUGH_WORDS / len(coverage.parts))
        if not (vectors := self._rankers.vectors):
            return by_words
        strange = [part for part in coverage.unknown if not all(map(vectors.model.has_word, part.words))]
        threshold = THRESHOLD + DOUBLING_RISE * log2(vectors.passages) + RELATED_RISE * are_related
        threshold += NONSENSE_RISE * len(strange) / len(coverage.parts)
        by_meaning = candidates.best + signals["words"] + signals["coverage"] >= threshold
        return np.where(np.isnan(candidates.best), by_words & (not are_related), by_meaning)

    def _second_phase(self, matches: Matches, fusion: Fusion) -> Array:
        """The leaders gain for where the words stand and for being like the best. Of equal ones the newest is first."""
        # A reversed view is another type to the kernel, which would be compiled during a visitor's query.
        rankers, leaders = self._rankers, fusion.score_docs()[:RESCORED].copy()
        rows, gains = fusion.rows(leaders), np.zeros((len(fusion.pages), len(GAINS)), np.int64)
        gains[rows] = rescore(matches.lookup.corpus, matches.weighted, leaders, matches.lookup.deadline)
        words, vectors = min(len(fusion.coverage.parts), LONG_QUERY), rankers.vectors
        weight = GAIN_WEIGHT * words + WITHOUT_VECTORS * (not vectors)
        fusion.signals.update(zip(GAINS, weight * gains.T / POINT, strict=True))
        if vectors and words > MOST_KEYWORDS:  # pseudo-relevance feedback (Rocchio, 1971)
            topics = vectors.topics(documents_of(leaders))
            agreement = topics @ unit_vectors(topics[:FEEDBACK_PAGES].sum(axis=0, keepdims=True))[0]
            fusion.signals["meaning"][rows] += FEEDBACK_WEIGHT * (words - MOST_KEYWORDS) * agreement.clip(0)
        score_docs = fusion.score_docs()
        if rankers.has_dates and len(score_docs):
            scores = scores_of(score_docs[:RESCORED])
            equals = score_docs[: np.count_nonzero(scores >= EQUAL_SHARE * scores[0])]
            fits = gains[fusion.rows(equals), GAINS.index("whole heading")]
            traded = with_newest_first(equals, rankers.moments, fits, rankers.pages.priors)
            for_date = fusion.signals["date"] = np.zeros(len(fusion.pages))
            for_date[fusion.rows(traded)] = scores_of(traded) / POINT
            for_date[fusion.rows(equals)] -= scores_of(equals) / POINT
            equals[:] = traded
        return score_docs


def _are_good(top: TopDocs, words: int, noise_words: int, is_typing: bool) -> bool:
    """Whether the query reads as keywords that have found their page.

    The longer it is, the more its best hit must score: long pages have any few words by chance.
    """
    if not top.total:
        return False
    if words <= MOST_KEYWORDS and not noise_words and (is_typing or top.total <= FEW_HITS):
        return True
    return bool(scores_of(top.score_docs[0]) >= (words + noise_words - 0.5) * POINT)


def _has_blocked_word(matcher: Matcher, question: str, parts: list[Words]) -> bool:
    lookup = matcher.lookup
    return bool(lookup.rules.spans(question)) or any(
        word in lookup.blocked for it in parts for word in it.words
    )


def _related(fusion: Fusion, most: float) -> Array:
    """The best few, scaled down if need be, so that scores fall from the first hit to the last related page."""
    score_docs = fusion.score_docs()
    fusion.is_listed[fusion.rows(score_docs[MOST_RELATED:])] = False
    if len(score_docs) and (best := scores_of(score_docs[0]) / POINT) > most:
        fusion.signals = {name: points * most / best for name, points in fusion.signals.items()}
    return fusion.score_docs()
