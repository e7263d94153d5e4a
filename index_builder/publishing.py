"""Builds a generation's index and publishes it: the last step of a crawl, a rebuild and an upgrade."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol, TypeVar

from index_builder.collection import Collection
from index_builder.collection.generations import Published
from index_builder.collection.journal import aliases
from index_builder.collection.sources import Sources
from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists


class Counts(Protocol):
    pages: int
    blocked: int


Summary = TypeVar("Summary", bound=Counts)
Build = Callable[[list[Path], Path, Blacklists, Mapping[str, str]], Summary]


def build_and_publish(
    collection: Collection, folder: Path, sources: Sources, blacklists: Blacklists, build: Build[Summary]
) -> tuple[Summary, Published]:
    """Index the sources in `folder`, which already has any journal, and make it the current generation.

    `build` is `build_index`, or a function that runs it elsewhere. The caller holds the collection's lock.
    """
    summary = build(sources.files, folder, blacklists, aliases(folder, lasting=True))
    if not summary.pages and (sources.replaces or not summary.blocked):
        cause = "The blacklists block every page" if summary.blocked else "There are no pages"
        raise OrbwebError(f"{cause} in {', '.join(map(str, sources.files))}, so nothing was published.")
    collection.remember_blacklists(*collection.blacklist_paths())
    published = collection.publish(
        folder, pages=summary.pages, replaces=sources.replaces, private=sources.private
    )
    return summary, published
