"""Lays pages and images out as documents: lines of text, each of one kind."""

from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from index_builder.arrays import Array
from index_builder.build.encoding import Chunked, encode_documents
from index_builder.build.interning import hash_lines
from index_builder.format.lines import BODY, BOILERPLATE, KIND_OF_LEVEL, OPENING_LINES
from index_builder.format.strings import Strings
from index_builder.records import Page
from index_builder.rules import WordRules
from index_builder.text.analysis import file_name, in_pieces

_OPENING_KINDS = bytes(range(OPENING_LINES))
_BODY, _BOILERPLATE = bytes([BODY]), bytes([BOILERPLATE])


class Documents(NamedTuple):
    text: Chunked
    kinds: Array  # of each line
    line_offsets: Array


class PageDocuments:
    def __init__(self, words: WordRules) -> None:
        self._mask = words.mask
        self._texts: list[bytes] = []
        self._kinds, self._line_offsets = bytearray(), [0]

    def add(self, page: Page, address: str, images: list[tuple[str, str]]) -> int:
        """Returns a hash of all but the URL. Boilerplate counts: a list of links may be all that sets a page apart."""
        text = _document(self._mask(address), page.title, page.description, page.text)
        self._texts.append(text)
        count, start, kinds = text.count(b"\n") - OPENING_LINES, len(self._kinds) + OPENING_LINES, self._kinds
        kinds += _OPENING_KINDS + _BODY * count
        self._line_offsets.append(start + count)
        for heading in page.headings:
            if heading.line < count:
                kinds[start + heading.line] = KIND_OF_LEVEL[heading.level]
        for first, end in page.boilerplate:
            if (size := (end if end < count else count) - first) > 0:
                kinds[start + first : start + first + size] = _BOILERPLATE * size
        seed = xxh3_64_intdigest(repr(images).encode()) if images else 0
        return xxh3_64_intdigest(text[text.index(b"\n", 1) :], seed)

    def encoded(self, languages: Array) -> tuple[Documents, Array]:
        """Also returns a hash of each line."""
        texts, hashes = Strings.of_bytes(self._texts), np.empty(len(self._kinds), np.uint32)
        hash_lines(texts.data, texts.offsets[-1], hashes)
        kinds = np.frombuffer(self._kinds, np.uint8)
        return Documents(encode_documents(texts, languages), kinds, np.array(self._line_offsets)), hashes


class ImageDocuments:
    """An image's title is its `alt`, and its text is its file name."""

    def __init__(self, words: WordRules) -> None:
        self._mask = words.mask
        self._texts: list[bytes] = []
        self._known: dict[tuple[str, str], bytes] = {}

    def add(self, images: list[tuple[str, str]]) -> None:
        for image in images:
            if image not in self._known:
                url, alt = image
                path, name = unquote(url.partition("://")[2].partition("/")[2]), file_name(url)[0]
                self._known[image] = _document(self._mask(path), alt, "", self._mask(name).replace("\n", " "))
            self._texts.append(self._known[image])

    def encoded(self, languages: Array) -> Documents:
        texts = Strings.of_bytes(self._texts)
        kinds = np.tile(np.frombuffer(_OPENING_KINDS + _BODY, np.uint8), texts.size)
        return Documents(
            encode_documents(texts, languages), kinds, np.arange(texts.size + 1) * (OPENING_LINES + 1)
        )


def _document(address: str, title: str, description: str, text: str) -> bytes:
    title, description = title.replace("\n", " "), description.replace("\n", " ")
    return f"\n{in_pieces(address)}\n{title}\n{description}\n\n{text}".encode()
