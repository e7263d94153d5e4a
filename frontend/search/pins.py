"""The pages that `pins.txt` puts first for a query."""

import numpy as np
from msgspec.structs import replace

from frontend.search.matching.bitmaps import bitmap_with, contains, to_array
from frontend.search.matching.matcher import Matcher, Matches
from frontend.search.query.phrase_table import PhraseTable
from frontend.search.query.tree import And, Node, Query, Words, required_parts, sought
from frontend.search.ranking.ranker import POINT, TopDocs, shown_scores
from frontend.search.ranking.top_k import documents_of, scores_of, with_documents
from frontend.search.reader import IndexReader
from frontend.search.results import Hit, Standing
from frontend.search.snippets.page_hits import bare_hits, page_hits
from index_builder.arrays import Array
from index_builder.typed_urls import spellings


class Pins:
    def __init__(self, reader: IndexReader) -> None:
        self._reader, blacklists = reader, reader.blacklists
        self._table = PhraseTable[tuple[int, int]](reader.index.pages.vocabulary.languages, blacklists.words)
        self.problems: list[str] = []
        for place, (rule, phrases, url) in enumerate(blacklists.pins.entries):
            if (page := self._page_at(url)) is None:
                self.problems.append(rule.problem(self.problem_with(url)))
                continue
            for phrase in self._table.parsed(phrases):
                self._table.add(phrase, (place, page))

    def _page_at(self, url: str) -> int | None:
        return next((page for page in map(self._reader.page_at, spellings(url)) if page is not None), None)

    def problem_with(self, url: str) -> str:
        """Why a pin of this page would not show; empty if it would."""
        if self._page_at(url) is not None:
            return ""
        if any(map(self._reader.blacklists.urls.match, spellings(url))):
            return "its page is blocked"
        return f"its page is not in the index; `orbweb why {url}` says why"

    def pinned_for(self, node: Node) -> tuple[int, ...]:
        """The pages, in the list's order, whose phrase is the whole query or a synonym of that.

        The query may also have noise words, filters and exclusions.
        """
        if not self._table:
            return ()
        wanted = [part for part in required_parts(node) if sought(part)]
        parts = [part for part in wanted if isinstance(part, Words) and not part.field]
        if len(parts) < len(wanted) or not parts:
            return ()
        noise = self._reader.blacklists.noise
        needed = [part for part in parts if " ".join(part.words) not in noise] or parts
        pins = {pin for typed, pin in self._table.find(parts) if typed.issuperset(needed)}
        for synonym in set.intersection(*(set(part.synonyms) for part in needed)):
            pins.update(pin for _, pin in self._table.find([synonym]))
        return tuple(page for _, page in sorted(pins))

    def shown(self, matcher: Matcher, query: Query) -> list[int]:
        """Those of a query's pinned pages that pass its filters and exclusions, one for each group."""
        if not query.pins or matcher.reader is not self._reader.pages:
            return []
        conditions = And(frozenset(part for part in required_parts(query.root) if not sought(part)))
        passing = matcher.documents(conditions, bitmap_with(np.array(query.pins), matcher.reader.corpus.size))
        by_group: dict[int, int] = {}
        for page in query.pins:
            if contains(passing, page):
                by_group.setdefault(self._reader.collapser.result_keys[page], page)
        return [*by_group.values()]

    def bitmap(self, matcher: Matcher, query: Query) -> Array:
        return bitmap_with(np.array(self.shown(matcher, query), np.int64), matcher.reader.corpus.size)

    def total(self, pages: list[int], matches: Matches) -> int:
        """The count of the matches together with these pages."""
        if not pages:
            return matches.total
        keys = self._reader.collapser.result_keys
        return matches.total + len(np.setdiff1d(keys[pages], keys[to_array(matches.documents)]))

    def hits(
        self, pages: list[int], matches: Matches, root: Node, top: TopDocs, snippets: bool, explain: bool
    ) -> list[Hit]:
        score_docs = _score_docs(pages, top)
        if not snippets:
            return bare_hits(self._reader, root, score_docs)
        return [
            replace(hit, recommended=True, explanation={"pin": hit.score} if explain else None)
            for hit in page_hits(self._reader, matches, root, score_docs, 0)
        ]

    def standing(self, pages: list[int], page: int | None, top: TopDocs, unpinned: Standing) -> Standing:
        """Where a page stands once these come first. `top` must list every hit."""
        keys, others = self._reader.collapser.result_keys, self.without(pages, top)
        order = keys[[*pages, *documents_of(others.score_docs)]]
        if page is None or not (unpinned.rank or page in pages):
            return replace(unpinned, total=len(order))
        if (rank := 1 + order.tolist().index(keys[page])) > len(pages):
            return replace(unpinned, rank=rank, total=len(order))
        (score,) = shown_scores(_score_docs(pages[:1], top))
        return Standing(rank, len(order), [], score, {"pin": score})

    def without(self, pages: list[int], top: TopDocs) -> TopDocs:
        """The hits less these pages and their groups. `top` must list every hit."""
        keys = self._reader.collapser.result_keys
        others = top.score_docs[~np.isin(keys[documents_of(top.score_docs)], keys[pages])]
        return replace(top, total=len(others), score_docs=others)


def _score_docs(pages: list[int], top: TopDocs) -> Array:
    """Pinned pages get the best hit's score, so that scores still fall from the first result to the last."""
    best = scores_of(top.score_docs).max(initial=0) or POINT
    return with_documents(np.full(len(pages), best << 32), np.array(pages))
