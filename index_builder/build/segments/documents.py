"""Lays pages and images out as documents: lines of text, each of one kind."""

import re
from itertools import chain
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from index_builder.arrays import Array
from index_builder.build.segments.encoding import EncodedText, encode_documents
from index_builder.build.segments.lines import Lines, LinkPlaces, describe
from index_builder.build.segments.link_encoder import EncodedLinks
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

_SEPARATOR = r"(?: (?:[-–—|·•»«/~<>]+ |:+ |[(\[])|: |｜|：)"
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
        self._headings, self._boilerplate, self._no_snippet = _Marks(), _Marks(), _Marks()

    def add(self, pages: list[Page], extras: list[str]) -> list[int]:
        """Returns a hash of each page's extra string and of all its lines but the URL.

        Boilerplate counts: a list of links may be all that a page has of its own.
        """
        addresses = [self._mask(unquote(page.url.partition("://")[2] or page.url)) for page in pages]
        texts = [
            _document(address, title_in_parts(page.title), page.description, page.text)
            for address, page in zip(addresses, pages, strict=True)
        ]
        self._texts += [_without_base64(text) if len(text) > _LONG_TEXT else text for text in texts]
        self._headings.add([[(it.line, it.level) for it in page.headings] for page in pages])
        self._boilerplate.add([page.boilerplate for page in pages])
        self._no_snippet.add([page.no_snippet for page in pages])
        return [
            xxh3_64_intdigest(text[text.index(b"\n", 1) :], xxh3_64_intdigest(extra.encode()))
            for text, extra in zip(texts, extras, strict=True)
        ]

    def encoded(self, languages: Array, links: EncodedLinks) -> tuple[Documents, Lines, LinkPlaces, Array]:
        """Also returns what `describe` does."""
        texts = Strings.of_bytes(self._texts)
        breaks = np.flatnonzero(texts.data == ord("\n"))
        offsets = breaks.searchsorted(texts.offsets)
        levels = np.full(len(breaks), BODY, np.uint8)
        levels[offsets[:-1, None] + np.arange(FIRST_TEXT_LINE)] = OPENING_LINES
        starts, ends, lines, heading_levels = self._headings.columns(offsets)
        is_there = starts + lines < ends
        levels[(starts + lines)[is_there]] = np.take(KIND_OF_LEVEL, heading_levels[is_there])
        kinds = levels.copy()
        kinds[self._boilerplate.covered(offsets)] = BOILERPLATE
        kinds[self._no_snippet.covered(offsets)] = NO_SNIPPET
        documents = Documents(encode_documents(texts, languages), kinds, offsets)
        return documents, *describe(texts, breaks, kinds, levels, offsets, links)


class _Marks:
    """For each page, a list of pairs of numbers that refer to the lines of its text."""

    def __init__(self) -> None:
        self._numbers: list[int] = []
        self._counts: list[int] = []

    def add(self, lists: list[list[tuple[int, int]]]) -> None:
        self._numbers += chain.from_iterable(chain.from_iterable(lists))
        self._counts += map(len, lists)

    def columns(self, offsets: Array) -> tuple[Array, ...]:
        """For each pair: where its page's text starts and ends among all lines, and then its two numbers."""
        pages = np.repeat(np.arange(len(self._counts)), np.array(self._counts, np.int64))
        return (
            offsets[pages] + FIRST_TEXT_LINE,
            offsets[pages + 1],
            *np.array(self._numbers, np.int64).reshape(-1, 2).T,
        )

    def covered(self, offsets: Array) -> Array:
        """Whether each line is in one of the pairs, read as ranges."""
        starts, ends, firsts, lasts = self.columns(offsets)
        ends, depths = np.minimum(starts + lasts, ends), np.zeros(offsets[-1] + 1, np.int64)
        np.add.at(depths, np.minimum(starts + firsts, ends), 1)
        np.add.at(depths, ends, -1)
        return depths.cumsum(out=depths)[:-1] > 0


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
        kinds = np.tile(np.array([*OPENING_LINES, BODY], np.uint8), texts.size)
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
