"""One index as the blacklists leave it at one moment."""

from functools import cached_property, partial
from urllib.parse import unquote

import numpy as np

from frontend.search.matching.corpus_reader import CorpusReader
from frontend.search.matching.filters import filter_images, filter_pages
from frontend.search.ranking.collapsing import Collapser
from frontend.search.stored_pages import Quoting, pages_teasing, quoting
from index_builder.arrays import Array
from index_builder.errors import OrbwebError
from index_builder.format.catalog import Addresses
from index_builder.format.index import Index
from index_builder.rules import Blacklists


class IndexReader:
    """Its parts hold no reference back to it: a cycle would keep an old index open until garbage is collected."""

    def __init__(self, index: Index, records: int | None, blacklists: Blacklists) -> None:
        self.index, self.blacklists = index, blacklists
        self.records = records  # a file descriptor, which is valid while the generation is open
        self.is_address_allowed = allowed = self._allowed(index.addresses)
        is_blocked = np.zeros(index.pages.size, bool)
        is_blocked[index.address_pages[~allowed]] = True
        if blacklists.noindex:
            unlisted = blacklists.noindex.blocked_keys(index.addresses.keys.all())
            allowed[index.addresses.order[unlisted]] = False
        is_live = np.zeros(index.pages.size, bool)
        is_live[index.address_pages[allowed]] = True
        self.quoting = self._quoting(is_blocked, is_live) if is_blocked.any() else {}
        hidden = {page: quoted.lines for page, quoted in self.quoting.items()}
        self.pages = CorpusReader(
            index.pages, blacklists, is_live, partial(filter_pages, index, allowed), hidden
        )
        self.collapser = Collapser(index, allowed)

    @cached_property
    def images(self) -> CorpusReader:
        index = self.index
        is_live = self.pages.is_live[index.use_pages] & self._allowed(index.image_addresses)[index.use_images]
        is_live[[use for quoted in self.quoting.values() for use in quoted.image_uses]] = False
        return CorpusReader(
            index.images, self.blacklists, is_live, partial(filter_images, index, self.is_address_allowed)
        )

    def page_at(self, url: str) -> int | None:
        address = self.index.addresses.find(url)
        if address is None or not self.is_address_allowed[address]:
            return None
        return int(self.index.address_pages[address])

    def urls_of(self, pages: Array | list[int]) -> list[str]:
        """Where a page has exact copies, its first address may be blocked, or not the preferred one."""
        return self.index.addresses.urls.take(self.collapser.addresses(None, np.asarray(pages, np.int64)))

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

    def _quoting(self, is_blocked: Array, is_live: Array) -> dict[int, Quoting]:
        """The pages that quote blocked ones. One whose record cannot be read is no longer live."""
        found = {}
        for page in pages_teasing(self.index, is_blocked):
            try:
                if is_live[page] and (quoted := quoting(self.index, self.records, page, self.blacklists)):
                    found[page] = quoted
            except OrbwebError:
                is_live[page] = False
        return found

    def _allowed(self, addresses: Addresses) -> Array:
        flags = np.ones(len(addresses.urls), bool)
        if self.blacklists.urls and self.blacklists.urls.version != self.index.summary.url_rules:
            flags[addresses.order[self.blacklists.urls.blocked_keys(addresses.keys.all())]] = False
        return flags
