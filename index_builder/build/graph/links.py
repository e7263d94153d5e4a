"""The links between pages: the graph for PageRank, and the texts of the links to each page."""

from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from index_builder.arrays import Array, joined, offsets_of
from index_builder.build.graph.link_texts import LinkTexts
from index_builder.build.graph.pagerank import pagerank
from index_builder.build.interning import Interner
from index_builder.build.segments.encoding import EncodedLists, EncodedStrings
from index_builder.build.spill import SpillList
from index_builder.format.codecs.strings import Strings
from index_builder.typed_urls import INDEX_PAGES

_FOLDER_ENDINGS = ("/", *INDEX_PAGES)


class LinkGraph:
    def __init__(self, spill_file: BinaryIO) -> None:
        self._urls, self._texts = Interner(), Interner()
        self._segments = SpillList[tuple[Array, Array, Array]](spill_file)

    def add(self, urls: Strings, targets: EncodedLists, texts: EncodedStrings) -> Array:
        """Take in a segment's links. Returns a number for each of its own URLs."""
        self._segments.append(
            (targets.counts, targets.strings.numbers_in(self._urls), texts.numbers_in(self._texts))
        )
        return self._urls.add(urls)

    def resolve(
        self, urls: Array, pages: Array, is_page: Array, aliases: Mapping[str, str]
    ) -> tuple[Array, LinkTexts]:
        """Each page's PageRank, and the texts of the links to it. The arrays have an item for each record."""
        url_pages = self._url_pages(urls, pages, aliases)
        page_count = int(is_page.sum())
        degrees = np.zeros(page_count, np.int64)
        edges, link_texts = [], []
        first = 0
        for counts, target_urls, texts in self._segments:
            records = np.repeat(np.arange(first, first + len(counts)), counts)
            first += len(counts)
            sources, targets = pages[records], url_pages[target_urls]
            counted = is_page[records] & (targets >= 0) & (targets != sources)
            sources, targets = sources[counted], targets[counted]
            pairs, _ = _count_unique(sources << 32 | targets)
            linking, degree = _count_unique(pairs >> 32)
            degrees[linking] = degree
            edges.append(pairs.astype(np.int32))
            link_texts.append(targets << 32 | texts[counted])
        ranks = pagerank(offsets_of(degrees), joined(edges, np.int32))
        del edges
        every_text = joined(link_texts)
        del link_texts
        named, counts = _count_unique(every_text)
        return ranks, LinkTexts(self._texts.strings, named >> 32, named & 0xFFFFFFFF, counts)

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
        for _ in range(2):  # `dir/` may stand for `dir/index.html`, and that for another URL
            leads = (url_pages[asked] < 0) & (url_pages[stored] >= 0)
            url_pages[asked[leads]] = url_pages[stored[leads]]
        return url_pages


def _count_unique(keys: Array) -> tuple[Array, Array]:
    """The different keys and their counts. Sorts in place, to save memory."""
    keys.sort()
    is_first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    firsts = np.flatnonzero(is_first)
    return keys[firsts], np.diff(firsts, append=len(keys))
