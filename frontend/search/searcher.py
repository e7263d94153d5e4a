"""Answers parsed queries from one generation under one version of the blacklists: match, rank, present."""

from functools import cached_property, lru_cache
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from frontend.search import reports
from frontend.search.cache import Answer, AnswerCache
from frontend.search.deadline import Deadline
from frontend.search.folders import FolderCounter
from frontend.search.generation import OpenGeneration
from frontend.search.matching.corpus_reader import WORDS_KEPT
from frontend.search.matching.matcher import Matcher
from frontend.search.pins import Pins
from frontend.search.query.rewriting import rewrite
from frontend.search.query.synonyms import Synonyms
from frontend.search.query.tree import Node, Query
from frontend.search.ranking.by_date import ranks_by_date
from frontend.search.ranking.collapsing import Collapsed
from frontend.search.ranking.ranker import Ranker, TopDocs
from frontend.search.reader import IndexReader
from frontend.search.results import Hit, ImageHit, Overview, PageHit
from frontend.search.snippets.image_hits import image_hits
from frontend.search.snippets.page_hits import bare_hits, page_hits
from frontend.search.suggest.correction import Corrector, Read, doubtful_words
from index_builder.rules import Blacklists

_HITS_AT_ONCE = 100  # this bounds the buffers for snippets, and the time between two checks of the deadline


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


class Searcher:
    """A new generation or an edited list gets a new one, so nothing that it caches can be stale."""

    def __init__(self, generation: OpenGeneration, blacklists: Blacklists, cache_size: int) -> None:
        self.generation, self.blacklists = generation, blacklists
        self.reader = IndexReader(generation.index, generation.records, blacklists)
        index = generation.index  # without translations, visitors of all languages share the cached answers
        self.has_translations = len(index.labels["languages"].names) > 1 and index.groups.numbers.any()
        self.synonyms = Synonyms(blacklists, index.pages.vocabulary.languages)
        self.pins = Pins(self.reader)
        self.cache = AnswerCache(cache_size)
        pages, images = index.pages.vocabulary.words, index.images.vocabulary.words
        self.starts_word = lru_cache(WORDS_KEPT)(
            lambda text: bool(pages.starting_with(text) or images.starting_with(text))
        )

    def search(self, request: Request, deadline: Deadline) -> Answer:
        matcher, ranker = self.matcher(request.of_images, deadline), self.ranker(request.of_images)
        collapsed = self.match(matcher, request.query, request.languages)
        matches = collapsed.matches
        pinned, first = self.pins.shown(matcher, request.query), []
        top = ranker.top_k(
            matches, request.end if request.sort == "relevance" and not pinned else matches.total
        )
        if pinned:
            first = self.pins.hits(
                pinned, matches, request.query.root, top, request.snippets, request.explain
            )[request.start : request.end]
            top, request = self.pins.without(pinned, top), request.after(len(pinned))
        if request.sort != "relevance":
            moments = self.generation.image_moments if request.of_images else self.generation.moments
            ranks = ranks_by_date(moments, collapsed.shown(top.score_docs), request.sort == "oldest")
            top.score_docs = top.score_docs[ranks]
        hits = self._present(request, collapsed, top)
        if request.explain and request.snippets:
            explanations = ranker.explain(matches, top, range(request.start, request.start + len(hits)))
            for hit, explanation in zip(hits, explanations, strict=True):
                assert isinstance(hit, PageHit | ImageHit)
                hit.explanation = explanation
        return Answer(len(pinned) + top.total, first + hits, [] if pinned else doubtful_words(matches))

    def query(self, node: Node, match_any: bool = False) -> Query:
        """A parsed query under the lists: with its synonyms and pins, and without its noise words."""
        node = self.synonyms.expand(node)
        query = rewrite(node, self.blacklists.noise, match_any)
        return replace(query, pins=pins) if (pins := self.pins.pinned_for(node)) else query

    def match(self, matcher: Matcher, query: Query, languages: tuple[str, ...] = ()) -> Collapsed:
        matches = matcher.match(query)
        if matcher.reader is not self.reader.pages:
            return Collapsed(matches)
        return self.reader.collapser.collapse(
            matcher, matches, query.root, languages, self.generation.page_ranker
        )

    def matcher(self, of_images: bool, deadline: Deadline) -> Matcher:
        return Matcher(self.reader.images if of_images else self.reader.pages, deadline)

    def ranker(self, of_images: bool) -> Ranker:
        return self.generation.image_ranker if of_images else self.generation.page_ranker

    def _present(self, request: Request, collapsed: Collapsed, top: TopDocs) -> list[Hit]:
        matches = collapsed.matches
        hits: list[Hit] = []
        deadline, end = matches.lookup.deadline, min(request.end, top.total)
        step = _HITS_AT_ONCE if request.snippets or request.of_images else 40 * _HITS_AT_ONCE
        for first in range(request.start, end, step):
            deadline.check()
            score_docs = collapsed.shown(top.score_docs[first : min(first + step, end)])
            if top.collapsed is not None:
                images = image_hits(self.reader, score_docs, top.collapsed, deadline)
                hits += images if request.snippets else [Hit(hit.url, hit.score) for hit in images]
            elif request.snippets:
                hits += page_hits(self.reader, matches, request.query.root, score_docs, first)
            else:
                hits += bare_hits(self.reader, request.query.root, score_docs)
        return hits

    def corrector(self, of_images: bool, read: Read, deadline: Deadline) -> Corrector:
        speller = self.generation.image_speller if of_images else self.generation.page_speller
        ranker = self.generation.image_ranker if of_images else self.generation.page_ranker
        return Corrector(self.matcher(of_images, deadline), ranker, speller, read)

    @cached_property
    def folders(self) -> FolderCounter:
        return FolderCounter(self.reader)

    @cached_property
    def overview(self) -> Overview:
        return reports.overview(self.reader)
