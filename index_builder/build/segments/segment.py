"""Turns a batch of records into a segment. Segments are independent, so a cluster can make them."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from index_builder.arrays import Array
from index_builder.build.segments.documents import Documents, ImageDocuments, PageDocuments
from index_builder.build.segments.encoding import EncodedLists, EncodedStrings, ListEncoder
from index_builder.build.segments.identity import Identity, identity_of
from index_builder.build.segments.lines import Lines, LinkPlaces
from index_builder.format.catalog import record_checksum
from index_builder.format.codecs.strings import Strings
from index_builder.format.columns import COLUMNS
from index_builder.records import Link, Page, encode_page, image_labels, parse_line, read_lines
from index_builder.rules import Blacklists, url_key
from index_builder.text.languages import language_number
from index_builder.typed_urls import INDEX_PAGES

BATCH_BYTES = 6 << 20
_TITLE_START = 8  # characters; the rest of a title may name the version
_LINE, _LINE_AND_FRAGMENT = attrgetter("line"), attrgetter("line", "fragment")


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
    identities: list[Identity]
    columns: dict[str, list[Any]]  # by their names in COLUMNS
    pages: Documents
    lines: Lines
    names: Array
    places: Array  # a row from `_place_of` for each
    fragments: EncodedLists
    fragment_lines: Array
    link_targets: EncodedLists
    link_texts: EncodedStrings
    link_places: LinkPlaces
    image_urls: EncodedLists
    images: Documents


def batches(sources: list[Path]) -> Iterator[RecordBatch]:
    for path in sources:
        lines, size = [], 0
        for numbered in read_lines(path):
            lines.append(numbered)
            size += len(numbered[1])
            if size >= BATCH_BYTES:
                yield RecordBatch(path, lines)
                lines, size = [], 0
        if lines:
            yield RecordBatch(path, lines)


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


def _repeats_of(links: list[Link], first: int) -> list[tuple[int, int]]:
    """A link's number, with each further line that it opens. A teaser may repeat a link of the menu."""
    return [
        (number, span.line)
        for number, link in enumerate(links, first)
        for span in link.spans
        if not span.start and span.line != link.line
    ]


def read_segment(batch: RecordBatch, blacklists: Blacklists, is_filtered: bool) -> Segment:
    """Each record is encoded as soon as it is parsed, while it is still in the processor's cache."""
    records, urls, digests, is_canonical, masked = [], [], [], [], 0
    columns: dict[str, list[Any]] = {name: [] for name in COLUMNS}
    lines: list[int] = []
    link_lines: list[int] = []
    repeats: list[tuple[int, int]] = []
    places: list[int] = []
    identities = []
    pages, images = PageDocuments(blacklists.words), ImageDocuments(blacklists.words)
    fragments, link_targets, link_texts, image_urls = (ListEncoder() for _ in range(4))
    for number, line in batch.lines:
        read = parse_line(batch.path, number, line)
        if not (page := read if is_filtered else blacklists.filter_page(read)):
            continue
        if not is_filtered and blacklists.noindex.match(page.url):
            continue
        masked += page is not read
        # Fields that Orbweb doesn't know are kept, unless they might hold a blocked word.
        is_safe = is_filtered or (page is read and not blacklists.words and line.endswith(b"}\n"))
        records.append(line if is_safe else encode_page(page) + b"\n")

        shown = image_labels(page) if page.images else []
        images.add(shown)
        image_urls.add([url for url, _ in shown])
        urls.append(page.url)
        places += _place_of(page)
        digests.append(pages.add(page, shown))
        is_canonical.append(page.canonical == page.url)
        for name, column in COLUMNS.items():
            columns[name].append(column.value_of(page))
        identities.append(identity_of(page, columns["languages"][-1]))
        links = [link for link in page.links if not link.nofollow]
        link_targets.add([link.url for link in links])
        link_texts.add([link.text for link in links])
        repeats += _repeats_of(links, len(link_lines))
        link_lines += map(_LINE, links)
        anchors = sorted(page.anchors, key=_LINE_AND_FRAGMENT)
        fragments.add([anchor.fragment for anchor in anchors])
        lines += map(_LINE, anchors)

    languages = np.array([*map(language_number, columns["languages"])], np.uint8)
    texts = link_texts.encoded()
    page_documents, described, link_places, names = pages.encoded(
        languages, texts, np.array(link_lines, np.int64), np.array(repeats, np.int64).reshape(-1, 2)
    )
    image_lists = image_urls.encoded()
    return Segment(
        records=[] if is_filtered else records,
        record_sizes=np.array([*map(len, records)], np.int64),
        record_checksums=np.array([*map(record_checksum, records)], np.uint32),
        blocked=len(batch.lines) - len(records),
        masked=masked,
        urls=Strings.of(urls),
        keys=Strings.of(map(url_key, urls)),
        is_canonical=np.array(is_canonical, bool),
        digests=np.array(digests, np.uint64),
        identities=identities,
        columns=columns,
        pages=page_documents,
        lines=described,
        names=names,
        places=np.array(places, np.uint32).reshape(-1, 3),
        fragments=fragments.encoded(),
        fragment_lines=np.array(lines, np.int64),
        link_targets=link_targets.encoded(),
        link_texts=texts.strings,
        link_places=link_places,
        image_urls=image_lists,
        images=images.encoded(np.repeat(languages, image_lists.counts)),
    )
