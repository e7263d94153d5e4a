"""Turns a batch of records into a segment. Segments are independent, so a cluster can make them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from index_builder.arrays import Array
from index_builder.build.segments.documents import Documents, ImageDocuments, PageDocuments
from index_builder.build.segments.encoding import EncodedLists, EncodedStrings, ListEncoder
from index_builder.build.segments.identity import Claim, outlines_of
from index_builder.build.segments.lines import Lines, LinkPlaces
from index_builder.build.segments.link_encoder import LinkEncoder
from index_builder.format.catalog import record_checksum
from index_builder.format.codecs.strings import Strings
from index_builder.format.columns import COLUMNS
from index_builder.records import Page, encode_page, image_labels, parse_line, read_lines
from index_builder.rules import Blacklists, WordRules, url_key
from index_builder.text.languages import language_number
from index_builder.typed_urls import INDEX_PAGES

BATCH_BYTES = 6 << 20
_GROUP_BYTES = 1 << 18
_TITLE_START = 8  # characters; the rest of a title may name the version
_LINE_AND_FRAGMENT = attrgetter("line", "fragment")


class RecordBatch(NamedTuple):
    path: Path  # only to be named in errors
    lines: list[tuple[int, bytes]]


@dataclass
class Segment:
    records: list[bytes]  # as the blacklists leave them; empty if they were filtered already
    record_sizes: Array
    record_checksums: Array
    blocked: int
    masked: int
    urls: Strings
    keys: Strings  # the URLs' normal forms
    is_canonical: Array
    digests: Array  # equal for exact copies
    titles: Array  # hashes
    outlines: Array  # equal for near copies
    claims: dict[int, Claim]  # by record
    columns: dict[str, list[Any]]  # by their names in COLUMNS
    pages: Documents
    lines: Lines
    names: Array
    places: Array  # three numbers from `_place_of` for each
    fragments: EncodedLists
    fragment_lines: Array
    link_targets: EncodedLists
    link_texts: EncodedStrings
    link_places: LinkPlaces
    image_urls: EncodedLists
    images: Documents


def batches(sources: list[Path]) -> Iterator[RecordBatch]:
    return (RecordBatch(path, lines) for path in sources for lines in _by_size(read_lines(path), BATCH_BYTES))


def _by_size(numbered: Iterable[tuple[int, bytes]], most: int) -> Iterator[list[tuple[int, bytes]]]:
    lines, size = [], 0
    for line in numbered:
        lines.append(line)
        size += len(line[1])
        if size >= most:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


def read_segment(batch: RecordBatch, blacklists: Blacklists, is_filtered: bool) -> Segment:
    """Records are parsed and encoded a few at a time, so that they stay in the processor's cache."""
    encoder, records, masked = _SegmentEncoder(blacklists.words), [], 0
    has_words = bool(blacklists.words)
    must_filter = not is_filtered and any((blacklists.urls, blacklists.noindex, has_words))
    for lines in _by_size(batch.lines, _GROUP_BYTES):
        pages = []
        for number, line in lines:
            read = parse_line(batch.path, number, line)
            page = blacklists.filter_page(read) if must_filter else read
            if not page or (must_filter and blacklists.noindex.match(page.url)):
                continue
            masked += page is not read
            # Fields that Orbweb doesn't know are kept, unless they might hold a blocked word.
            is_safe = is_filtered or (page is read and not has_words and line.endswith(b"}\n"))
            records.append(line if is_safe else encode_page(page) + b"\n")
            pages.append(page)
        encoder.add(pages)
    return encoder.segment(records, is_filtered, len(batch.lines) - len(records), masked)


class _SegmentEncoder:
    """Each step is a loop of its own over a group of pages, which Python runs faster than one long loop."""

    def __init__(self, words: WordRules) -> None:
        self._pages, self._images, self._links = PageDocuments(words), ImageDocuments(words), LinkEncoder()
        self._fragments, self._image_urls = ListEncoder(), ListEncoder()
        self._columns: dict[str, list[Any]] = {name: [] for name in COLUMNS}
        self._values: defaultdict[str, list[Any]] = defaultdict(list)
        self._claims: dict[int, Claim] = {}

    def add(self, pages: list[Page]) -> None:
        values, first = self._values, len(self._values["urls"])
        for name, column in COLUMNS.items():
            self._columns[name] += map(column.value_of, pages)
        values["urls"] += [page.url for page in pages]
        values["is_canonical"] += [page.canonical == page.url for page in pages]
        values["titles"] += [xxh3_64_intdigest(page.title.encode()) for page in pages]
        values["places"] += chain.from_iterable(map(_place_of, pages))
        for record, page in enumerate(pages, first):
            canonical = page.canonical if page.canonical != page.url else ""
            if canonical or page.alternates:
                self._claims[record] = Claim(canonical, [each.url for each in page.alternates])

        shown = [image_labels(page) if page.images else [] for page in pages]
        images = [*chain.from_iterable(shown)]
        self._images.add(images)
        self._image_urls.add([url for url, _ in images], [*map(len, shown)])
        # One text in two formats is two pages, so that `filetype:` finds each.
        extras = [
            f"{name}{own or ''}" for name, own in zip(self._columns["filetypes"][first:], shown, strict=True)
        ]
        values["digests"] += self._pages.add(pages, extras)
        self._links.add(pages)
        anchors = [anchor for page in pages for anchor in sorted(page.anchors, key=_LINE_AND_FRAGMENT)]
        self._fragments.add([anchor.fragment for anchor in anchors], [len(page.anchors) for page in pages])
        values["fragment_lines"] += [anchor.line for anchor in anchors]

    def segment(self, records: list[bytes], is_filtered: bool, blocked: int, masked: int) -> Segment:
        values, links, image_urls = self._values, self._links.encoded(), self._image_urls.encoded()
        languages = np.array([*map(language_number, self._columns["languages"])], np.uint8)
        pages, lines, link_places, names = self._pages.encoded(languages, links)
        return Segment(
            records=[] if is_filtered else records,
            record_sizes=np.array([*map(len, records)], np.int64),
            record_checksums=np.array([*map(record_checksum, records)], np.uint32),
            blocked=blocked,
            masked=masked,
            urls=Strings.of(values["urls"]),
            keys=Strings.of(map(url_key, values["urls"])),
            is_canonical=np.array(values["is_canonical"], bool),
            digests=np.array(values["digests"], np.uint64),
            titles=np.array(values["titles"], np.uint64).view(np.int64),
            outlines=outlines_of(lines),
            claims=self._claims,
            columns=self._columns,
            pages=pages,
            lines=lines,
            names=names,
            places=np.array(values["places"], np.uint32),
            fragments=self._fragments.encoded(),
            fragment_lines=np.array(values["fragment_lines"], np.int64),
            link_targets=links.targets,
            link_texts=links.texts.strings,
            link_places=link_places,
            image_urls=image_urls,
            images=self._images.encoded(np.repeat(languages, image_urls.counts)),
        )


def _place_of(page: Page) -> tuple[int, int, bool]:
    """A hash of its top folder, one of its file name and title, and whether it is a home page."""
    host, _, path = page.url.partition("://")[2].partition("/")
    folder, slash, _ = path.partition("/")
    name = path.rstrip("/").rpartition("/")[2]
    return (
        xxh32_intdigest(f"{host}/{slash and folder}".encode()),
        xxh32_intdigest(f"{host}/{name}/{page.title[:_TITLE_START]}".encode()),
        f"/{path}" in ("/", *INDEX_PAGES) or page.position == 1,
    )
