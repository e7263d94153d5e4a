"""Sums up a collection."""

from typing import TYPE_CHECKING

import msgspec

from frontend.operations.rebuild import Unfinished, unfinished_crawl
from frontend.operations.sites import Site, sites
from frontend.search.results import Overview
from index_builder.collection import Collection
from index_builder.collection.crawl_stats import CrawlStats, crawl_stats
from index_builder.collection.generations import describe, size_of
from index_builder.collection.manifest import is_private

if TYPE_CHECKING:
    from frontend.search.engine import SearchEngine


class Status(msgspec.Struct):
    generation: str
    generation_bytes: int
    private: bool  # it holds pages that were crawled with credentials
    overview: Overview
    sites: list[Site]
    crawl: CrawlStats
    blacklists: str | None  # their folder; None for the shipped defaults
    url_rules: int
    word_rules: int
    unfinished: Unfinished | None
    other_generations: list[str]  # a description of each, newest first


def status(collection: Collection, engine: "SearchEngine") -> Status:
    generation, rules, folder = engine.generation, engine.blacklists, collection.blacklist_paths()[0]
    return Status(
        generation=generation.name,
        generation_bytes=size_of(generation),
        private=is_private(generation),
        overview=engine.overview(),
        sites=sites(collection),
        crawl=crawl_stats(generation, rules.urls),
        blacklists=str(folder) if folder else None,
        url_rules=len(rules.urls),
        word_rules=len(rules.words),
        unfinished=unfinished_crawl(collection),
        other_generations=[describe(other) for other in reversed(collection.others())],
    )
