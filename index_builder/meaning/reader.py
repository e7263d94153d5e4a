"""Finds the pages nearest in meaning to a query."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from index_builder.arrays import Array, offsets_of
from index_builder.meaning.model import Model
from index_builder.meaning.vector_file import (
    Table,
    read_vectors,
    release,
    sign_bits,
    stored_model,
    unit_vectors,
)

# A page's similarity is a weighted mean of the cosines of its best passage and of its topic.
PASSAGE_WEIGHT, TOPIC_WEIGHT = 0.6, 0.4

_RESCORED = 12  # passages of each candidate page
_QUERIES_KEPT = 16  # one request may search for its hits, for their facets, and again after a short deadline
_BLOCK = 1 << 15  # passages whose distances are summed at once, within the processor's cache


class Nearest(NamedTuple):
    """An entry for each page, in order of number. A cosine is rescaled, so that unrelated texts have 0."""

    pages: Array
    similarity: Array
    best: Array  # the cosine of its best passage, other than its title: a few words are often near by chance
    places: Array  # the start and end of its best passage that can be quoted; zeros if none can


class VectorIndex:
    """Any number of threads may use it. It never downloads, and keeps working if its generation is deleted."""

    def __init__(self, table: Table, arrays: dict[str, Array], model: Model) -> None:
        self.model, self._baseline = model, table.baseline
        self.embed_query = lru_cache(_QUERIES_KEPT)(model.embed_query)
        self.pages = np.array(table.pages)  # those that have vectors. A page's place here is its *slot*.
        self._centre, self._places, self._bits = arrays["centre"], arrays["places"], arrays["bits"]
        self._vectors = arrays["vectors"]
        self._sizes = np.array(table.sizes)
        self.passages = int(self._sizes.sum())
        self._starts = offsets_of(self._sizes)[:-1].astype(np.int64)

    @classmethod
    def open(cls, generation: Path) -> Self | None:
        """None if the generation has no vectors. Raises OrbwebError if they or the model are damaged."""
        if not (stored := read_vectors(generation)):
            return None
        return cls(*stored, stored_model(generation, stored[0].card).load())

    def nearest(self, query: Array, count: int, among: Array, also: Array) -> Nearest:
        """The `count` pages of `among` that are nearest to `embed_query(...)`, and those of `also`.

        Both have a flag for each page of the index. Candidates are chosen by the Hamming distances of all
        passages, and then rescored by their cosines.
        """
        centred = unit_vectors(query[None] - self._centre)[0]
        distances, of_topics = np.split(self._distances(centred), [self.passages])
        coarse = PASSAGE_WEIGHT * np.minimum.reduceat(distances, self._starts) + TOPIC_WEIGHT * of_topics
        slots, is_chosen = np.flatnonzero(among[self.pages]), also[self.pages]
        is_chosen[slots[np.argpartition(coarse[slots], count)[:count]] if len(slots) > count else slots] = (
            True
        )
        slots = np.flatnonzero(is_chosen)

        rows, topics = self._closest_rows(slots, distances), self._unit_vectors(self.passages + slots)
        cosines = (self._unit_vectors(rows.ravel()) @ query).reshape(rows.shape)
        cosines = (cosines - self._baseline) / (1 - self._baseline)
        similarity = PASSAGE_WEIGHT * cosines.max(axis=1) + TOPIC_WEIGHT * (topics @ centred)
        is_text = (rows != self._starts[slots, None]) | (self._sizes[slots, None] == 1)
        places = self._places[rows]
        quoted = np.where(places[..., 1] > places[..., 0], cosines, -np.inf).argmax(axis=1)
        best = cosines.max(axis=1, where=is_text, initial=0)
        return Nearest(self.pages[slots], similarity, best, places[np.arange(len(slots)), quoted])

    def topics(self, pages: Array) -> Array:
        """A unit vector for each page, by which pages can be compared. It is zero if the page has no vectors."""
        slots = self.pages.searchsorted(pages).clip(max=len(self.pages) - 1)
        topics: Array = self._unit_vectors(self.passages + slots) * (self.pages[slots] == pages)[:, None]
        return topics

    def _unit_vectors(self, rows: Array) -> Array:
        vectors = self._vectors[rows]
        release(self._vectors)
        return unit_vectors(vectors)

    def _distances(self, centred: Array) -> Array:
        words = sign_bits(centred[None])[0]
        distances = np.zeros(self._bits.shape[1], np.uint16)
        for start in range(0, len(distances), _BLOCK):
            block = distances[start : start + _BLOCK]
            for word, column in zip(words, self._bits, strict=True):
                block += np.bitwise_count(column[start : start + _BLOCK] ^ word)
        return distances

    def _closest_rows(self, slots: Array, distances: Array) -> Array:
        """Each page's `_RESCORED` closest passages. A page with fewer repeats its last."""
        sizes = self._sizes[slots]
        firsts = np.cumsum(sizes) - sizes
        owners = np.repeat(np.arange(len(slots)), sizes)
        rows = np.arange(len(owners)) + (self._starts[slots] - firsts)[owners]
        by_page_and_distance = np.sort(owners << 44 | distances[rows].astype(np.int64) << 31 | rows)
        chosen = firsts[:, None] + np.minimum(np.arange(_RESCORED), sizes[:, None] - 1)
        closest: Array = by_page_and_distance[chosen] & (1 << 31) - 1
        return closest
