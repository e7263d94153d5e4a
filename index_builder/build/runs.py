"""The first half of a build: a batch of records becomes a run. Runs are independent, so a cluster can make them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import xxhash

from index_builder.build.encoding import Encoded, encode_documents, encode_strings
from index_builder.build.interning import hash_ranges
from index_builder.collection.records import Page, encode_page, parse_line, read_lines
from index_builder.format.catalog import record_checksum
from index_builder.format.lines import BODY, BOILERPLATE, KIND_OF_LEVEL, OPENING_LINES
from index_builder.format.strings import Strings
from index_builder.kernels import Array
from index_builder.rules import Blacklists, url_key
from index_builder.text.analysis import file_name, in_pieces
from index_builder.text.languages import language_number, page_language

BATCH_BYTES = 6 << 20
_OPENING_KINDS = bytes(range(OPENING_LINES))
_BODY, _BOILERPLATE = bytes([BODY]), bytes([BOILERPLATE])
_DOCUMENT_TYPES = {"pdf", "docx", "pptx", "xlsx", "txt"}


class Batch(NamedTuple):
    path: Path  # only to be named in errors
    lines: list[tuple[int, bytes]]


class Documents(NamedTuple):
    chunks: Encoded
    chunk_offsets: Array
    kinds: Array  # of each line
    line_offsets: Array


class Listed(NamedTuple):
    """Some strings from each page."""

    strings: Encoded
    counts: Array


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
    pages, records, masked = [], [], 0
    for number, line in batch.lines:
        read = parse_line(batch.path, number, line)
        if page := read if is_filtered else blacklists.filter_page(read):
            masked += page is not read
            # Fields that Orbweb doesn't know are kept, unless they might hold a blocked word.
            is_safe = is_filtered or (page is read and not blacklists.words and line.endswith(b"}\n"))
            pages.append(page)
            records.append(line if is_safe else encode_page(page) + b"\n")

    tags = [page_language(page.lang, page.text) for page in pages]
    languages = np.array([language_number(tag) for tag in tags], np.uint8)
    addresses = [unquote(page.url.partition("://")[2] or page.url) for page in pages]
    texts = Strings.of_bytes(
        [
            _document(blacklists.words.mask(address), page.title, page.description, page.text)
            for page, address in zip(pages, addresses, strict=True)
        ]
    )
    line_starts = np.append(np.flatnonzero(texts.data == ord("\n")), texts.offsets[-1])
    line_offsets, line_hashes = (
        line_starts.searchsorted(texts.offsets),
        np.empty(len(line_starts) - 1, np.int64),
    )
    hash_ranges(texts.data, line_starts[:-1], line_starts[1:], line_hashes)
    documents = Documents(*encode_documents(texts, languages), _line_kinds(pages, line_offsets), line_offsets)
    links = [[link for link in page.links if not link.nofollow] for page in pages]
    images = [list(dict.fromkeys((image.url, image.alt) for image in page.images)) for page in pages]
    anchors = [sorted((anchor.line, anchor.fragment) for anchor in page.anchors) for page in pages]
    return Run(
        records=[] if is_filtered else records,
        record_sizes=np.array(list(map(len, records)), np.int64),
        record_checksums=np.array(list(map(record_checksum, records)), np.uint32),
        blocked=len(batch.lines) - len(pages),
        masked=masked,
        urls=Strings.of(page.url for page in pages),
        keys=Strings.of(url_key(page.url) for page in pages),
        is_canonical=np.array([page.canonical == page.url for page in pages], bool),
        digests=_digests(documents, line_hashes, images),
        depths=np.array([min(max(page.depth, 0), 1 << 30) for page in pages], np.int32),
        hosts=encode_strings([address.partition("/")[0].rpartition("@")[2].lower() for address in addresses]),
        filetypes=encode_strings([page.filetype.lower() or _filetype_of(page.url) for page in pages]),
        languages=encode_strings(tags),
        pages=documents,
        line_hashes=line_hashes.astype(np.uint32),
        fragments=_listed([[fragment for _, fragment in found] for found in anchors]),
        fragment_lines=np.array([line for found in anchors for line, _ in found], np.int64),
        link_targets=_listed([[link.url for link in found] for found in links]),
        link_texts=encode_strings([link.text for found in links for link in found]),
        image_urls=_listed([[url for url, _ in found] for found in images]),
        images=_image_documents(images, languages, blacklists),
    )


def _listed(lists: list[list[str]]) -> Listed:
    strings = encode_strings([string for found in lists for string in found])
    return Listed(strings, np.array(list(map(len, lists)), np.int64))


def _filetype_of(url: str) -> str:
    extension = url.partition("?")[0].rpartition(".")[2].lower()
    return extension if extension in _DOCUMENT_TYPES else "html"


def _document(address: str, title: str, description: str, text: str) -> bytes:
    title, description = title.replace("\n", " "), description.replace("\n", " ")
    return f"\n{in_pieces(address)}\n{title}\n{description}\n\n{text}".encode()


def _line_kinds(pages: list[Page], offsets: Array) -> Array:
    kinds = bytearray(_BODY * int(offsets[-1]))
    for page, (start, end) in zip(pages, pairwise(offsets.tolist()), strict=True):
        kinds[start : start + OPENING_LINES] = _OPENING_KINDS
        start += OPENING_LINES
        for heading in page.headings:
            if start + heading.line < end:
                kinds[start + heading.line] = KIND_OF_LEVEL[heading.level]
        for first, last in page.boilerplate:
            if (count := min(last, end - start) - first) > 0:
                kinds[start + first : start + first + count] = _BOILERPLATE * count
    return np.frombuffer(kinds, np.uint8)


def _image_documents(
    images: list[list[tuple[str, str]]], languages: Array, blacklists: Blacklists
) -> Documents:
    """An image's title is its `alt`, and its text is its file name."""
    mask = blacklists.words.mask

    @lru_cache(maxsize=1024)
    def document(url: str, alt: str) -> bytes:
        path = unquote(url.partition("://")[2].partition("/")[2])
        return _document(mask(path), alt, "", mask(file_name(url)[0]).replace("\n", " "))

    texts = Strings.of_bytes([document(*image) for found in images for image in found])
    counts = np.array(list(map(len, images)), np.int64)
    kinds = np.tile(np.frombuffer(_OPENING_KINDS + _BODY, np.uint8), texts.size)
    offsets = np.arange(texts.size + 1) * (OPENING_LINES + 1)
    return Documents(*encode_documents(texts, np.repeat(languages, counts)), kinds, offsets)


def _digests(documents: Documents, line_hashes: Array, images: list[list[tuple[str, str]]]) -> Array:
    """A hash of all but the URL. Boilerplate counts: a list of links may be all that sets a page apart."""
    data, offsets = line_hashes.tobytes(), (8 * documents.line_offsets).tolist()
    digests = [
        xxhash.xxh3_64_intdigest(data[start + 8 : end] + repr(found).encode())
        for start, end, found in zip(offsets, offsets[1:], images, strict=False)
    ]
    return np.array(digests, np.uint64)
