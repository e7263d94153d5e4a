"""The second half of a build: gathers the runs, and works out what depends on the whole collection."""

from collections import defaultdict
from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from index_builder.arrays import Array, joined, offsets_of
from index_builder.build.addresses import store_addresses
from index_builder.build.boilerplate import Lines, mark_repeated_lines
from index_builder.build.copies import Selection, select_pages
from index_builder.build.corpus import AnchorLines, CorpusBuilder
from index_builder.build.encoding import Encoded, encode_strings
from index_builder.build.interning import Interner
from index_builder.build.links import LinkGraph
from index_builder.build.mentions import Mentions
from index_builder.build.runs import Run
from index_builder.build.spool import Spool
from index_builder.format.catalog import Labels
from index_builder.format.container import ContainerWriter
from index_builder.format.lines import OPENING_LINES
from index_builder.format.strings import Strings
from index_builder.rules import WordRules, url_key
from index_builder.text.analysis import file_name, in_pieces

_LABELS = ("hosts", "filetypes", "languages")
_NONE = np.zeros(0, np.int64)


class Merger:
    def __init__(self, scratch: BinaryIO) -> None:
        self._pages, self._images = CorpusBuilder(scratch), CorpusBuilder(scratch)
        self._graph = LinkGraph(scratch)
        self._lines = Spool[Lines](scratch)
        self._addresses = Spool[tuple[Strings, Strings]](scratch)
        self._image_kinds: list[Array] = []
        self._columns: defaultdict[str, list[Array]] = defaultdict(list)
        self._dictionaries: defaultdict[str, Interner] = defaultdict(Interner)

    def add(self, run: Run) -> None:
        self._pages.add(run.pages)
        self._images.add(run.images)
        self._image_kinds.append(run.images.kinds)
        self._lines.append(Lines(run.line_hashes, run.pages.kinds, run.pages.line_offsets))
        self._addresses.append((run.urls, run.keys))
        self._columns["urls"].append(self._graph.add(run.urls, run.link_targets, run.link_texts))
        for name in (
            "record_sizes",
            "record_checksums",
            "is_canonical",
            "digests",
            "depths",
            "fragment_lines",
        ):
            self._columns[name].append(getattr(run, name))
        for name in _LABELS:
            self._add_strings(name, getattr(run, name))
        for name in ("fragments", "image_urls"):
            self._add_strings(name, getattr(run, name).strings)
            self._columns[f"{name}.counts"].append(getattr(run, name).counts)
        self._columns["line_counts"].append(np.diff(run.pages.line_offsets))

    def _add_strings(self, name: str, strings: Encoded) -> None:
        self._columns[name].append(strings.renumbering(self._dictionaries[name])[strings.numbers])

    def _column(self, name: str) -> Array:
        return joined(self._columns[name])

    def select(self) -> Selection:
        return select_pages(self._column("urls"), self._column("digests"), self._column("is_canonical") > 0)

    def write_catalog(self, writer: ContainerWriter, selection: Selection) -> None:
        is_page = selection.is_page
        listed = np.append(np.flatnonzero(is_page), selection.copies)
        urls, keys = (
            Strings.joined([pair[side] for pair in self._addresses]).take(listed) for side in (0, 1)
        )
        store_addresses(writer, "addresses", urls, keys)
        writer.pack("copy_pages", selection.pages[selection.copies])
        for name in _LABELS:
            Labels(self._dictionaries[name].strings.as_text(), self._column(name)[is_page]).write(
                writer, name
            )
        writer.pack("depths", self._column("depths")[is_page].astype(np.int32))
        sizes = self._column("record_sizes")
        ends = np.cumsum(sizes)[is_page]
        writer.pack("records.gaps", np.diff(ends, prepend=0) - sizes[is_page])
        writer.pack("records.sizes", sizes[is_page])
        writer.pack("records.checksums", self._column("record_checksums")[is_page].astype(np.uint32))

    def write_pages(
        self, writer: ContainerWriter, selection: Selection, aliases: Mapping[str, str], words: WordRules
    ) -> Strings:
        """Returns the terms that the pages have."""
        is_page, pages = selection.is_page, selection.pages
        ranks, links = self._graph.resolve(self._column("urls"), pages, is_page, aliases)
        del self._graph
        writer.pack("pageranks", ranks.astype(np.float32))

        line_counts = self._column("line_counts")
        owners = np.repeat(np.arange(len(is_page)), self._column("fragments.counts"))
        lines = self._column("fragment_lines") + OPENING_LINES
        is_valid = is_page[owners] & (lines < line_counts[owners])
        owners, numbers = owners[is_valid], self._column("fragments")[is_valid]
        fragments = self._dictionaries["fragments"].strings
        anchors = AnchorLines(
            offsets_of(line_counts)[owners] + lines[is_valid], pages[owners], numbers, fragments
        )

        documents = np.append(links.documents, pages[owners])
        order = np.argsort(documents, kind="stable")
        mentions = Mentions(
            Strings.joined(
                [links.texts, Strings.of(in_pieces(words.mask(name)) for name in fragments.each())]
            ),
            documents[order],
            np.append(links.numbers, links.texts.size + numbers)[order],
            np.append(links.sources, np.zeros_like(numbers))[order],
        )
        del links, documents, order
        kinds = mark_repeated_lines(self._lines, self._column("hosts"), is_page)
        return self._pages.write(writer, "pages", is_page, kinds, anchors, mentions)

    def write_images(self, writer: ContainerWriter, selection: Selection) -> int:
        """Returns how many different images there are."""
        counts = self._column("image_urls.counts")
        is_kept = np.repeat(selection.is_page, counts)
        used, use_images = np.unique(self._column("image_urls")[is_kept], return_inverse=True)
        urls = self._dictionaries["image_urls"].strings.take(used)
        store_addresses(writer, "image_addresses", urls, Strings.of(map(url_key, urls.each())))
        filetypes = encode_strings([file_name(url)[1] for url in urls.each()])
        Labels(filetypes.dictionary.as_text(), filetypes.numbers).write(writer, "image_filetypes")
        writer.pack("use_images", use_images.astype(np.int32))
        writer.pack("page_uses", counts[selection.is_page].astype(np.int32))
        mentions = Mentions(Strings.of([]), _NONE, _NONE, _NONE)
        anchors = AnchorLines(_NONE, _NONE, _NONE, Strings.of([]))
        self._images.write(writer, "images", is_kept, self._image_kinds, anchors, mentions)
        return len(used)
