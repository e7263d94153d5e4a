"""Lays pages and images out as documents: lines of text, each of one kind."""

import re
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from index_builder.arrays import Array
from index_builder.build.segments.encoding import EncodedLists, EncodedText, encode_documents
from index_builder.build.segments.lines import Lines, LinkPlaces, describe
from index_builder.filetypes import recorded_filetype
from index_builder.format.codecs.strings import Strings
from index_builder.format.lines import (
    BODY,
    BOILERPLATE,
    FIRST_TEXT_LINE,
    KIND_OF_LEVEL,
    NO_SNIPPET,
    OPENING_LINES,
)
from index_builder.records import Page
from index_builder.rules import WordRules
from index_builder.text.analysis import file_name, in_pieces

_OPENING_KINDS = bytes(OPENING_LINES)
_BODY, _BOILERPLATE, _NO_SNIPPET = bytes([BODY]), bytes([BOILERPLATE]), bytes([NO_SNIPPET])
_SEPARATOR = r"(?: (?:[-–—|·•»«/~<>]+ |:+ |[(\[])|: |[｜：])"
_TITLE_SEPARATORS = re.compile(rf"{_SEPARATOR}(?:.*{_SEPARATOR})?(?=.)")  # from the first to the last
_LONG_TEXT = 1 << 18  # bytes; the base64 in a shorter text does no harm
_CASES = ascii_lowercase.encode(), ascii_uppercase.encode()
_BASE64 = re.compile(rb"(?:[\w+/=-]{60,}+ ?)++")
_IS_BASE64 = bytes(bool(_BASE64.match(bytes([byte]) * 60)) for byte in range(256))


class Documents(NamedTuple):
    text: EncodedText
    kinds: Array  # of each line
    line_offsets: Array


class PageDocuments:
    def __init__(self, words: WordRules) -> None:
        self._mask = words.mask
        self._texts: list[bytes] = []
        self._kinds, self._levels, self._line_offsets = bytearray(), bytearray(), [0]

    def add(self, page: Page, images: list[tuple[str, str]]) -> int:
        """Returns a hash of all but the URL. Boilerplate counts: a list of links may be all that sets a page apart."""
        address = self._mask(unquote(page.url.partition("://")[2] or page.url))
        text = _document(address, title_in_parts(page.title), page.description, page.text)
        self._texts.append(_without_base64(text) if len(text) > _LONG_TEXT else text)
        count, start, kinds = (
            text.count(b"\n") - FIRST_TEXT_LINE,
            len(self._kinds) + FIRST_TEXT_LINE,
            self._kinds,
        )
        kinds += _OPENING_KINDS + _BODY * count
        self._line_offsets.append(start + count)
        for heading in page.headings:
            if heading.line < count:
                kinds[start + heading.line] = KIND_OF_LEVEL[heading.level]
        self._levels += kinds[start - FIRST_TEXT_LINE :]
        for kind, spans in ((_BOILERPLATE, page.boilerplate), (_NO_SNIPPET, page.no_snippet)):
            for first, end in spans:
                if (size := (end if end < count else count) - first) > 0:
                    kinds[start + first : start + first + size] = kind * size
        # One text in two formats is two pages, so that `filetype:` finds each.
        seed = xxh3_64_intdigest(f"{recorded_filetype(page.filetype, page.url)}{images}".encode())
        return xxh3_64_intdigest(text[text.index(b"\n", 1) :], seed)

    def encoded(
        self, languages: Array, link_texts: EncodedLists, link_lines: Array, repeats: Array
    ) -> tuple[Documents, Lines, LinkPlaces, Array]:
        """Also returns what `describe` does."""
        texts = Strings.of_bytes(self._texts)
        kinds, offsets = np.frombuffer(self._kinds, np.uint8), np.array(self._line_offsets)
        documents = Documents(encode_documents(texts, languages), kinds, offsets)
        levels = np.frombuffer(self._levels, np.uint8)
        return documents, *describe(texts, kinds, levels, offsets, link_texts, link_lines, repeats)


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
                self._known[image] = _document(
                    self._mask(path), alt.replace("\n", " ") + "\n\n", "", self._mask(name).replace("\n", " ")
                )
            self._texts.append(self._known[image])

    def encoded(self, languages: Array) -> Documents:
        texts = Strings.of_bytes(self._texts)
        kinds = np.tile(np.frombuffer(_OPENING_KINDS + _BODY, np.uint8), texts.size)
        return Documents(
            encode_documents(texts, languages), kinds, np.arange(texts.size + 1) * (FIRST_TEXT_LINE + 1)
        )


def _without_base64(text: bytes) -> bytes:
    """`find` skips through the text, where the regular expression would try every byte."""
    flags, pieces, done = text.translate(_IS_BASE64), [], 0
    while (start := flags.find(b"\1" * 60, done)) >= 0 and (run := _BASE64.match(text, start)):
        pieces += [text[done:start], _elide_base64(run)]
        done = run.end()
    return b"".join([*pieces, text[done:]])


def _elide_base64(match: re.Match[bytes]) -> bytes:
    """Encoded data holds no words, yet each megabyte would add 120,000 terms. Its mix of cases tells it apart."""
    data = match[0]
    rarer_case = min(len(data) - len(data.translate(None, letters)) for letters in _CASES)
    return "… ".encode() if 5 * rarer_case > len(data) else data


def title_in_parts(title: str) -> str:
    """Three lines: what is before its first separator, what is after its last, and between those the rest."""
    title = title.replace("\n", " ")
    if found := _TITLE_SEPARATORS.search(title):
        return f"{title[: found.start()]}\n{found[0]}\n{title[found.end() :]}"
    return f"\n{title}\n"


def _document(address: str, title: str, description: str, text: str) -> bytes:
    description = description.replace("\n", " ")
    return f"\n{in_pieces(address)}\n{title}\n{description}\n\n{text}".encode()
