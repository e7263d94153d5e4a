"""Turns a batch of records into a segment. Segments are independent, so a cluster can make them."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.graph.near_copies import Identity, identity_of
from index_builder.build.segments.documents import Documents, ImageDocuments, PageDocuments
from index_builder.build.segments.encoding import EncodedLists, EncodedStrings, ListEncoder
from index_builder.format.catalog import record_checksum
from index_builder.format.codecs.strings import Strings
from index_builder.format.columns import COLUMNS
from index_builder.records import encode_page, parse_line, read_lines
from index_builder.rules import Blacklists, url_key
from index_builder.text.languages import language_number

BATCH_BYTES = 6 << 20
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
    line_hashes: Array
    fragments: EncodedLists
    fragment_lines: Array
    link_targets: EncodedLists
    link_texts: EncodedStrings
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


def read_segment(batch: RecordBatch, blacklists: Blacklists, is_filtered: bool) -> Segment:
    """Each record is encoded as soon as it is parsed, while it is still in the processor's cache."""
    records, urls, digests, is_canonical, masked = [], [], [], [], 0
    columns: dict[str, list[Any]] = {name: [] for name in COLUMNS}
    lines: list[int] = []
    identities = []
    pages, images = PageDocuments(blacklists.words), ImageDocuments(blacklists.words)
    fragments, link_targets, link_texts, image_urls = (ListEncoder() for _ in range(4))
    for number, line in batch.lines:
        read = parse_line(batch.path, number, line)
        if not (page := read if is_filtered else blacklists.filter_page(read)):
            continue
        masked += page is not read
        # Fields that Orbweb doesn't know are kept, unless they might hold a blocked word.
        is_safe = is_filtered or (page is read and not blacklists.words and line.endswith(b"}\n"))
        records.append(line if is_safe else encode_page(page) + b"\n")

        shown = [*{(image.url, image.alt): None for image in page.images}] if page.images else []
        images.add(shown)
        image_urls.add([url for url, _ in shown])
        urls.append(page.url)
        digests.append(pages.add(page, shown))
        is_canonical.append(page.canonical == page.url)
        for name, column in COLUMNS.items():
            columns[name].append(column.value_of(page))
        identities.append(identity_of(page, columns["languages"][-1]))
        links = [link for link in page.links if not link.nofollow]
        link_targets.add([link.url for link in links])
        link_texts.add([link.text for link in links])
        anchors = sorted(page.anchors, key=_LINE_AND_FRAGMENT)
        fragments.add([anchor.fragment for anchor in anchors])
        lines += map(_LINE, anchors)

    languages = np.array([*map(language_number, columns["languages"])], np.uint8)
    page_documents, line_hashes = pages.encoded(languages)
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
        line_hashes=line_hashes,
        fragments=fragments.encoded(),
        fragment_lines=np.array(lines, np.int64),
        link_targets=link_targets.encoded(),
        link_texts=link_texts.encoded().strings,
        image_urls=image_lists,
        images=images.encoded(np.repeat(languages, image_lists.counts)),
    )
