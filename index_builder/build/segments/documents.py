"""Lays pages and images out as documents: lines of text, each of one kind."""

import re
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from index_builder.arrays import Array
from index_builder.build.segments.encoding import EncodedText, encode_documents
from index_builder.format.codecs.hashing import hash_of
from index_builder.format.codecs.strings import Strings
from index_builder.format.lines import BODY, BOILERPLATE, KIND_OF_LEVEL, OPENING_LINES
from index_builder.jit.instructions import bytes_between, lowest_one
from index_builder.jit.kernels import kernel
from index_builder.records import Page
from index_builder.rules import WordRules
from index_builder.text.analysis import file_name, in_pieces

_OPENING_KINDS = bytes(range(OPENING_LINES))
_BODY, _BOILERPLATE = bytes([BODY]), bytes([BOILERPLATE])
_BREAK = ord("\n")
_LONG_TEXT = 1 << 18  # bytes; the base64 in a shorter text does no harm
_CASES = ascii_lowercase.encode(), ascii_uppercase.encode()
_BASE64 = re.compile(rb"(?<![\w+/=-])(?:[\w+/=-]{60,}+ ?)++")


class Documents(NamedTuple):
    text: EncodedText
    kinds: Array  # of each line
    line_offsets: Array


class PageDocuments:
    def __init__(self, words: WordRules) -> None:
        self._mask = words.mask
        self._texts: list[bytes] = []
        self._kinds, self._line_offsets = bytearray(), [0]

    def add(self, page: Page, images: list[tuple[str, str]]) -> int:
        """Returns a hash of all but the URL. Boilerplate counts: a list of links may be all that sets a page apart."""
        address = self._mask(unquote(page.url.partition("://")[2] or page.url))
        text = _document(address, page.title, page.description, page.text)
        self._texts.append(_BASE64.sub(_elide_base64, text) if len(text) > _LONG_TEXT else text)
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
        _hash_lines(texts.data, texts.offsets[-1], hashes)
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


def _elide_base64(match: re.Match[bytes]) -> bytes:
    """Encoded data holds no words, yet each megabyte would add 120,000 terms. Its mix of cases tells it apart."""
    data = match[0]
    rarer_case = min(len(data) - len(data.translate(None, letters)) for letters in _CASES)
    return "… ".encode() if 5 * rarer_case > len(data) else data


def _document(address: str, title: str, description: str, text: str) -> bytes:
    title, description = title.replace("\n", " "), description.replace("\n", " ")
    return f"\n{in_pieces(address)}\n{title}\n{description}\n\n{text}".encode()


@kernel
def _hash_lines(text: Array, size: int, hashes: Array) -> None:
    """A hash of each line, with the line break before it."""
    start = 0
    for line in range(len(hashes)):
        end = start + 1
        while end < size and not bytes_between(text, end, _BREAK, _BREAK + 1):
            end += 64
        end = min(end + lowest_one(bytes_between(text, min(end, size), _BREAK, _BREAK + 1)), size)
        hashes[line], start = hash_of(text, start, end), end
