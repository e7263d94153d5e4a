"""Field collapsing: of a group's pages that match, one stands for all. Of a page's addresses, one is shown."""

from functools import cached_property, lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from frontend.languages import MOST_LANGUAGES
from frontend.search.matching.bitmaps import bitmap_of, bitmap_with, cardinality, flags_of
from frontend.search.matching.filters import site_addresses
from frontend.search.matching.matcher import Matcher, Matches
from frontend.search.query.tree import And, Filter, Node, Or, has_choice
from frontend.search.ranking.by_words import WordRanker
from frontend.search.ranking.top_k import documents_of, with_documents
from index_builder.arrays import Array, narrowed, offsets_of
from index_builder.format.index import Index

_CHOICES_KEPT = 16
_MOST_COUNTED = 16  # of a query's words, in choosing the page that has most of them
_PREFERENCE_BITS, _LANGUAGE_BITS = 20, 6


class Collapsed(Struct, gc=False):
    matches: Matches  # with one page for each group
    stand_ins: tuple[Array, Array] | None = None  # those pages in order, and the page that is shown for each

    def shown(self, score_docs: Array) -> Array:
        if not self.stand_ins:
            return score_docs
        (ranked, shown), pages = self.stand_ins, documents_of(score_docs)
        places = ranked.searchsorted(pages) % len(ranked)
        return with_documents(score_docs, np.where(ranked[places] == pages, shown[places], pages))

    def shown_flags(self, size: int) -> Array:
        """A flag for each page: whether it is shown as a hit."""
        flags = flags_of(self.matches.documents, size)
        if self.stand_ins:
            flags[self.stand_ins[0]] = False
            flags[self.stand_ins[1]] = True
        return flags


class Collapser:
    def __init__(self, index: Index, is_address_allowed: Array) -> None:
        self._index, self._is_allowed = index, is_address_allowed
        self._numbers, self._preferences = index.groups
        self._group_count = int(self._numbers.max(initial=0))
        self._grouped = bitmap_of(self._numbers > 0)
        self._has_copies = len(index.address_pages) > index.pages.size
        self.has_alternates = self._has_copies or self._group_count > 0
        self._addresses: dict[Node | None, Array] = {}

    def collapse(
        self, matcher: Matcher, matches: Matches, root: Node, languages: tuple[str, ...], ranker: WordRanker
    ) -> Collapsed:
        """A group ranks as its best page does, though the page that is shown may be a weaker translation."""
        if not self._group_count or not (grouped := matches.documents & self._grouped).any():
            return Collapsed(matches)
        count = cardinality(grouped)
        score_docs = ranker.first_phase(replace(matches, documents=grouped, total=count), count)
        pages = documents_of(score_docs)
        ranked = self._best_of_groups(pages, score_docs)
        shown = self._best_of_groups(pages, self._keys(matcher, matches, root, languages, pages))
        documents = matches.documents ^ grouped | bitmap_with(ranked, self._index.pages.size)
        order = ranked.argsort()
        collapsed = replace(matches, documents=documents, total=matches.total - count + len(ranked))
        return Collapsed(collapsed, (ranked[order], shown[order]))

    def _best_of_groups(self, pages: Array, keys: Array) -> Array:
        """Like a score-doc, each key ends in its page's number."""
        best = np.full(self._group_count + 1, -1)
        np.maximum.at(best, self._numbers[pages], keys)
        return documents_of(best[best >= 0])

    def _keys(
        self, matcher: Matcher, matches: Matches, root: Node, languages: tuple[str, ...], pages: Array
    ) -> Array:
        """Highest for the page with most of the query's words, then in the visitor's language, then preferred."""
        labels, keys = self._index.labels["languages"], np.zeros(len(pages), np.int64)
        for part in matches.weighted.parts[:_MOST_COUNTED] if has_choice(root) else ():
            having = matcher.documents(part, matches.documents & self._grouped)
            keys += flags_of(having, self._index.pages.size)[pages]
        keys <<= _LANGUAGE_BITS
        if languages:
            keys |= np.array([_fit(tag, languages) for tag in labels.names])[labels.numbers[pages]]
        keys = keys << _PREFERENCE_BITS | self._preferences[self.addresses(root, pages)]
        return with_documents(keys << 32, pages)

    def addresses(self, root: Node | None, pages: Array) -> Array:
        """Where a page has exact copies, the address that the query's `site:` asks for, or else the preferred one."""
        if not self._has_copies:
            return pages
        sites = root and _sites_of(root)
        if (shown := self._addresses.get(sites)) is None:
            if len(self._addresses) >= _CHOICES_KEPT:
                self._addresses.clear()
            shown = self._addresses[sites] = self._shown_addresses(sites)
        return shown.take(pages)

    def others(self, page: int, shown: int, most: int) -> list[int]:
        """The other addresses of a page and its group, the preferred first."""
        offsets, members = self._members
        key = self.result_keys[page]
        listed: list[int] = members[offsets[key] : min(offsets[key + 1], offsets[key] + most + 1)].tolist()
        return [address for address in listed if address != shown][:most]

    @cached_property
    def pages_with_others(self) -> Array:
        if not self.has_alternates:
            return np.zeros(len(self._numbers), bool)
        flags: Array = np.diff(self._members[0])[self.result_keys] > 1
        return flags

    @cached_property
    def result_keys(self) -> Array:
        """A number for each page, which only its group shares."""
        pages = np.arange(len(self._numbers), dtype=np.int32)
        return np.where(self._numbers, self._numbers, self._group_count + 1 + pages)

    @cached_property
    def _members(self) -> tuple[Array, Array]:
        allowed = np.flatnonzero(self._is_allowed)
        keys = self.result_keys[self._index.address_pages[allowed]]
        counts = np.bincount(keys, minlength=self._group_count + 1 + len(self._numbers))
        members = allowed[np.lexsort((-self._preferences[allowed], keys))]
        return narrowed(offsets_of(counts)), members.astype(np.int32)

    def _shown_addresses(self, sites: Node | None) -> Array:
        pages = self._index.address_pages
        keys = self._is_allowed.astype(np.int64) << 1 | (self._passing(sites) if sites else 0)
        keys = with_documents((keys << _PREFERENCE_BITS | self._preferences) << 32, np.arange(len(pages)))
        best = np.zeros(self._index.pages.size, np.int64)
        np.maximum.at(best, pages, keys)
        return documents_of(best)

    def _passing(self, sites: Node) -> Array:
        if isinstance(sites, Filter):
            return site_addresses(self._index, sites)
        assert isinstance(sites, And | Or)
        flags: Array = (np.all if isinstance(sites, And) else np.any)(
            [*map(self._passing, sites.parts)], axis=0
        )
        return flags


def _sites_of(node: Node) -> Node | None:
    """The tree with only its `site:` filters."""
    if isinstance(node, And | Or):
        parts = frozenset(filter(None, map(_sites_of, node.parts)))
        return type(node)(parts) if parts else None
    return node if isinstance(node, Filter) and node.name in ("site", "-site") else None


@lru_cache(maxsize=4096)
def _fit(tag: str, languages: tuple[str, ...]) -> int:
    """Higher for an earlier language of the visitor's, and within one for the very region."""
    for place, wanted in enumerate(languages):
        if wanted.partition("-")[0] == tag.partition("-")[0]:
            return 2 * (MOST_LANGUAGES - place) + (wanted == tag)
    return 0
