"""Gives a published generation its vectors, and embeds only the passages that no generation has."""

import os
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from index_builder.arrays import Array
from index_builder.collection.generations import PARTIAL
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX
from index_builder.errors import OrbwebError
from index_builder.format.index import Index
from index_builder.meaning.model import Model, ModelCard
from index_builder.meaning.own_text import own_text
from index_builder.meaning.passages import Passage, passages_of
from index_builder.meaning.vector_file import Table, read_vectors, store_model, write_vectors
from index_builder.meaning.vector_log import VectorLog, key_of
from index_builder.rules import Blacklists

Embedded = tuple[list[int], Array]  # keys and vectors
TaskMap = Callable[[Callable[[list[str]], Embedded], Iterator[list[str]]], Iterable[Embedded]]

_LOCAL_TASK, _CLUSTER_TASK = 16, 256  # passages
_COPIED_AT_ONCE = 1 << 14
_MOST_THREADS = 16


def known_pages(index: Index, card: ModelCard) -> Array:
    """For each page, whether the model knows its language."""
    languages = index.labels["languages"]
    flags: Array = np.array([*map(card.knows, languages.names)], bool)[languages.numbers]
    return flags


def stored_vectors(folders: list[Path], model: Model) -> Iterator[tuple[Array, Array]]:
    """The keys and the vectors that this model has made for those generations or drafts, finished or not."""
    for folder in reversed(folders):
        with suppress(OrbwebError, OSError):
            if (stored := read_vectors(folder)) and stored[0].fingerprint == model.fingerprint:
                yield stored[1]["keys"], stored[1]["vectors"]
        with suppress(OSError):
            yield VectorLog(folder, model).read()


class VectorBuilder:
    """Call `reuse`, `embed` and `finish` in turn. Whatever is done before a crash is reused by the next."""

    def __init__(
        self, generation: Path, model: Model, blacklists: Blacklists, log_folder: Path | None = None
    ) -> None:
        self._generation, self._model, self._blacklists = generation, model, blacklists
        self._log, self._index = VectorLog(log_folder or generation, model), Index(generation / INDEX)
        self._is_known = known_pages(self._index, model.card)
        self.other_languages = int(np.count_nonzero(~self._is_known))
        self.table = Table(model.card, model.fingerprint, model.dimensions, model.baseline, [], [])
        keys, places = array("Q"), array("i")
        for page, passages in self._passages():
            self.table.pages.append(page)
            self.table.sizes.append(len(passages))
            for text, *place in passages:
                keys.append(key_of(text))
                places.extend(place)
        self._keys, self._places = np.array(keys, np.uint64), np.array(places, np.int32)
        self.missing = np.setdiff1d(self._keys, self._log.read()[0])

    def reuse(self, folders: list[Path]) -> None:
        """Copies what those hold into this generation's log, since they may be deleted before it is finished."""
        for keys, vectors in stored_vectors(folders, self._model):
            found, rows, _ = np.intersect1d(keys, self.missing, return_indices=True)
            rows.sort()
            for start in range(0, len(rows), _COPIED_AT_ONCE):
                some = rows[start : start + _COPIED_AT_ONCE]
                self._log.append(keys[some], vectors[some])
            self.missing = np.setdiff1d(self.missing, found, assume_unique=True)
            if not len(self.missing):
                return

    def embed(self, map_tasks: TaskMap | None = None) -> Iterator[int]:
        """Yields the size of each batch once it is in the log. `map_tasks` is a `map` on a cluster."""
        texts, size = self._missing_texts(), _CLUSTER_TASK if map_tasks else _LOCAL_TASK
        batches = iter(lambda: list(islice(texts, size)), [])
        for keys, vectors in (map_tasks or _map_on_threads)(partial(_embed_batch, self._model), batches):
            self._log.append(keys, vectors)
            yield len(keys)

    def finish(self, others: list[Path]) -> None:
        if self.table.pages:
            keys, vectors = self._log.read()
            order = np.argsort(keys)
            rows = order[np.searchsorted(keys, self._keys, sorter=order).clip(max=len(keys) - 1)]
            if (keys[rows] != self._keys).any():
                raise OrbwebError(f"{self._log.path} was altered while it was being written.")
            store_model(self._generation, self._model, others)
            write_vectors(self._generation, self.table, self._keys, self._places, vectors, rows)
        for path in self._generation.glob(f"*{PARTIAL}"):
            path.unlink()

    def _passages(self) -> Iterator[tuple[int, list[Passage]]]:
        with (self._generation / RECORDS).open("rb") as records:
            for page in np.flatnonzero(self._is_known).tolist():
                record = self._blacklists.filter_page(self._index.record(records.fileno(), page))
                if record and (passages := passages_of(own_text(self._index.pages.text, page, record))):
                    yield page, passages

    def _missing_texts(self) -> Iterator[str]:
        missing = set(self.missing.tolist())
        for _, passages in self._passages():
            if not missing:
                return
            for passage in passages:
                if (key := key_of(passage.text)) in missing:
                    missing.remove(key)
                    yield passage.text


def _embed_batch(model: Model, texts: list[str]) -> Embedded:
    return [key_of(text) for text in texts], model.embed_passages(texts)


def _map_on_threads(
    embed: Callable[[list[str]], Embedded], batches: Iterator[list[str]]
) -> Iterator[Embedded]:
    """Unlike `Executor.map`, it reads only a few batches ahead."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    running: deque[Future[Embedded]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            running.append(pool.submit(embed, batch))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)
