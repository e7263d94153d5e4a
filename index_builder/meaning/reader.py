"""Finds the pages nearest in meaning to a query."""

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
    """An entry for each page, in order of number. A cosine is rescaled, so that unrelated texts have 0."""

    pages: Array
    similarity: Array
    best: Array  # the cosine of its best passage, other than its title: a few words are often near by chance
    places: Array  # the start and end of its best passage that can be quoted; zeros if none can


class VectorIndex:
    """Any number of threads may use it. It never downloads, and keeps working if its generation is deleted."""

    def __init__(self, table: Table, arrays: dict[str, Array], model: Model) -> None:
        self.model, self._baseline = model, table.baseline
        self.pages = np.array(table.pages)  # those that have vectors. A page's place here is its *slot*.
        self._centre, self._places, self._bits = arrays["centre"], arrays["places"], arrays["bits"]
        self._vectors = arrays["vectors"]
        self._sizes = np.array(table.sizes)
        self.passages = int(self._sizes.sum())
        self._starts = offsets_of(self._sizes)[:-1].astype(np.int64)
        self._openings = self._starts + (self._sizes > 1)

    @classmethod
    def open(cls, generation: Path) -> Self | None:
        """None if the generation has no vectors. Raises OrbwebError if they or the model are damaged."""
        if not (stored := read_vectors(generation)):
            return None
        return cls(*stored, stored_model(generation, stored[0].card).load())

    def nearest(self, query: Array, count: int, among: Array, also: Array) -> Nearest:
        """The `count` pages of `among` that are nearest to `model.embed_query(...)`, and those of `also`.

        Both have a flag for each page of the index. Candidates are chosen by the Hamming distances of all
        passages, and then rescored by their cosines.
        """
        distances = self._distances(query)
        coarse = 3 * np.minimum.reduceat(distances, self._starts).astype(np.int32) + distances[self._openings]
        slots, is_chosen = np.flatnonzero(among[self.pages]), also[self.pages]
        is_chosen[slots[np.argpartition(coarse[slots], count)[:count]] if len(slots) > count else slots] = (
            True
        )
        slots = np.flatnonzero(is_chosen)

        rows = np.column_stack([self._closest_rows(slots, distances), self._openings[slots]])
        cosines = (self._unit_vectors(rows.ravel()) @ query).reshape(rows.shape)
        cosines = (cosines - self._baseline) / (1 - self._baseline)
        opening = cosines[:, -1].copy()
        cosines[:, :-1][np.arange(_RESCORED) >= self._sizes[slots, None]] = -np.inf  # padding
        cosines[(rows[:, :-1] == rows[:, -1:]).any(axis=1), -1] = -np.inf  # the opening counts once
        order = np.argsort(-cosines, axis=1)
        rows, cosines = np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1)
        best = cosines[:, :3]
        is_there = np.isfinite(best)  # a short page's mean stands in for the passages that it lacks
        best = np.where(is_there, best, best.mean(axis=1, where=is_there, keepdims=True))

        places = self._places[rows]
        is_text = (rows != self._starts[slots, None]) & np.isfinite(cosines)
        best_text = cosines[np.arange(len(slots)), is_text.argmax(axis=1)]
        quoted = places[np.arange(len(slots)), (places[..., 1] > places[..., 0]).argmax(axis=1)]
        return Nearest(self.pages[slots], best @ BEST_WEIGHTS + OPENING_WEIGHT * opening, best_text, quoted)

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
