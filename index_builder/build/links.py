"""The links between pages: the graph for PageRank, and what each page is called by the others."""

from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from index_builder.arrays import Array, joined, offsets_of
from index_builder.build.encoding import Encoded, Listed
from index_builder.build.interning import Interner
from index_builder.build.mentions import Mentions
from index_builder.build.pagerank import pagerank
from index_builder.build.spool import Spool
from index_builder.format.strings import Strings
from index_builder.rules.addresses import INDEX_PAGES

_FOLDER_ENDINGS = ("/", *INDEX_PAGES)


class LinkGraph:
    def __init__(self, scratch: BinaryIO) -> None:
        self._urls, self._texts = Interner(), Interner()
        self._runs = Spool[tuple[Array, Array, Array]](scratch)

    def add(self, urls: Strings, targets: Listed, texts: Encoded) -> Array:
        """Take in a run's links. Returns a number for each of its own URLs."""
        target_numbers = targets.strings.renumbering(self._urls)[targets.strings.numbers]
        self._runs.append((targets.counts, target_numbers, texts.renumbering(self._texts)[texts.numbers]))
        return self._urls.add(urls)

    def resolve(
        self, urls: Array, pages: Array, is_page: Array, aliases: Mapping[str, str]
    ) -> tuple[Array, Mentions]:
        """Each page's PageRank, and the texts of the links to it. The arrays have an item for each record."""
        url_pages = self._url_pages(urls, pages, aliases)
        page_count = int(is_page.sum())
        degrees = np.zeros(page_count, np.int64)
        edges, mentions = [], []
        first = 0
        for counts, target_urls, texts in self._runs:
            records = np.repeat(np.arange(first, first + len(counts)), counts)
            first += len(counts)
            sources, targets = pages[records], url_pages[target_urls]
            counted = is_page[records] & (targets >= 0) & (targets != sources)
            sources, targets = sources[counted], targets[counted]
            pairs, _ = _tally(sources << 32 | targets)
            linking, degree = _tally(pairs >> 32)
            degrees[linking] = degree
            edges.append(pairs.astype(np.int32))
            mentions.append(targets << 32 | texts[counted])
        ranks = pagerank(offsets_of(degrees), joined(edges, np.int32))
        del edges
        every_mention = joined(mentions)
        del mentions
        named, counts = _tally(every_mention)
        return ranks, Mentions(self._texts.strings, named >> 32, named & 0xFFFFFFFF, counts)

    def _url_pages(self, urls: Array, pages: Array, aliases: Mapping[str, str]) -> Array:
        """The page that each known URL leads to, or -1."""
        is_stored = np.zeros(self._urls.size, bool)
        is_stored[urls] = True
        pairs = [
            (url, url.rpartition("/")[0] + ending)
            for url in self._urls.strings.take(np.flatnonzero(~is_stored)).each()
            if url.endswith(_FOLDER_ENDINGS)
            for ending in _FOLDER_ENDINGS
        ]
        pairs += aliases.items()
        asked, stored = (self._urls.add(Strings.of(pair[side] for pair in pairs)) for side in (0, 1))
        url_pages = np.full(self._urls.size, -1, np.int64)
        url_pages[urls] = pages
        for _ in range(2):  # a folder's twin may itself be an alias
            leads = (url_pages[asked] < 0) & (url_pages[stored] >= 0)
            url_pages[asked[leads]] = url_pages[stored[leads]]
        return url_pages


def _tally(keys: Array) -> tuple[Array, Array]:
    """The different keys and their counts. Sorts in place, to save memory."""
    keys.sort()
    is_first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    firsts = np.flatnonzero(is_first)
    return keys[firsts], np.diff(firsts, append=len(keys))
