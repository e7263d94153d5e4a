"""Answers parsed queries from one generation under one version of the blacklists: match, rank, present."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from time import monotonic
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from frontend.search import reports
from frontend.search.cache import Answer, AnswerCache
from frontend.search.deadline import Deadline, TimeLimitError
from frontend.search.folders import FolderCounter
from frontend.search.generation import OpenGeneration
from frontend.search.matching.corpus_reader import WORDS_KEPT
from frontend.search.matching.matcher import Matcher, Matches
from frontend.search.matching.part_weights import weigh_part
from frontend.search.matching.term_lookup import highest
from frontend.search.pins import Pins
from frontend.search.query.rewriting import rewrite
from frontend.search.query.synonyms import Synonyms
from frontend.search.query.tree import Node, Query, Words
from frontend.search.ranking.candidates import CandidateFinder
from frontend.search.ranking.collapsing import Collapsed
from frontend.search.ranking.hybrid import HybridRanker
from frontend.search.ranking.ranked_hits import RankedHits
from frontend.search.ranking.ranker import Ranker
from frontend.search.reader import IndexReader
from frontend.search.results import Facets, Hit, ImageHit, Overview, PageHit, Standing
from frontend.search.snippets.fused_hits import fused_hits
from frontend.search.snippets.image_hits import image_hits
from frontend.search.snippets.page_hits import bare_hits, page_hits
from frontend.search.suggest.correction import Corrector, Read, doubtful_words
from index_builder.arrays import Array
from index_builder.rules import Blacklists

_HITS_AT_ONCE = 100  # this bounds the buffers for snippets, and the time between two checks of the deadline
_PREPARED_WORDS, _PREPARED_USES = 2500, 1000  # the most, and the fewest uses that each must have
_OVERTIME = 0.1  # seconds in which to finish preparing a word


class Request(Struct, frozen=True, gc=False):
    """All that an answer depends on, within one searcher."""

    query: Query
    of_images: bool
    start: int
    end: int
    explain: bool = False
    snippets: bool = False
    sort: str = "relevance"
    languages: tuple[str, ...] = ()

    def after(self, count: int) -> Self:
        """What is left for the ranked hits, when so many others come before them."""
        return replace(self, start=max(self.start - count, 0), end=max(self.end - count, 0))


class Matched(Struct, gc=False):
    """A request before it is ranked. If it has an evident slip, it never is."""

    matcher: Matcher
    matches: Matches
    pinned: list[int]
    doubtful: list[str]  # the query's words that may be misspelt


class Searcher:
    """A new generation or an edited list gets a new one, so nothing that it caches can be stale."""

    def __init__(self, generation: OpenGeneration, blacklists: Blacklists, cache_size: int) -> None:
        self.generation, self.blacklists = generation, blacklists
        self.reader = IndexReader(generation.index, generation.records, blacklists)
        index = generation.index  # without translations, visitors of all languages share the cached answers
        self.has_translations = len(index.labels["languages"].names) > 1 and index.groups.numbers.any()
        self.synonyms = Synonyms(blacklists, index.pages.vocabulary.languages)
        self.pins = Pins(self.reader)
        self._rankers = generation.rankers
        finder = CandidateFinder(index, self._rankers, self.reader.collapser, [*self.reader.quoting])
        self._hybrid = HybridRanker(self._rankers, finder)
        self.cache, self._facets = AnswerCache[Answer](cache_size), AnswerCache[Facets](cache_size)
        pages, images = index.pages.vocabulary.words, index.images.vocabulary.words
        self.starts_word = lru_cache(WORDS_KEPT)(
            lambda text: bool(pages.starting_with(text) or images.starting_with(text))
        )

    def match(self, request: Request, deadline: Deadline) -> Matched:
        matcher = self.matcher(request.of_images, deadline)
        matches, pinned = matcher.match(request.query), self.pins.shown(matcher, request.query)
        return Matched(matcher, matches, pinned, [] if pinned else doubtful_words(matches))

    def answer(self, request: Request, matched: Matched) -> Answer:
        query, pinned, first = request.query, matched.pinned, []
        needed = request.end if request.sort == "relevance" and not pinned else sys.maxsize
        ranked = self._rank(matched.matcher, query, matched.matches, needed, request.languages)
        total_all = self.pins.total(pinned, ranked.with_every_word)
        if pinned:
            first = self.pins.hits(
                pinned, ranked.collapsed.matches, query.root, ranked.top, request.snippets, request.explain
            )[request.start : request.end]
            ranked.top, request = self.pins.without(pinned, ranked.top), request.after(len(pinned))
        if request.sort != "relevance":
            moments = self._rankers.image_moments if request.of_images else self._rankers.moments
            ranked.sort_by_date(moments, request.sort == "oldest")
        hits = self._present(request, ranked)
        if request.explain and request.snippets:
            explanations = ranked.explain(range(request.start, request.start + len(hits)))
            for hit, explanation in zip(hits, explanations, strict=True):
                assert isinstance(hit, PageHit | ImageHit)
                hit.explanation = explanation
        total = len(pinned) + ranked.top.total
        return Answer(total, first + hits, matched.doubtful, total_all if total > total_all else None)

    def _rank(
        self, matcher: Matcher, query: Query, matches: Matches, k: int, languages: tuple[str, ...] = ()
    ) -> RankedHits:
        """At least the first k hits in order. Images have no vectors, so they need every word."""
        if of_images := matcher.reader is not self.reader.pages:
            collapsed, ranker = Collapsed(matches), self.ranker(True)
        else:
            ranker = self._rankers.pages
            collapsed = self.reader.collapser.collapse(matcher, matches, query.root, languages, ranker)
        ranked = RankedHits(collapsed, ranker.top_k(collapsed.matches, min(k, matches.total)), ranker)
        return (
            self._hybrid.widen(matcher, query, languages, ranked)
            if query.question and not of_images
            else ranked
        )

    def facets(self, query: Query, of_images: bool, near: str, deadline: Deadline) -> Facets:
        """They are cached, since every page, order and stored copy of one query shows the same."""
        if cached := self._facets.get(key := (query, of_images, near)):
            return cached
        documents = self._documents(self.matcher(of_images, deadline), query)
        facets = reports.facets(self.reader, documents, of_images)
        if not of_images and (near or len(facets.sites) == 1):
            facets.folders = self._folders.count(near or next(iter(facets.sites)), documents)
        self._facets.put(key, facets)
        return facets

    def _documents(self, matcher: Matcher, query: Query) -> Array:
        """A bitmap of all that the query finds, before groups are collapsed."""
        found: Array = matcher.documents(query.root, matcher.reader.live) | self.pins.bitmap(matcher, query)
        if query.question:
            found |= self._rank(matcher, query, matcher.match(query), 1).collapsed.matches.documents
        return found

    def standing(self, matcher: Matcher, query: Query, page: int | None) -> Standing:
        ranked = self._rank(matcher, query, matcher.match(query), sys.maxsize)
        standing = reports.standing(self.reader, matcher, ranked, query, page)
        pinned = self.pins.shown(matcher, query)
        return self.pins.standing(pinned, page, ranked.top, standing) if pinned else standing

    def query(self, node: Node, match_any: bool = False) -> Query:
        """A parsed query under the lists: with its synonyms and pins, and without its noise words."""
        node = self.synonyms.expand(node)
        query = rewrite(node, self.blacklists.noise, match_any)
        return replace(query, pins=pins) if (pins := self.pins.pinned_for(node)) else query

    def prepare_words(self, seconds: float) -> None:
        """Work out more of the commonest words. Seeking their split forms, as `data base`, can take milliseconds."""
        end, lookup = monotonic() + seconds, self.matcher(False, Deadline(seconds + _OVERTIME)).lookup
        with suppress(TimeLimitError):
            while monotonic() < end and (word := next(self._unprepared_words, "")):
                weigh_part(Words((word,)), word in self.blacklists.noise, lookup)

    @cached_property
    def _unprepared_words(self) -> Iterator[str]:
        vocabulary = self.reader.pages.corpus.vocabulary
        common = np.flatnonzero(vocabulary.uses >= _PREPARED_USES)
        words = vocabulary.folded(common[highest(vocabulary.uses[common], _PREPARED_WORDS)])
        return filter(str.isalnum, dict.fromkeys(words))

    def matcher(self, of_images: bool, deadline: Deadline) -> Matcher:
        return Matcher(self.reader.images if of_images else self.reader.pages, deadline)

    def ranker(self, of_images: bool) -> Ranker:
        return self._rankers.images if of_images else self._rankers.pages

    def _present(self, request: Request, ranked: RankedHits) -> list[Hit]:
        collapsed, top, matches = ranked.collapsed, ranked.top, ranked.collapsed.matches
        hits: list[Hit] = []
        deadline, end = matches.lookup.deadline, min(request.end, top.total)
        step = _HITS_AT_ONCE if request.snippets or request.of_images else 40 * _HITS_AT_ONCE
        for first in range(request.start, end, step):
            deadline.check()
            score_docs = collapsed.shown(top.score_docs[first : min(first + step, end)])
            if top.collapsed is not None:
                images = image_hits(self.reader, score_docs, top.collapsed, deadline)
                hits += images if request.snippets else [Hit(hit.url, hit.score) for hit in images]
            elif request.snippets and ranked.fusion:
                hits += fused_hits(self.reader, matches, request.query, score_docs, first, ranked.fusion)
            elif request.snippets:
                hits += page_hits(self.reader, matches, request.query.root, score_docs, first)
            else:
                hits += bare_hits(self.reader, request.query.root, score_docs)
        return hits

    def corrector(self, of_images: bool, read: Read, deadline: Deadline) -> Corrector:
        speller = self.generation.image_speller if of_images else self.generation.page_speller
        return Corrector(self.matcher(of_images, deadline), self.ranker(of_images), speller, read)

    @cached_property
    def _folders(self) -> FolderCounter:
        return FolderCounter(self.reader)

    @cached_property
    def overview(self) -> Overview:
        return reports.overview(self.reader)
