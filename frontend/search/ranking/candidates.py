"""The pages that `match=auto` weighs: the hits, the leaders by any of the words, and the nearest in meaning."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from frontend.search.matching.bitmaps import bitmap_of, cardinality
from frontend.search.matching.matcher import Matcher
from frontend.search.query.rewriting import any_word
from frontend.search.query.tree import And, Node, Query, required_parts, sought
from frontend.search.ranking.collapsing import Collapsed, Collapser
from frontend.search.ranking.rankers import Rankers
from frontend.search.ranking.top_k import documents_of
from index_builder.arrays import Array
from index_builder.format.index import Index
from index_builder.format.relations import ORDINARY

_BY_MEANING, _BY_WORDS = 60, 30


class Candidates(NamedTuple):
    """One page of each group, in rising order."""

    pages: Array
    is_hit: Array  # it has every word
    similarity: Array  # NaN if it has no vectors; 0 if it is far down by both words and meaning
    best: Array  # likewise, the cosine of its best passage
    places: Array  # of its passage that is nearest in meaning, or zeros


class CandidateFinder:
    """Listings, attachments and talk pages are found only by all the words."""

    def __init__(self, index: Index, rankers: Rankers, collapser: Collapser, quoting: list[int]) -> None:
        """`quoting` has the pages that quote a newly blocked one."""
        self._index, self._size = index, index.pages.size
        self._rankers, self._collapser, self._quoting = rankers, collapser, quoting

    def find(
        self, matcher: Matcher, query: Query, languages: tuple[str, ...], hits: Collapsed, best_hits: Array
    ) -> Candidates:
        """`best_hits` has the score-docs of the hits whose meaning is worth weighing."""
        ranker, collapser = self._rankers.pages, self._collapser

        def collapsed(root: Node, within: Array) -> Collapsed:
            documents = matcher.documents(root, within)
            matches = replace(hits.matches, documents=documents, total=cardinality(documents))
            return collapser.collapse(matcher, matches, root, languages, ranker)

        ordinary = matcher.reader.live & self._ordinary
        by_words = collapsed(any_word(query.root), ordinary)
        leaders = documents_of(by_words.shown(ranker.first_phase(by_words.matches, _BY_WORDS)))
        is_hit, near = hits.shown_flags(self._size), None
        found = [np.flatnonzero(is_hit), leaders]
        if vectors := self._rankers.vectors:
            filters = And(frozenset(part for part in required_parts(query.root) if not sought(part)))
            among = collapsed(filters, ordinary & bitmap_of(self._has_vectors)).shown_flags(self._size)
            also = np.zeros(self._size, bool)
            also[np.append(leaders, documents_of(hits.shown(best_hits)))] = True
            also &= self._has_vectors & (self._index.relations.roles == ORDINARY)
            near = vectors.nearest(vectors.embed_query(query.question), _BY_MEANING, among, also)
            found.append(near.pages)

        pages = np.concatenate(found)  # the first page of a group stands for it
        pages = np.sort(pages[np.unique(collapser.result_keys[pages], return_index=True)[1]])
        similarity = np.where(self._has_vectors[pages], 0, np.nan)
        best, places = similarity.copy(), np.zeros((len(pages), 2), np.int32)
        if near:
            _, rows, near_rows = np.intersect1d(pages, near.pages, assume_unique=True, return_indices=True)
            similarity[rows], places[rows] = near.similarity[near_rows].clip(0), near.places[near_rows]
            best[rows] = near.best[near_rows]
        return Candidates(pages, is_hit[pages], similarity, best, places)

    @cached_property
    def _ordinary(self) -> Array:
        return bitmap_of(self._index.relations.roles == ORDINARY)

    @cached_property
    def _has_vectors(self) -> Array:
        """The vectors of a page that quotes a newly blocked one were made from that quotation too."""
        flags = np.zeros(self._size, bool)
        if vectors := self._rankers.vectors:
            flags[vectors.pages] = True
            flags[self._quoting] = False
        return flags
