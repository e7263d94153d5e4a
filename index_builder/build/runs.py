"""The first half of a build: a batch of records becomes a run. Runs are independent, so a cluster can make them."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import msgspec
import numpy as np

from index_builder.arrays import Array
from index_builder.build.documents import Documents, ImageDocuments, PageDocuments
from index_builder.build.encoding import Encoded, Listed, Lister, encode_strings
from index_builder.filetypes import BY_EXTENSION, extension_of
from index_builder.format.catalog import record_checksum
from index_builder.format.strings import Strings
from index_builder.records import Page, encode_page, parse_line, read_lines
from index_builder.rules import Blacklists, url_key
from index_builder.text.languages import language_number, page_language

BATCH_BYTES = 6 << 20
_LINE, _LINE_AND_FRAGMENT = attrgetter("line"), attrgetter("line", "fragment")


class Batch(NamedTuple):
    path: Path  # only to be named in errors
    lines: list[tuple[int, bytes]]


@dataclass
class Run:
    records: list[bytes]  # filtered, if that was asked for
    record_sizes: Array
    record_checksums: Array
    blocked: int
    masked: int
    urls: Strings
    keys: Strings
    is_canonical: Array
    digests: Array  # equal for exact copies
    depths: Array
    hosts: Encoded
    filetypes: Encoded
    languages: Encoded
    pages: Documents
    line_hashes: Array
    fragments: Listed
    fragment_lines: Array
    link_targets: Listed
    link_texts: Encoded
    image_urls: Listed
    images: Documents


class _Facts(msgspec.Struct, gc=False):
    url: str
    host: str
    filetype: str
    language: str
    is_canonical: bool
    depth: int
    digest: int

    @classmethod
    def of(cls, page: Page, address: str, digest: int) -> "_Facts":
        host = address.partition("/")[0].rpartition("@")[2].lower()
        filetype = page.filetype.lower() or BY_EXTENSION.get(extension_of(page.url), "html")
        language = page_language(page.lang, page.text)
        return cls(
            page.url,
            host,
            filetype,
            language,
            page.canonical == page.url,
            min(max(page.depth, 0), 1 << 30),
            digest,
        )


def batches(sources: list[Path]) -> Iterator[Batch]:
    for path in sources:
        lines, size = [], 0
        for numbered in read_lines(path):
            lines.append(numbered)
            size += len(numbered[1])
            if size >= BATCH_BYTES:
                yield Batch(path, lines)
                lines, size = [], 0
        if lines:
            yield Batch(path, lines)


def read_run(batch: Batch, blacklists: Blacklists, is_filtered: bool) -> Run:
    """Each page is taken apart as soon as it is read. Keeping a batch of them would overflow the processor's cache."""
    records, facts, masked = [], [], 0
    lines: list[int] = []
    pages, images = PageDocuments(blacklists.words), ImageDocuments(blacklists.words)
    fragments, link_targets, link_texts, image_urls = Lister(), Lister(), Lister(), Lister()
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
        address = unquote(page.url.partition("://")[2] or page.url)
        facts.append(_Facts.of(page, address, pages.add(page, address, shown)))
        links = [link for link in page.links if not link.nofollow]
        link_targets.add([link.url for link in links])
        link_texts.add([link.text for link in links])
        anchors = sorted(page.anchors, key=_LINE_AND_FRAGMENT)
        fragments.add([anchor.fragment for anchor in anchors])
        lines += map(_LINE, anchors)

    languages = np.array([language_number(it.language) for it in facts], np.uint8)
    page_documents, line_hashes = pages.encoded(languages)
    listed_images = image_urls.listed()
    return Run(
        records=[] if is_filtered else records,
        record_sizes=np.array([*map(len, records)], np.int64),
        record_checksums=np.array([*map(record_checksum, records)], np.uint32),
        blocked=len(batch.lines) - len(records),
        masked=masked,
        urls=Strings.of([it.url for it in facts]),
        keys=Strings.of([url_key(it.url) for it in facts]),
        is_canonical=np.array([it.is_canonical for it in facts], bool),
        digests=np.array([it.digest for it in facts], np.uint64),
        depths=np.array([it.depth for it in facts], np.int32),
        hosts=encode_strings([it.host for it in facts]),
        filetypes=encode_strings([it.filetype for it in facts]),
        languages=encode_strings([it.language for it in facts]),
        pages=page_documents,
        line_hashes=line_hashes,
        fragments=fragments.listed(),
        fragment_lines=np.array(lines, np.int64),
        link_targets=link_targets.listed(),
        link_texts=link_texts.listed().strings,
        image_urls=listed_images,
        images=images.encoded(np.repeat(languages, listed_images.counts)),
    )
