"""Crawled text on its way into HTML. Whatever it holds, it stays text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from urllib.parse import quote
from zlib import crc32

from markupsafe import Markup, escape

from frontend.search.results import Span
from index_builder.text.analysis import file_name

TINTS = 6  # the style sheet has this many `.tint-N` classes
_WEB_SCHEME = re.compile("https?://", re.IGNORECASE)


def is_web_url(url: str) -> bool:
    """Imported records may hold any URL, `javascript:` included. Only these are ever linked to."""
    return bool(_WEB_SCHEME.match(url))


def without_scheme(url: str) -> str:
    return url.partition("://")[2] if is_web_url(url) else url


def destination(url: str, to_pane: str, wants_copy: bool = False) -> str:
    """A page whose URL is not http(s) can be read only as its stored copy, whose address starts with `to_pane`."""
    return f"{to_pane}{quote(url)}#here" if wants_copy or not is_web_url(url) else url


def split_address(display_url: str) -> tuple[str, str, str, int]:
    """Its host and its path, and the letter and the tint that stand for the host."""
    host, slash, path = without_scheme(display_url).partition("/")
    initial = host.removeprefix("www.")[:1].upper()
    tint = crc32(host.partition(":")[0].encode()) % TINTS
    return host, path and slash + path, initial if initial.isalpha() else "", tint


def picture_caption(display_url: str) -> str:
    """The words of the file's name, for a picture that has no `alt`."""
    return " ".join(re.split("[-_+ ]+", file_name(display_url)[0])).strip()


def mark(
    text: str, spans: Sequence[Span], start: int = 0, end: int | None = None, tag: str = "mark"
) -> Markup:
    """`text[start:end]`, escaped, with a tag around what lies in the sorted `spans`."""
    end = len(text) if end is None else end
    pieces = []
    for index in range(bisect_right(spans, start, key=itemgetter(1)), len(spans)):
        first, last = max(spans[index][0], start), min(spans[index][1], end)
        if first >= end:
            break
        if first < last:
            pieces.append(f"{escape(text[start:first])}<{tag}>{escape(text[first:last])}</{tag}>")
            start = last
    return Markup("".join([*pieces, escape(text[start:end])]))
