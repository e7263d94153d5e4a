"""The links between pages: the graph for PageRank, and the texts of the links to each page."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import numpy as np

from index_builder.arrays import Array, count_unique, joined, offsets_of
from index_builder.build.graph.link_texts import LinkTexts
from index_builder.build.interning import Interner
from index_builder.build.segments.encoding import EncodedLists, EncodedStrings
from index_builder.build.segments.lines import LinkPlaces
from index_builder.build.spill import SpillList
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import Strings
from index_builder.typed_urls import INDEX_PAGES

_FOLDER_ENDINGS = ("/", *INDEX_PAGES)
_PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".JPG", ".JPEG", ".PNG")


class SegmentLinks(NamedTuple):
    """Each place where a link stands. The last four are those of `LinkPlaces`."""

    targets: Array  # the page that it leads to, or -1
    is_picture: Array
    offsets: Array
    lines: Array
    roles: Array
    hashes: Array


class LinkGraph:
    def __init__(self, spill_file: BinaryIO) -> None:
        self._urls, self._texts = Interner(), Interner()
        self._segments = SpillList[tuple[Array, Array, Array]](spill_file)
        self._places = SpillList[LinkPlaces](spill_file)

    def add(self, urls: Strings, targets: EncodedLists, texts: EncodedStrings, places: LinkPlaces) -> Array:
        """Take in a segment's links. Returns a number for each of its own URLs."""
        self._segments.append(
            (targets.counts, targets.strings.numbers_in(self._urls), texts.numbers_in(self._texts))
        )
        self._places.append(places)
        return self._urls.add(urls)

    def resolve(
        self, urls: Array, pages: Array, is_page: Array, aliases: Mapping[str, str]
    ) -> tuple["ResolvedLinks", LinkTexts]:
        """The links between pages, and the texts of the links to each. The arrays have an item for each record."""
        url_pages, is_picture = self._url_pages(urls, pages, aliases)
        page_count = int(is_page.sum())
        degrees, referrers = np.zeros((2, page_count), np.int64)
        edges, link_texts = [], []
        first = 0
        for counts, target_urls, texts in self._segments:
            records = np.repeat(np.arange(first, first + len(counts)), counts)
            first += len(counts)
            sources, targets = pages[records], url_pages[target_urls]
            counted = is_page[records] & (targets >= 0) & (targets != sources)
            sources, targets = sources[counted], targets[counted]
            pairs, _ = count_unique(np.sort(sources << 32 | targets))
            linking, degree = count_unique(pairs >> 32)
            degrees[linking] = degree
            edges.append(pairs.astype(np.int32))
            np.add.at(referrers, edges[-1], 1)
            link_texts.append(targets << 32 | texts[counted])
        graph = Groups(offsets_of(degrees), joined(edges, np.int32))
        del edges
        every_text = joined(link_texts)
        del link_texts
        every_text.sort()
        named, counts = count_unique(every_text)
        resolved = ResolvedLinks(graph, referrers, self._segments, self._places, url_pages, is_picture)
        return resolved, LinkTexts(self._texts.strings, named >> 32, named & 0xFFFFFFFF, counts)

    def _url_pages(self, urls: Array, pages: Array, aliases: Mapping[str, str]) -> tuple[Array, Array]:
        """The page that each known URL leads to, or -1, and whether it is a picture's."""
        is_stored = np.zeros(self._urls.size, bool)
        is_stored[urls] = True
        others, pairs, pictures = np.flatnonzero(~is_stored), [], []
        for number, url in enumerate(self._urls.strings.take(others).each()):
            if url.endswith(_FOLDER_ENDINGS):
                pairs += [(url, url.rpartition("/")[0] + ending) for ending in _FOLDER_ENDINGS]
            elif url.endswith(_PICTURE_ENDINGS):
                pictures.append(number)
        pairs += aliases.items()
        asked, stored = (self._urls.add(Strings.of(pair[side] for pair in pairs)) for side in (0, 1))
        url_pages, is_picture = np.full(self._urls.size, -1, np.int64), np.zeros(self._urls.size, bool)
        url_pages[urls], is_picture[others[pictures]] = pages, True
        for _ in range(2):  # `dir/` may stand for `dir/index.html`, and that for another URL
            leads = (url_pages[asked] < 0) & (url_pages[stored] >= 0)
            url_pages[asked[leads]] = url_pages[stored[leads]]
        return url_pages, is_picture


@dataclass
class ResolvedLinks:
    """Iterating gives each segment's links."""

    graph: Groups  # for each page, the pages that it links to
    referrers: Array  # how many pages link to each
    _segments: SpillList[tuple[Array, Array, Array]]
    _places: SpillList[LinkPlaces]
    _url_pages: Array
    _is_picture: Array

    def __iter__(self) -> Iterator[SegmentLinks]:
        for (_, link_urls, _), places in zip(self._segments, self._places, strict=True):
            urls = link_urls[places.links]
            yield SegmentLinks(self._url_pages[urls], self._is_picture[urls], *places[1:])
