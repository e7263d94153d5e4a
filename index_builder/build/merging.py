"""Merges the segments, and writes what depends on the whole collection: the catalog and the two corpora."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from index_builder.arrays import Array, joined, offsets_of
from index_builder.build.address_writer import store_addresses
from index_builder.build.corpus_builder import AnchorLines, CorpusBuilder
from index_builder.build.graph.copies import PageSelection, select_pages
from index_builder.build.graph.link_texts import LinkTexts
from index_builder.build.graph.links import LinkGraph
from index_builder.build.graph.near_copies import Identities, group_pages
from index_builder.build.graph.own_content import OwnContent
from index_builder.build.graph.pagerank import pagerank
from index_builder.build.graph.template import Sites
from index_builder.build.interning import Interner
from index_builder.build.segments.identity import Claim
from index_builder.build.segments.lines import NAME_COUNT
from index_builder.build.segments.segment import Segment
from index_builder.build.spill import SpillList
from index_builder.format.catalog import Labels
from index_builder.format.codecs.strings import Strings
from index_builder.format.columns import ColumnWriter
from index_builder.format.container import ContainerWriter
from index_builder.format.lines import FIRST_TEXT_LINE
from index_builder.records import Page, decode_page
from index_builder.rules import WordRules, url_key
from index_builder.text.analysis import file_name, in_pieces

_NONE = np.zeros(0, np.int64)


class Merger:
    def __init__(self, spill_file: BinaryIO) -> None:
        self._pages, self._images = CorpusBuilder(spill_file), CorpusBuilder(spill_file)
        self._graph = LinkGraph(spill_file)
        self._content = OwnContent(spill_file)
        self._urls, self._keys = SpillList[Strings](spill_file), SpillList[Strings](spill_file)
        self._claims = SpillList[dict[int, Claim]](spill_file)
        self._records = 0
        self._image_kinds: list[Array] = []
        self._columns = ColumnWriter()
        self._arrays: defaultdict[str, list[Array]] = defaultdict(list)  # each has a piece for each segment
        self._fragments, self._image_urls = Interner(), Interner()

    def add(self, segment: Segment) -> None:
        self._pages.add(segment.pages)
        self._images.add(segment.images)
        self._image_kinds.append(segment.images.kinds)
        self._content.add(segment.lines)
        self._urls.append(segment.urls)
        self._keys.append(segment.keys)
        self._claims.append({self._records + record: claim for record, claim in segment.claims.items()})
        self._records += segment.urls.size
        for name, values in segment.columns.items():
            self._columns.add(name, values)
        arrays = {
            "urls": self._graph.add(
                segment.urls, segment.link_targets, segment.link_texts, segment.link_places
            ),
            "names": segment.names.ravel(),
            "places": segment.places,
            "titles": segment.titles,
            "outlines": segment.outlines,
            "digests": segment.digests,
            "is_canonical": segment.is_canonical,
            "record_sizes": segment.record_sizes,
            "record_checksums": segment.record_checksums,
            "line_counts": np.diff(segment.pages.line_offsets),
            "fragments": segment.fragments.strings.numbers_in(self._fragments),
            "fragment_counts": segment.fragments.counts,
            "fragment_lines": segment.fragment_lines,
            "image_urls": segment.image_urls.strings.numbers_in(self._image_urls),
            "image_counts": segment.image_urls.counts,
        }
        for name, array in arrays.items():
            self._arrays[name].append(array)

    def _array(self, name: str) -> Array:
        return joined(self._arrays[name])

    def select(self) -> PageSelection:
        return select_pages(self._array("urls"), self._array("digests"), self._array("is_canonical") > 0)

    def write_catalog(self, writer: ContainerWriter, selection: PageSelection) -> None:
        is_page = selection.is_page
        urls, keys = (
            Strings.joined(list(part)).take(selection.addresses) for part in (self._urls, self._keys)
        )
        store_addresses(writer, "addresses", urls, keys)
        writer.pack("copy_pages", selection.pages[selection.copies])
        self._columns.write(writer, is_page)
        sizes = self._array("record_sizes")
        ends = np.cumsum(sizes)[is_page]
        writer.pack("records.gaps", np.diff(ends, prepend=0) - sizes[is_page])
        writer.pack("records.sizes", sizes[is_page])
        writer.pack("records.checksums", self._array("record_checksums")[is_page].astype(np.uint32))

    def write_groups(
        self, writer: ContainerWriter, selection: PageSelection, aliases: Mapping[str, str], records: Path
    ) -> None:
        """`write_pages` comes first."""
        listed, offsets = selection.addresses, offsets_of(self._array("record_sizes"))
        claims = {record: claim for segment in self._claims for record, claim in segment.items()}
        titles = self._array("titles")
        identities = Identities(
            urls=[*Strings.joined(list(self._urls)).take(listed).each()],
            languages=self._columns.labels("languages").names_of(listed),
            titles=titles[listed],
            sketches=(titles + self._array("outlines") + self._columns.array("days"))[listed],
            claims={number: claims[it] for number, it in enumerate(listed.tolist()) if it in claims},
        )
        with records.open("rb") as file:

            def read(address: int) -> Page:
                start, end = offsets[listed[address] :][:2]
                return decode_page(os.pread(file.fileno(), end - start, start))

            group_pages(identities, selection, aliases, read, self._parents).write(writer)

    def write_pages(
        self, writer: ContainerWriter, selection: PageSelection, aliases: Mapping[str, str], words: WordRules
    ) -> Strings:
        """Returns the terms that the pages have."""
        is_page, pages = selection.is_page, selection.pages
        graph, links = self._graph.resolve(self._array("urls"), pages, is_page, aliases)
        del self._graph
        writer.pack("pageranks", pagerank(*graph.graph).astype(np.float32))
        folders, identities, is_home = self._array("places").reshape(-1, 3).T.copy()
        sites = Sites(self._columns.array("hosts").astype(np.int64), folders, identities, is_page)
        names = self._array("names").reshape(-1, NAME_COUNT)[is_page]
        kinds, relations = self._content.find(sites, selection, graph, names, is_home[is_page] > 0)
        relations.write(writer)
        self._parents = relations.parents
        # A page that yields gets no credit for the texts of links to it.
        is_credited = relations.roles[links.documents] == 0
        links = LinkTexts(links.texts, *(column[is_credited] for column in links[1:]))
        del graph, relations, sites, names, folders, identities, is_credited

        line_counts = self._array("line_counts")
        owners = np.repeat(np.arange(len(is_page)), self._array("fragment_counts"))
        lines = self._array("fragment_lines") + FIRST_TEXT_LINE
        is_valid = is_page[owners] & (lines < line_counts[owners])
        owners, numbers = owners[is_valid], self._array("fragments")[is_valid]
        fragments = self._fragments.strings
        anchors = AnchorLines(
            offsets_of(line_counts)[owners] + lines[is_valid], pages[owners], numbers, fragments
        )

        documents = np.append(links.documents, pages[owners])
        order = np.argsort(documents, kind="stable")
        link_texts = LinkTexts(
            Strings.joined(
                [links.texts, Strings.of(in_pieces(words.mask(name)) for name in fragments.each())]
            ),
            documents[order],
            np.append(links.numbers, links.texts.size + numbers)[order],
            np.append(links.sources, np.zeros_like(numbers))[order],
        )
        del links, documents, order
        return self._pages.write(writer, "pages", is_page, kinds, anchors, link_texts)

    def write_images(self, writer: ContainerWriter, selection: PageSelection) -> int:
        """Returns how many different images there are."""
        counts = self._array("image_counts")
        is_kept = np.repeat(selection.is_page, counts)
        used, use_images = np.unique(self._array("image_urls")[is_kept], return_inverse=True)
        urls = self._image_urls.strings.take(used)
        store_addresses(writer, "image_addresses", urls, Strings.of(map(url_key, urls.each())))
        Labels.of(file_name(url)[1] for url in urls.each()).write(writer, "image_filetypes")
        writer.pack("use_images", use_images.astype(np.int32))
        writer.pack("page_uses", counts[selection.is_page].astype(np.int32))
        link_texts = LinkTexts(Strings.of([]), _NONE, _NONE, _NONE)
        anchors = AnchorLines(_NONE, _NONE, _NONE, Strings.of([]))
        self._images.write(writer, "images", is_kept, self._image_kinds, anchors, link_texts)
        return len(used)
