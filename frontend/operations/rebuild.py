"""Builds and publishes a generation from records."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from index_builder.collection import Collection
from index_builder.collection.generations import Published
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import read_options
from index_builder.collection.sources import choose_sources, continues_collection
from index_builder.errors import OrbwebError
from index_builder.publishing import build_and_publish
from index_builder.records import read_pages
from index_builder.rules import Blacklists

if TYPE_CHECKING:
    from index_builder.build import BuildSummary, TaskMap


class Unfinished(msgspec.Struct):
    """A crawl that is running, or was stopped."""

    seeds: list[str]
    continues: bool  # it is the collection's own crawl; any other would replace the collection


class Rebuilt(msgspec.Struct):
    summary: "BuildSummary"
    published: Published
    warnings: list[str]  # about the blacklists
    unfinished: Unfinished | None
    from_unfinished: int  # pages
    has_rules: bool
    not_purged: dict[str, int | None]  # other generations: pages with blocked content; None if unreadable


def rebuild(collection: Collection, files: list[Path], map_tasks: "TaskMap | None" = None) -> Rebuilt:
    """Indexes the files or, without any, the collection's own records less what the blacklists name."""
    if not (files or collection.unfinished() or (collection.output / RECORDS).is_file()):
        collection.current()  # raises if there is nothing, before the lock would create the folder
    rules = collection.load_blacklists()
    from index_builder.build import build_index

    with collection.lock(), collection.workspace() as workspace, collection.workspace() as scratch:
        sources = choose_sources(collection, files, workspace, scratch / RECORDS)
        build = partial(build_index, map_tasks=map_tasks)
        summary, published = build_and_publish(collection, workspace, sources, rules, build)
    has_rules = bool(rules.urls or rules.words)
    counts = {other.name: _count_blocked(other, rules) for other in collection.others() if has_rules}
    not_purged = {name: count for name, count in counts.items() if count != 0}
    unfinished = unfinished_crawl(collection)
    return Rebuilt(summary, published, rules.problems, unfinished, sources.from_draft, has_rules, not_purged)


def unfinished_crawl(collection: Collection) -> Unfinished | None:
    if not (draft := collection.unfinished()):
        return None
    options = read_options(draft)
    return Unfinished(options.seeds if options else [], continues_collection(collection, draft))


def _count_blocked(generation: Path, rules: Blacklists) -> int | None:
    try:
        return sum(rules.filter_page(page) is not page for page in read_pages(generation / RECORDS))
    except OrbwebError:
        return None
