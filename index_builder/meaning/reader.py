"""Finds the pages nearest in meaning to a query."""

from collections.abc import Sequence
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

# A page's similarity is a weighted mean of its three best passages' and of its opening passage's.
BEST_WEIGHTS, OPENING_WEIGHT = np.array([0.45, 0.15, 0.15], np.float32), 0.25

_RESCORED = 12  # passages of each candidate page
_BLOCK = 1 << 15  # passages whose distances are summed at once, within the processor's cache


class Nearest(NamedTuple):
    """An entry for each page, most similar first."""

    pages: Array  # places in `VectorIndex.urls`
    similarity: Array
    best_similarity: Array  # the cosine of its best passage
    best_passage: Array  # that passage's number in the page; 0 is the title
    places: (
        Array  # the first line, end line and column of its best passage that can be quoted; zeros if none can
    )


class VectorIndex:
    """Any number of threads may use it. It never downloads, and keeps working if its generation is deleted."""

    def __init__(self, table: Table, arrays: dict[str, Array], model: Model) -> None:
        self.urls, self.rules_version, self.model = table.urls, table.rules_version, model
        self._centre, self._places, self._bits = arrays["centre"], arrays["places"], arrays["bits"]
        self._vectors = arrays["vectors"]
        self._sizes = np.array(table.sizes)
        self._starts = offsets_of(self._sizes)[:-1].astype(np.int64)
        self._openings = self._starts + (self._sizes > 1)

    @classmethod
    def open(cls, generation: Path) -> Self | None:
        """None if the generation has no vectors. Raises OrbwebError if they or the model are damaged."""
        if not (stored := read_vectors(generation)):
            return None
        return cls(*stored, stored_model(generation, stored[0].card).load())

    def nearest(
        self, query: Array, allowed: Array | None = None, count: int = 60, also: Array | Sequence[int] = ()
    ) -> Nearest:
        """About the `count` pages nearest to `model.embed_query(...)`, and those in `also`.

        `allowed` has a bool for each of `urls`, and holds for `also` too. Candidates are chosen by the Hamming
        distances of all passages, and then rescored by their cosines.
        """
        distances = self._distances(query)
        coarse = 3 * np.minimum.reduceat(distances, self._starts).astype(np.int32) + distances[self._openings]
        pages = np.arange(len(coarse)) if allowed is None else np.flatnonzero(allowed)
        if len(pages) > count:
            pages = pages[np.argpartition(coarse[pages], count)[:count]]
        pages = np.union1d(pages, np.asarray(also, np.int64))
        if allowed is not None:
            pages = pages[allowed[pages]]

        rows = np.column_stack([self._closest_rows(pages, distances), self._openings[pages]])
        cosines = (self._unit_vectors(rows.ravel()) @ query).reshape(rows.shape)
        opening = cosines[:, -1].copy()
        cosines[:, :-1][np.arange(_RESCORED) >= self._sizes[pages, None]] = -np.inf  # padding
        cosines[(rows[:, :-1] == rows[:, -1:]).any(axis=1), -1] = -np.inf  # the opening counts once
        order = np.argsort(-cosines, axis=1)
        rows, cosines = np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1)
        best = cosines[:, :3]
        is_there = np.isfinite(best)  # a short page's mean stands in for the passages that it lacks
        best = np.where(is_there, best, best.mean(axis=1, where=is_there, keepdims=True))
        similarity = best @ BEST_WEIGHTS + OPENING_WEIGHT * opening

        places = self._places[rows]
        quoted = places[np.arange(len(pages)), (places[..., 1] > places[..., 0]).argmax(axis=1)]
        ranked = np.argsort(-similarity, kind="stable")
        columns = pages, similarity, cosines[:, 0], rows[:, 0] - self._starts[pages], quoted
        return Nearest(*(column[ranked] for column in columns))

    def opening_vectors(self, pages: Array) -> Array:
        """A unit vector for each page, by which pages can be compared with each other."""
        return self._unit_vectors(self._openings[pages])

    def _unit_vectors(self, rows: Array) -> Array:
        vectors = self._vectors[rows]
        release(self._vectors)
        return unit_vectors(vectors)

    def _distances(self, query: Array) -> Array:
        words = sign_bits(query[None], self._centre)[0]
        distances = np.zeros(self._bits.shape[1], np.uint16)
        for start in range(0, len(distances), _BLOCK):
            block = distances[start : start + _BLOCK]
            for word, column in zip(words, self._bits, strict=True):
                block += np.bitwise_count(column[start : start + _BLOCK] ^ word)
        return distances

    def _closest_rows(self, pages: Array, distances: Array) -> Array:
        """Each page's `_RESCORED` closest passages. A page with fewer repeats its last."""
        sizes = self._sizes[pages]
        firsts = np.cumsum(sizes) - sizes
        slots = np.repeat(np.arange(len(pages)), sizes)
        rows = np.arange(len(slots)) + (self._starts[pages] - firsts)[slots]
        by_page_and_distance = np.sort(slots << 44 | distances[rows].astype(np.int64) << 31 | rows)
        chosen = firsts[:, None] + np.minimum(np.arange(_RESCORED), sizes[:, None] - 1)
        closest: Array = by_page_and_distance[chosen] & (1 << 31) - 1
        return closest
