"""`SearchEngine`: every search goes through it, from Python, a command or the web."""

import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from time import monotonic, perf_counter
from typing import Self

from msgspec.structs import replace

from frontend.i18n import LONGEST_PREFERENCES, N_, QueryError
from frontend.languages import preferred_languages
from frontend.search import inspection, reports
from frontend.search.cache import Answer
from frontend.search.deadline import NO_DEADLINE, Deadline
from frontend.search.generation import OpenGeneration
from frontend.search.matching.weighting import weigh
from frontend.search.notices import notices_of
from frontend.search.query.parser import parse
from frontend.search.query.questions import plain_text
from frontend.search.query.tree import Query
from frontend.search.results import Facets, Overview, PageFacts, Results, Span, Standing, TermInfo, WordEntry
from frontend.search.searcher import Matched, Request, Searcher
from frontend.search.settings import SearchSettings
from frontend.search.snippets.highlighter import Highlighter
from frontend.search.suggest.completion import complete
from frontend.search.suggest.correction import NO_CORRECTION, Correction, Read
from frontend.search.warming import use_everything
from frontend.search.word_list import word_entries
from index_builder.collection import Collection
from index_builder.collection.watcher import GenerationWatcher
from index_builder.config import read_section
from index_builder.errors import DamagedIndexError, UsageError
from index_builder.records import Page
from index_builder.rules import Blacklists, BlacklistWatcher

_CHECK_SECONDS = 0.1
_WARM_UP_SECONDS, _RELOAD_SECONDS = 1, 0.02  # for preparing words


class SearchEngine:
    """Threads may share one. A method that is given a `deadline` raises `TimeLimitError` past it."""

    def __init__(
        self,
        generations: GenerationWatcher[OpenGeneration],
        blacklists: BlacklistWatcher,
        settings: SearchSettings,
        cache_size: int,
        follow: bool,
    ) -> None:
        self.settings = settings
        self._generations, self._blacklists, self._cache_size = generations, blacklists, cache_size
        self._lock = threading.Lock()
        self._current = Searcher(generations.current(), blacklists.current(), cache_size)
        self._damage = ""  # why the generation in use can no longer be read
        self._follows, self._next_check = follow, monotonic() + _CHECK_SECONDS

    @classmethod
    def open(
        cls,
        output: Path | str | None = None,
        blacklists: Path | str | None = None,
        ignore: Path | str | None = None,
        cache_size: int | None = None,
        follow: bool = True,
    ) -> Self:
        """With `follow`, queries look for a new generation and edited lists. Without, only `reload` does."""
        collection, settings = Collection(output, blacklists, ignore), read_section("search", SearchSettings)
        generations = GenerationWatcher(collection, OpenGeneration)
        cache_size = settings.cache_size if cache_size is None else max(cache_size, 0)
        return cls(generations, collection.watch_blacklists(), settings, cache_size, follow)

    def search(
        self,
        query: str,
        *,
        type: str = "web",
        page: int = 1,
        limit: int = 10,
        offset: int | None = None,
        match: str = "all",
        prefix: bool = False,
        spell: bool = True,
        sort: str = "relevance",
        lang: str | None = None,
        explain: bool = False,
        snippets: bool = True,
        deadline: Deadline | None = None,
    ) -> Results:
        """One page of results, or `limit` of them from `offset`.

        `lang` chooses among a page's translations, and the notices': a tag, or a list as in Accept-Language.
        """
        started, deadline = perf_counter(), deadline or NO_DEADLINE
        start = (page - 1) * limit if offset is None else offset
        if limit < 1 or page < 1 or start < 0:
            raise UsageError("The page and the limit must be 1 or more, and an offset 0 or more.")
        if start >= (depth := self.settings.result_depth):
            message = N_("Only the first %(most)s results can be paged through. Narrow the query.")
            raise QueryError(message, most=depth)
        if sort not in ("relevance", "date", "oldest"):
            raise UsageError('`sort` must be "relevance", "date" or "oldest".')
        searcher = self._searcher()
        languages = (
            preferred_languages(lang[:LONGEST_PREFERENCES]) if lang and searcher.has_translations else ()
        )
        read, end = self._reader(searcher, deadline, prefix), min(start + limit, depth)
        parsed = _matching(read, typed := self._checked(query), match)
        request = Request(parsed, _is_images(type), start, end, explain, snippets, sort, languages)
        found, advice = _match(searcher, typed, request, read, deadline)
        if corrected := advice.evident if spell and match == "auto" else None:
            request = replace(request, query=_matching(read, corrected, match))
            found, advice = _match(searcher, corrected, request, read, deadline)
        results = _results(searcher, typed, request, found, advice, started, lang)
        results.page, results.corrected = start // limit + 1, corrected
        return results

    def lookup(self, line: str, *, deadline: Deadline | None = None) -> Results:
        """Every hit's URL and score, for a query in which words in brackets are excluded."""
        started, searcher, deadline = perf_counter(), self._searcher(), deadline or NO_DEADLINE
        typed, read = self._checked(line), self._reader(searcher, deadline, brackets_exclude=True)
        request = Request(read(typed, False), False, 0, sys.maxsize)
        return _results(searcher, typed, request, *_match(searcher, typed, request, read, deadline), started)

    def suggest(
        self,
        query: str,
        limit: int = 8,
        *,
        type: str = "web",
        filters: str = "",
        deadline: Deadline | None = None,
    ) -> list[str]:
        """Completions that have hits of that `type`, also under `filters` such as `site:example.edu`."""
        searcher, typed = self._searcher(), self._checked(query).lstrip()
        matcher = searcher.matcher(_is_images(type), deadline or NO_DEADLINE)
        ranker = searcher.ranker(_is_images(type))
        read = self._reader(searcher, matcher.deadline)
        return complete(matcher, ranker, typed, self._checked(filters), limit, read)

    def facets(
        self,
        query: str,
        *,
        type: str = "web",
        match: str = "all",
        prefix: bool = False,
        near: str = "",
        deadline: Deadline | None = None,
    ) -> Facets:
        """`folders` are those in or beside `near`, a host or a folder, or else those of the hits' only host."""
        searcher, deadline = self._searcher(), deadline or NO_DEADLINE
        parsed = _matching(self._reader(searcher, deadline, prefix), self._checked(query), match)
        found = searcher.facets(parsed, _is_images(type), near, deadline)
        return Facets(dict(found.sites), dict(found.filetypes), dict(found.folders))

    def highlights(self, query: str, text: str, *, deadline: Deadline | None = None) -> list[Span]:
        searcher = self._searcher()
        lookup = searcher.matcher(False, deadline or NO_DEADLINE).lookup
        parsed = self._parse(searcher, query, "all", lookup.deadline)
        return Highlighter(weigh(parsed, lookup), lookup).spans(text)

    def page(self, url: str) -> Page | None:
        """The stored copy, under today's rules."""
        searcher = self._searcher()
        page = searcher.reader.page_at(url)
        return None if page is None else reports.stored_page(searcher.reader, page)

    def facts(self, url: str) -> PageFacts | None:
        searcher = self._searcher()
        page = searcher.reader.page_at(url)
        return None if page is None else reports.facts(searcher.reader, page)

    def standing(
        self, url: str, query: str, *, match: str = "all", deadline: Deadline | None = None
    ) -> Standing:
        searcher = self._searcher()
        matcher = searcher.matcher(False, deadline or NO_DEADLINE)
        parsed = self._parse(searcher, query, match, matcher.deadline)
        return searcher.standing(matcher, parsed, searcher.reader.page_at(url))

    def pin_problem(self, url: str) -> str:
        """Why a pin of this page would not show; empty if it would."""
        return self._searcher().pins.problem_with(url)

    def inspect(self, word: str, limit: int = 10) -> list[TermInfo]:
        """The terms that a word stands for, each with the first `limit` pages of its posting list."""
        node = parse(self._checked(word), self.settings.query_depth)
        return inspection.inspect(self._searcher().reader, node, limit)

    def words(self, noise: bool = False) -> Iterator[WordEntry]:
        return word_entries(self._searcher().reader, noise)

    def overview(self) -> Overview:
        return self._searcher().overview

    def display_url(self, url: str) -> str:
        return self._searcher().reader.display_url(url)

    @property
    def blacklists(self) -> Blacklists:
        return self._searcher().blacklists

    @property
    def has_dates(self) -> bool:
        return self._searcher().generation.rankers.has_dates

    @property
    def generation(self) -> Path:
        return self._searcher().generation.folder

    @property
    def problems(self) -> list[str]:
        """What an administrator should know: bad lines, pins without a page, a generation that won't open."""
        searcher = self._searcher()
        return [
            *searcher.blacklists.problems,
            *searcher.pins.problems,
            *filter(None, [self._generations.problem, searcher.generation.rankers.problem]),
        ]

    def warm_up(self) -> None:
        """Load all that searching needs, so that no visitor waits for it."""
        searcher = self._searcher()
        use_everything(searcher, self._reader(searcher, NO_DEADLINE))
        self.highlights("a", "a")
        searcher.prepare_words(_WARM_UP_SECONDS)

    def reload(self) -> None:
        """Move on to a new generation or edited lists, if there are any. Queries go on until those are prepared."""
        with self._lock:
            try:
                generation = self._generations.current()
            except DamagedIndexError as error:
                self._damage = str(error)
                raise
            blacklists = self._blacklists.current()
            if generation is not self._current.generation or blacklists is not self._current.blacklists:
                searcher = Searcher(generation, blacklists, self._cache_size)
                if not self._follows:
                    use_everything(searcher, self._reader(searcher, NO_DEADLINE))
                self._current = searcher
            self._damage, self._next_check = "", monotonic() + _CHECK_SECONDS
            if not self._follows:  # a little at each call, so that no edit waits for it
                self._current.prepare_words(_RELOAD_SECONDS)

    def _searcher(self) -> Searcher:
        if self._follows and monotonic() >= self._next_check:
            self.reload()
        if self._damage:
            raise DamagedIndexError(self._damage)
        return self._current

    def _checked(self, query: str) -> str:
        if len(query) > (most := self.settings.query_characters):
            message = N_("The query has %(length)s characters, and the limit is %(most)s. Shorten it.")
            raise QueryError(message, length=len(query), most=most)
        return query if query.isascii() else query.encode(errors="replace").decode()

    def _parse(self, searcher: Searcher, typed: str, match: str, deadline: Deadline) -> Query:
        return _matching(self._reader(searcher, deadline), self._checked(typed), match)

    def _reader(
        self, searcher: Searcher, deadline: Deadline, prefix: bool = False, brackets_exclude: bool = False
    ) -> Read:
        def read(text: str, match_any: bool) -> Query:
            node = parse(
                text, self.settings.query_depth, deadline, brackets_exclude, prefix, searcher.starts_word
            )
            return searcher.query(node, match_any)

        return read


def _match(
    searcher: Searcher, typed: str, request: Request, read: Read, deadline: Deadline
) -> tuple[Answer | Matched, Correction]:
    """The cached answer or else the matches, and what the query may have been meant to be."""
    found = searcher.cache.get(request) or searcher.match(request, deadline)
    if found.doubtful or " or " in typed:
        return found, searcher.corrector(request.of_images, read, deadline).correct(typed, found.doubtful)
    return found, NO_CORRECTION


def _results(
    searcher: Searcher,
    typed: str,
    request: Request,
    found: Answer | Matched,
    advice: Correction,
    started: float,
    lang: str | None = None,
) -> Results:
    is_cached = isinstance(found, Answer)
    if isinstance(found, Matched):
        searcher.cache.put(request, found := searcher.answer(request, found))
    is_literal = not advice.offers_or and found.total_all is None  # or no word was required
    notices = notices_of(searcher.blacklists, typed, request.query, lang) if is_literal else []
    took, hits = int(1e6 * (perf_counter() - started)) / 1000, [*found.hits]
    return Results(
        typed, found.total, 1, is_cached, took, advice.suggestion, notices, hits, None, found.total_all
    )


def _matching(read: Read, typed: str, match: str) -> Query:
    if match not in ("auto", "all", "any"):
        raise UsageError('`match` must be "auto", "all" or "any".')
    query = read(typed, match == "any")
    return replace(query, question=plain_text(typed, query.root)) if match == "auto" else query


def _is_images(type: str) -> bool:
    if type not in ("web", "images"):
        raise UsageError('`type` must be "web" or "images".')
    return type == "images"
