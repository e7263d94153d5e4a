"""What a search runs over: the pages or the images of one generation, less what the blacklists keep out."""

import os
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from frontend.search.best_hits import Priors, ranks_of
from frontend.search.bitmaps import bitmap_of
from frontend.search.deadline import Deadline
from frontend.search.matching import Matcher
from frontend.search.meanings import Meanings
from frontend.search.occurrences import Rooms
from frontend.search.plan import UNIT
from frontend.search.query import Filter
from frontend.search.spelling import Speller
from index_builder.arrays import Array
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX
from index_builder.format.catalog import Addresses, Labels
from index_builder.format.corpus import Corpus
from index_builder.format.index import Index
from index_builder.rules import Blacklists, site_ranges

PAGERANK_POINTS = 2.25  # for each doubling of a page's PageRank above the average
_REPEAT_POINTS = 3.0  # that an image loses for each doubling of its uses: it is likely a logo or an icon
_FILTERS_KEPT = 32
_FILETYPE_ALIASES = {"htm": "html", "jpeg": "jpg", "text": "txt"}


class Searchable:
    """A corpus with what searching it needs, whatever the blacklists say."""

    def __init__(self, corpus: Corpus, points: Array) -> None:
        self.corpus = corpus
        self.priors = Priors.of(UNIT * points)
        self.ranks = ranks_of(corpus.postings)
        self.rooms = Rooms(corpus.longest)
        self.speller = Speller(corpus)


class Generation:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.records: int | None = None  # held open, since a generation in use may be deleted
        with suppress(OSError):  # searching needs only the index
            self.records = os.open(folder / RECORDS, os.O_RDONLY)
            weakref.finalize(self, os.close, self.records)
        self.index = Index(folder / INDEX)
        self.pages = Searchable(self.index.pages, self._page_points())

    def _page_points(self) -> Array:
        points: Array = PAGERANK_POINTS * np.log2(1 + self.index.pageranks * self.index.pages.size)
        return points

    @cached_property
    def images(self) -> Searchable:
        doublings = np.log2(np.bincount(self.index.use_images))[self.index.use_images]
        points = self._page_points()[self.index.use_pages] + _REPEAT_POINTS * np.maximum(8 - doublings, 0)
        return Searchable(self.index.images, points)


class Scope:
    def __init__(
        self,
        searchable: Searchable,
        blacklists: Blacklists,
        flags: Array,
        filtered: Callable[[Filter], Array],
    ) -> None:
        self.searchable, self.corpus, self.blacklists = searchable, searchable.corpus, blacklists
        self.flags, self.allowed = flags, bitmap_of(flags)
        self._filtered = lru_cache(_FILTERS_KEPT)(lambda node: bitmap_of(filtered(node)))

    def matcher(self, deadline: Deadline) -> Matcher:
        meanings = Meanings(self.corpus, self.blacklists.words, deadline)
        return Matcher(meanings, self._filtered)


class View:
    """One generation under one version of the blacklists."""

    def __init__(self, generation: Generation, blacklists: Blacklists) -> None:
        self.generation, self.index, self.blacklists = generation, generation.index, blacklists
        self.is_address_allowed = self._allowed(self.index.addresses)
        flags = self.is_address_allowed[: self.index.pages.size]
        self.pages = Scope(generation.pages, blacklists, flags, self._filter_pages)

    @cached_property
    def images(self) -> Scope:
        index = self.index
        flags = self.pages.flags[index.use_pages] & self._allowed(index.image_addresses)[index.use_images]
        return Scope(self.generation.images, self.blacklists, flags, self._filter_images)

    def page_at(self, url: str) -> int | None:
        address = self.index.addresses.find(url)
        if address is None or not self.is_address_allowed[address]:
            return None
        page = int(self.index.address_pages[address])
        return page if self.pages.flags[page] else None

    def display_urls(self, urls: list[str]) -> list[str]:
        """Most need no change, and one look at them all tells."""
        together = " ".join(urls)
        return urls if self.display_url(together) == together else [*map(self.display_url, urls)]

    def display_url(self, url: str) -> str:
        readable = self.blacklists.words.mask(unquote(url))
        if readable.isprintable():
            return readable
        return self.blacklists.words.mask(
            "".join(each if each.isprintable() else "\ufffd" for each in readable)
        )

    def _allowed(self, addresses: Addresses) -> Array:
        flags = np.ones(len(addresses.urls), bool)
        if self.blacklists.urls and self.blacklists.urls.version != self.index.summary.url_rules:
            flags[addresses.order[self.blacklists.urls.blocked_keys(addresses.keys.all())]] = False
        return flags

    def _filter_pages(self, node: Filter) -> Array:
        index = self.index
        if node.name == "filetype":
            return _with_filetype(index.filetypes, node.value)
        if node.name == "lang":
            wanted = node.value.replace("_", "-") + "-"
            return index.languages.where(lambda tag: f"{tag}-".startswith(wanted))
        flags = np.zeros(index.pages.size, bool)
        for start, end in site_ranges(node.value, index.addresses.keys):
            addresses = index.addresses.order[start:end]
            flags[index.address_pages[addresses[self.is_address_allowed[addresses]]]] = True
        return flags

    def _filter_images(self, node: Filter) -> Array:
        """The file type is the image's own; the site and the language are its page's."""
        if node.name == "filetype":
            return _with_filetype(self.index.image_filetypes, node.value).take(self.index.use_images)
        return self._filter_pages(node).take(self.index.use_pages)


def _with_filetype(labels: Labels, typed: str) -> Array:
    wanted = _FILETYPE_ALIASES.get(typed.lstrip("."), typed.lstrip("."))
    return labels.where(lambda name: _FILETYPE_ALIASES.get(name, name) == wanted)
