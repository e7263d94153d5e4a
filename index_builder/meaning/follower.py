"""Embeds a crawl's records while the crawl waits for its hosts. `python -m` runs it, until its input is closed.

It only saves time. Whatever it misses is embedded once the crawl is published, which also reports any failure.
"""

import os
import shutil
import sys
import threading
import time
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import msgspec

from index_builder.collection.generations import Generations
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX
from index_builder.errors import OrbwebError
from index_builder.meaning.settings import MeaningSettings
from index_builder.rules import Blacklists

_PAUSE_SECONDS = 0.5
_BUSY_BYTES_A_SECOND = 2 << 20  # a crawl that writes records faster is not waiting for anything
_GROWTH = 1.1  # of the records from one round to the next, which keeps the cost of all rounds linear


def _follow(collection: Generations, settings: MeaningSettings, scratch: Path) -> None:
    followed = 0
    while True:
        before = _size(collection)
        time.sleep(_PAUSE_SECONDS)
        if (size := _size(collection)) < followed:  # the draft is another
            followed = 0
        is_waiting = size - before < _BUSY_BYTES_A_SECOND * _PAUSE_SECONDS
        if is_waiting and size > _GROWTH * followed and (draft := collection.unfinished()):
            followed = size
            with suppress(FileNotFoundError):  # the draft has been published or discarded
                _embed(collection, settings, draft, scratch)


def _size(collection: Generations) -> int:
    with suppress(FileNotFoundError):
        if draft := collection.unfinished():
            return (draft / RECORDS).stat().st_size
    return 0


def _embed(collection: Generations, settings: MeaningSettings, draft: Path, scratch: Path) -> None:
    """The word index decides what a page's own content is, so this builds one of the records so far."""
    from index_builder.build import build_index
    from index_builder.format.index import Index
    from index_builder.meaning.embedding import VectorBuilder, known_pages
    from index_builder.meaning.model_files import expected_card, find_model

    with (draft / RECORDS).open("rb") as records, (scratch / RECORDS).open("wb") as copy:
        whole_lines = takewhile(lambda line: line.endswith(b"\n"), records)
        copy.writelines(whole_lines)
    no_rules = Blacklists([])  # the records are masked already
    pages = build_index([scratch / RECORDS], scratch, no_rules).pages
    if pages > settings.page_limit:
        sys.exit()
    if pages and known_pages(Index(scratch / INDEX), expected_card(settings)).any():
        generations = collection.generations()
        builder = VectorBuilder(scratch, find_model(settings, generations, _announce), no_rules, draft)
        builder.reuse(generations)
        for _ in builder.embed():
            pass


def _announce(sentence: str) -> None:
    clear_progress_bar = "\r\x1b[K" * sys.stderr.isatty()
    print(clear_progress_bar + sentence, file=sys.stderr)


def _exit_with_parent(scratch: str) -> None:
    os.read(0, 1)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _main(output: str, settings: str, scratch: str) -> None:
    threading.Thread(target=_exit_with_parent, args=[scratch], daemon=True).start()
    with suppress(OrbwebError, OSError):
        _follow(Generations(Path(output)), msgspec.json.decode(settings, type=MeaningSettings), Path(scratch))


if __name__ == "__main__":
    _main(*sys.argv[1:])
