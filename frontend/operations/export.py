"""The collection as rows, less what the blacklists keep out. Words come from `SearchEngine.words`."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from msgspec.structs import asdict, replace

from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, read_visits
from index_builder.collection.manifest import checked
from index_builder.records import Page, read_pages
from index_builder.rules import Blacklists

VISIT_FIELDS = "position url outcome parent depth pool_size admitted dropped status final_url detail"

Row = dict[str, Any]


def pages(generation: Path, rules: Blacklists) -> Iterator[Row]:
    return map(asdict, _pages(generation, rules))


def _pages(generation: Path, rules: Blacklists) -> Iterator[Page]:
    return filter(None, map(rules.filter_page, read_pages(checked(generation, RECORDS))))


def visits(generation: Path, rules: Blacklists) -> Iterator[Row]:
    checked(generation, JOURNAL)
    for visit in read_visits(generation):
        if rules.urls.match(visit.url):
            continue
        row = {name: getattr(visit, name) for name in VISIT_FIELDS.split()}
        row["detail"] = rules.words.mask(visit.detail)
        if visit.parent and rules.urls.match(visit.parent):
            row["parent"] = ""
        if visit.final_url and rules.urls.match(visit.final_url):
            row |= {"outcome": Outcome.BLOCKED, "final_url": "", "detail": ""}
        yield row


def images(generation: Path, rules: Blacklists) -> Iterator[Row]:
    from index_builder.text.analysis import image_words

    for page in _pages(generation, rules):
        for image in page.images:
            # The file's name is masked only here, since the address itself must stay whole.
            named = (
                replace(image, url=quote(rules.words.mask(unquote(image.url)), safe="/:?#"))
                if rules.words
                else image
            )
            words = [word for word in image_words(named) if not rules.words.spans(word)]
            yield {"image_url": image.url, "url": page.url, "alt": image.alt, "words": words}


def links(generation: Path, rules: Blacklists) -> Iterator[Row]:
    checked(generation, JOURNAL)
    answered = (visit for visit in read_visits(generation) if visit.status)
    statuses = {url: visit.status for visit in answered for url in (visit.url, visit.page_url)}
    is_blocked = lru_cache(1 << 16)(rules.urls.match)
    for page in _pages(generation, rules):
        seen = {page.url}
        for link in page.links:
            if link.url not in seen and not is_blocked(link.url):
                seen.add(link.url)
                yield {
                    "source": page.url,
                    "target": link.url,
                    "text": link.text,
                    "status": statuses.get(link.url),
                }
