"""Gives the published generation its vectors, for search by meaning."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import msgspec

from index_builder.collection import Collection, durable
from index_builder.collection.manifest import INDEX, read_manifest
from index_builder.errors import OrbwebError
from index_builder.meaning.settings import MeaningSettings
from index_builder.wording import counted, listed

if TYPE_CHECKING:
    from index_builder.meaning.embedding import TaskMap

FOLLOW_AFTER_SECONDS = 2.0  # a shorter crawl never starts the follower


class Embedded(msgspec.Struct):
    pages: int
    passages: int
    new_passages: int  # those that the model had to read
    other_languages: int  # pages that are in no language of the model's


def embed(
    collection: Collection,
    settings: MeaningSettings,
    announce: Callable[[str], None] = print,
    progress: Callable[[int, int], None] = lambda done, total: None,
    map_tasks: "TaskMap | None" = None,
) -> Embedded | None:
    """None if there is nothing to do. Raises OrbwebError with the reason why search stays by words.

    It does not take the collection's lock, so other commands need not wait for it. It ends early if one of
    them publishes another generation.
    """
    if settings.enabled is False:
        return None
    generation = collection.current()
    if read_manifest(generation).pages > settings.page_limit:
        raise OrbwebError(
            f"Search by meaning is on by default up to {counted(int(settings.page_limit), 'page')}. "
            "`orbweb index --meaning` turns it on for this collection."
        )
    try:
        with durable.locked(generation):
            return _embed(collection, generation, settings, announce, progress, map_tasks)
    except (OSError, OrbwebError) as error:
        if collection.current() != generation:
            return None
        if isinstance(error, OSError):
            raise OrbwebError(
                f"Cannot write the vectors in {collection.output}: {error.strerror}."
            ) from error
        raise


def _embed(
    collection: Collection,
    generation: Path,
    settings: MeaningSettings,
    announce: Callable[[str], None],
    progress: Callable[[int, int], None],
    map_tasks: "TaskMap | None",
) -> Embedded | None:
    from index_builder.format.index import Index
    from index_builder.meaning.embedding import VectorBuilder, known_pages
    from index_builder.meaning.model import ModelCard
    from index_builder.meaning.model_files import expected_card, find_model

    def check_languages(card: ModelCard) -> None:
        if not known_pages(Index(generation / INDEX), card).any():
            raise OrbwebError(
                f"No page is in a language that the model {card.name} knows ({listed(card.languages)}). "
                "--model names another."
            )

    if not read_manifest(generation).pages:
        return None
    check_languages(expected_card(settings))
    generations = collection.generations()
    model = find_model(settings, generations, announce)
    check_languages(model.card)
    builder = VectorBuilder(generation, model, collection.load_blacklists())
    builder.reuse([*filter(None, [collection.unfinished()]), *generations])
    done = 0
    for count in builder.embed(map_tasks):
        if collection.current() != generation:
            return None
        progress(done := done + count, len(builder.missing))
    builder.finish(generations)
    return Embedded(len(builder.table.pages), sum(builder.table.sizes), done, builder.other_languages)


@contextmanager
def embedding_draft(collection: Collection, settings: MeaningSettings) -> Iterator[None]:
    """While the block crawls, another process embeds the records, whenever a core is idle."""
    stack = ExitStack()

    def start() -> None:
        with suppress(OSError):
            scratch = stack.enter_context(TemporaryDirectory(prefix="orbweb-"))
            arguments = str(collection.output), msgspec.json.encode(settings).decode(), scratch
            command = [sys.executable, "-P", "-m", "index_builder.meaning.follower", *arguments]
            # In its own process group it gets no Ctrl-C. In its own session, Linux would ignore its priority.
            follower = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0))
            stack.callback(follower.kill)
            os.setpriority(os.PRIO_PROCESS, follower.pid, 19)

    timer = threading.Timer(FOLLOW_AFTER_SECONDS, start)
    if settings.enabled is not False:
        timer.start()
    with stack:
        try:
            yield
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()
