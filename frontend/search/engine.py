"""`SearchEngine`: every search goes through it, from Python, a command or the web."""

import sys
import threading
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from time import monotonic, perf_counter
from typing import Self

from frontend.search import reports
from frontend.search.answering import Request, answer
from frontend.search.cache import AnswerCache
from frontend.search.deadline import NO_DEADLINE, Deadline
from frontend.search.highlights import Highlighter
from frontend.search.inspection import term_infos
from frontend.search.parsing import parse
from frontend.search.plan import make_plan
from frontend.search.query import NOTHING, Node, Words, loosened, sought, spelled, without_noise
from frontend.search.ranking import Ranking
from frontend.search.results import Facets, Overview, PageFacts, Results, Span, Standing, TermInfo, WordEntry
from frontend.search.scope import Generation, Scope, View
from frontend.search.settings import SearchSettings
from frontend.search.suggestions import complete, correct
from frontend.search.word_list import word_entries
from index_builder.collection import Collection
from index_builder.collection.watcher import GenerationWatcher
from index_builder.config import read_section
from index_builder.errors import DamagedIndexError, UsageError
from index_builder.records import Page
from index_builder.rules import Blacklists, BlacklistWatcher

_CHECK_SECONDS = 0.1


class _Current(View):
    """A view with what is remembered about it, so that nothing remembered can be stale."""

    def __init__(self, generation: Generation, blacklists: Blacklists, cache_size: int) -> None:
        super().__init__(generation, blacklists)
        self.cache = AnswerCache(cache_size)

    @cached_property
    def overview(self) -> Overview:
        return reports.overview(self)


class SearchEngine:
    """Threads may share one. A method that is given a `deadline` raises `TimeLimitError` past it."""

    def __init__(
        self,
        generations: GenerationWatcher[Generation],
        blacklists: BlacklistWatcher,
        settings: SearchSettings,
        cache_size: int,
        follow: bool,
    ) -> None:
        self.settings = settings
        self._generations, self._blacklists, self._cache_size = generations, blacklists, cache_size
        self._lock = threading.Lock()
        self._current = _Current(generations.current(), blacklists.current(), cache_size)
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
        collection, settings = Collection(output), read_section("search", SearchSettings)
        generations = GenerationWatcher(collection, Generation)
        cache_size = settings.cache_size if cache_size is None else max(cache_size, 0)
        return cls(generations, collection.watch_blacklists(blacklists, ignore), settings, cache_size, follow)

    def search(
        self,
        query: str,
        *,
        type: str = "web",
        page: int = 1,
        limit: int = 10,
        offset: int | None = None,
        match: str = "all",
        explain: bool = False,
        snippets: bool = True,
        deadline: Deadline | None = None,
    ) -> Results:
        """One page of results, or `limit` of them from `offset`."""
        started, deadline = perf_counter(), deadline or NO_DEADLINE
        start = (page - 1) * limit if offset is None else offset
        if limit < 1 or page < 1 or start < 0:
            raise UsageError("The page and the limit must be 1 or more, and an offset 0 or more.")
        if start >= (depth := self.settings.result_depth):
            raise UsageError(f"Only the first {depth:,} results can be paged through. Narrow the query.")
        view = self._view()
        node, noise = self._parse(view, query, match)
        request = Request(node, noise, _is_images(type), start, min(start + limit, depth), explain, snippets)
        return self._results(view, query, request, start // limit + 1, deadline, started)

    def lookup(self, line: str, *, deadline: Deadline | None = None) -> Results:
        """Every hit's URL and score, for a query in which words in brackets are excluded."""
        started, view = perf_counter(), self._view()
        node, noise = self._parse(view, line, "all", brackets_exclude=True)
        return self._results(
            view,
            line,
            Request(node, noise, False, 0, sys.maxsize, False, False),
            1,
            deadline or NO_DEADLINE,
            started,
        )

    def suggest(self, query: str, limit: int = 8, *, deadline: Deadline | None = None) -> list[str]:
        return complete(
            self._view().pages,
            self._checked(query).lstrip(),
            limit,
            self.settings.query_depth,
            deadline or NO_DEADLINE,
        )

    def facets(
        self, query: str, *, type: str = "web", match: str = "all", deadline: Deadline | None = None
    ) -> Facets:
        view = self._view()
        scope = view.images if _is_images(type) else view.pages
        hits = scope.matcher(deadline or NO_DEADLINE).matches(
            self._parse(view, query, match)[0], scope.allowed
        )
        return reports.facets(view, hits, scope is not view.pages)

    def highlights(self, query: str, text: str, *, deadline: Deadline | None = None) -> list[Span]:
        view = self._view()
        node, noise = self._parse(view, query, "all")
        meanings = view.pages.matcher(deadline or NO_DEADLINE).meanings
        return Highlighter(node, make_plan(sought(node), noise, meanings), meanings).spans(text)

    def page(self, url: str) -> Page | None:
        """The stored copy, under today's rules."""
        view = self._view()
        return None if (page := view.page_at(url)) is None else reports.stored_page(view, page)

    def facts(self, url: str) -> PageFacts | None:
        view = self._view()
        return None if (page := view.page_at(url)) is None else reports.facts(view, page)

    def standing(self, url: str, query: str, *, deadline: Deadline | None = None) -> Standing:
        view = self._view()
        return reports.standing(
            Ranking(view.pages, *self._parse(view, query, "all"), deadline or NO_DEADLINE), view.page_at(url)
        )

    def inspect(self, word: str, limit: int = 10) -> list[TermInfo]:
        """The terms that a word stands for, each with the first `limit` pages of its posting list."""
        view, node = self._view(), parse(self._checked(word), self.settings.query_depth)
        parts = [part for part in sought(node) if isinstance(part, Words)]
        words = sorted({it for part in parts for it in (*part.wholes, *part.words)})
        if limit < 0 or not words:
            raise UsageError("Give a word to inspect, and a limit of 0 or more.")
        matcher = view.pages.matcher(NO_DEADLINE)
        return [*{it.number: it for each in words for it in term_infos(view, matcher, each, limit)}.values()]

    def words(self, noise: bool = False) -> Iterator[WordEntry]:
        return word_entries(self._view(), noise)

    def overview(self) -> Overview:
        return self._view().overview

    def display_url(self, url: str) -> str:
        return self._view().display_url(url)

    @property
    def blacklists(self) -> Blacklists:
        return self._view().blacklists

    @property
    def generation(self) -> Path:
        return self._view().generation.folder

    @property
    def problems(self) -> list[str]:
        """What an administrator should know: lines that are not understood, a generation that won't open."""
        return [*self._view().blacklists.problems, *filter(None, [self._generations.problem])]

    def warm_up(self) -> None:
        """Load all that searching needs, so that no visitor waits for it."""
        self._prepare(self._view())
        self.highlights("a", "a")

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
                view = _Current(generation, blacklists, self._cache_size)
                if not self._follows:
                    self._prepare(view)
                self._current = view
            self._damage, self._next_check = "", monotonic() + _CHECK_SECONDS

    def _prepare(self, view: _Current) -> None:
        for scope in (view.pages, view.images):
            words = scope.corpus.vocabulary.words
            word = scope.corpus.vocabulary.word(words.size // 2).folded if words.size else ""
            for query in (f'"{word}" OR inurl:{word}* OR -"{word} {word}"', "-qqqq", "qqqq"):
                request = Request(*self._parse(view, query, "all"), scope is view.images, 0, 1, True, True)
                answer(view, scope, request, NO_DEADLINE)
            scope.matcher(NO_DEADLINE).occurs(word, scope.allowed)
            correct(scope, "qqqq", ["qqqq"], 1, NO_DEADLINE)

    def _view(self) -> _Current:
        if self._follows and monotonic() >= self._next_check:
            self.reload()
        if self._damage:
            raise DamagedIndexError(self._damage)
        return self._current

    def _checked(self, query: str) -> str:
        if len(query) > (most := self.settings.query_characters):
            raise UsageError(
                f"The query has {len(query):,} characters, and the limit is {most:,}. Shorten it."
            )
        return query if query.isascii() else query.encode(errors="replace").decode()

    def _parse(
        self, view: View, query: str, match: str, brackets_exclude: bool = False
    ) -> tuple[Node, frozenset[Words]]:
        if match not in ("all", "any"):
            raise UsageError('`match` must be "all" or "any".')
        noise: set[Words] = set()
        node = parse(self._checked(query), self.settings.query_depth, brackets_exclude)
        node = without_noise(node, view.blacklists.noise, noise)
        return loosened(node) if match == "any" else node, frozenset(noise)

    def _results(
        self, view: _Current, query: str, request: Request, page: int, deadline: Deadline, started: float
    ) -> Results:
        scope = view.images if request.of_images else view.pages
        cached = view.cache.get(request)
        found = cached or answer(view, scope, request, deadline)
        if not cached:
            view.cache.put(request, found)
        query = self._checked(query)
        suggestion = (
            correct(scope, query, found.doubtful, self.settings.query_depth, deadline)
            if found.doubtful
            else None
        )
        notices = _notices(scope, query, request)
        took = round(1000 * (perf_counter() - started), 3)
        return Results(query, found.total, page, cached is not None, took, suggestion, notices, [*found.hits])


def _is_images(type: str) -> bool:
    if type not in ("web", "images"):
        raise UsageError('`type` must be "web" or "images".')
    return type == "images"


def _notices(scope: Scope, query: str, request: Request) -> list[str]:
    if request.node == NOTHING and query.strip():
        return ["The query has no words to search for."]
    if not request.noise:
        return []
    words = scope.blacklists.words.mask(", ".join(sorted(map(spelled, request.noise))))
    return [f"Common words are not required: {words}. Put a word in quotes to require it."]
