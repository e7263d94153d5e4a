"""Crawled text on its way into HTML. Whatever it holds, it stays text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

from markupsafe import Markup, escape

from frontend.search.results import Span
from index_builder.text.analysis import file_name

_WEB_SCHEME = re.compile("https?://", re.IGNORECASE)


def is_web_url(url: str) -> bool:
    """Imported records may hold any URL, `javascript:` included. Only these are ever linked to."""
    return bool(_WEB_SCHEME.match(url))


def without_scheme(url: str) -> str:
    return url.partition("://")[2] if is_web_url(url) else url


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
