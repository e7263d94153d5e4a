"""What a segment notes of each record for the search for near copies."""

import msgspec
from xxhash import xxh3_64_intdigest

from index_builder.records import Page


class Identity(msgspec.Struct, gc=False):
    """What is kept of every record, to find the few whose texts are worth comparing."""

    url: str
    title: int  # a hash
    date: str
    language: str
    canonical: str  # unless it is the page's own URL
    alternates: tuple[str, ...]


def identity_of(page: Page, language: str) -> Identity:
    title, alternates = xxh3_64_intdigest(page.title.encode()), tuple(each.url for each in page.alternates)
    canonical = page.canonical if page.canonical != page.url else ""
    return Identity(page.url, title, page.date[:10], language, canonical, alternates)
