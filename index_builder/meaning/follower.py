"""Embeds a crawl's records while the crawl waits for its hosts. `python -m` runs it, until its input is closed.

It only saves time. Whatever it misses is embedded once the crawl is published, which also reports any failure.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import msgspec

from index_builder.collection.generations import Generations
from index_builder.collection.journal import RECORDS
from index_builder.errors import OrbwebError
from index_builder.meaning.embedding import is_known, stored_vectors
from index_builder.meaning.model import Model
from index_builder.meaning.model_files import expected_card, find_model
from index_builder.meaning.passages import RepeatedLines, passages_of
from index_builder.meaning.settings import MeaningSettings
from index_builder.meaning.vector_log import VectorLog, key_of
from index_builder.records import Page, decode_page

_PAUSE_SECONDS = 0.5
_BUSY_BYTES_A_SECOND = 2 << 20  # a crawl that writes records faster is not waiting for anything


class _Follower:
    """Follows one draft's records, which are already masked."""

    def __init__(self, collection: Generations, settings: MeaningSettings, records: BinaryIO) -> None:
        self._collection, self._settings, self._records = collection, settings, records
        self._path = Path(records.name)
        self._model: Model | None = None
        self._done: set[int] = set()
        self._size, self._sized_at = 0, 0.0

    def follow(self) -> None:
        """Returns when the draft has been published or discarded."""
        repeated, counted, seen = RepeatedLines([]), 0, 0
        while self._wait_until_idle():
            if not (page := next(self._pages(), None)):
                time.sleep(_PAUSE_SECONDS)
            elif (seen := seen + 1) > 2 * counted:
                # What repeats decides the passages, so they are cut again whenever the crawl has doubled.
                self._records.seek(0)
                counted = sum(1 for _ in self._pages())
                if counted > self._settings.page_limit:
                    sys.exit()
                self._records.seek(0)
                repeated, seen = RepeatedLines(islice(self._pages(), counted)), 0
                self._records.seek(0)
            elif is_known(page, self._model.card if self._model else expected_card(self._settings)):
                self._embed(page, repeated)

    def _pages(self) -> Iterator[Page]:
        while (line := self._records.readline()).endswith(b"\n"):
            with suppress(ValueError):  # a resumed crawl cuts off its last record, and writes over it
                yield decode_page(line)
        self._records.seek(-len(line), os.SEEK_CUR)

    def _wait_until_idle(self) -> bool:
        """False once the file is no longer the draft's."""
        while os.path.samestat(status := os.fstat(self._records.fileno()), self._path.stat()):
            if (seconds := time.monotonic() - self._sized_at) < _PAUSE_SECONDS:
                return True
            is_busy = not self._sized_at or status.st_size - self._size > _BUSY_BYTES_A_SECOND * seconds
            self._size, self._sized_at = status.st_size, time.monotonic()
            if not is_busy:
                return True
            time.sleep(_PAUSE_SECONDS)
        return False

    def _embed(self, page: Page, repeated: RepeatedLines) -> None:
        if not self._model:
            generations = self._collection.generations()
            self._model = find_model(self._settings, generations, _announce)
            for stored, _ in stored_vectors([*generations, self._path.parent], self._model):
                self._done.update(stored.tolist())
        texts = {key_of(passage.text): passage.text for passage in passages_of(page, repeated.of(page))}
        if keys := [key for key in texts if key not in self._done]:
            vectors = self._model.embed_passages([texts[key] for key in keys])
            VectorLog(self._path.parent, self._model).append(keys, vectors)
            self._done.update(keys)


def _announce(sentence: str) -> None:
    clear_progress_bar = "\r\x1b[K" * sys.stderr.isatty()
    print(clear_progress_bar + sentence, file=sys.stderr)


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def _main(output: str, settings: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    collection, chosen = Generations(Path(output)), msgspec.json.decode(settings, type=MeaningSettings)
    with suppress(OrbwebError, OSError):
        while True:
            with suppress(FileNotFoundError):
                if draft := collection.unfinished():
                    with (draft / RECORDS).open("rb") as records:
                        _Follower(collection, chosen, records).follow()
            time.sleep(_PAUSE_SECONDS)


if __name__ == "__main__":
    _main(*sys.argv[1:])
