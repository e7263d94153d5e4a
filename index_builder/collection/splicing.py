"""Copies a generation's journal and records less some turns, so that part of a collection can be replaced."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, Visit, encode_visit, read_visits
from index_builder.collection.manifest import checked
from index_builder.collection.sites import SiteLookup
from index_builder.records import url_of_record


class Copied(NamedTuple):
    last_position: int
    dropped_records: int


class _Link(msgspec.Struct, gc=False):
    url: str
    nofollow: bool = False


class _Linking(msgspec.Struct, gc=False):
    url: str
    links: list[_Link] = []


def links_into(generation: Path, lookup: SiteLookup, sites: set[str]) -> dict[str, str]:
    """The stored pages of these sites that another site links to, each with a page that does."""
    turns = (visit for visit in read_visits(generation) if visit.outcome is Outcome.STORED)
    own = [(visit.url, visit.page_url) for visit in turns if lookup.owner(visit.page_url) in sites]
    targets, found = {url for urls in own for url in urls}, dict[str, str]()
    decode = msgspec.json.Decoder(_Linking).decode
    with (generation / RECORDS).open("rb", buffering=1 << 20) as lines:
        for line in lines:
            with suppress(ValueError):  # a damaged line
                if (page := decode(line)).url not in targets:
                    found |= {it.url: page.url for it in page.links if it.url in targets and not it.nofollow}
    return found


def copy_except(
    generation: Path,
    journal: BinaryIO,
    records: BinaryIO,
    drops_turn: Callable[[Visit], bool],
    drops_page: Callable[[str], bool],
    parents: Mapping[str, str] = {},
) -> Copied:
    """`drops_page` takes a URL. Where a turn was redirected, either it or its page may stay without the other.

    `parents` names another linking page for some of the URLs that stay.
    """
    checked(generation, JOURNAL)
    gone, last, dropped = set(), 0, 0
    for visit in read_visits(generation):
        is_dropped = drops_turn(visit)
        if visit.outcome is Outcome.STORED and drops_page(visit.page_url):
            gone.update(visit.record_urls)
            visit.outcome = Outcome.DUPLICATE
        if is_dropped:
            if visit.outcome is not Outcome.STORED:
                continue
            visit.url, visit.final_url, visit.temporary = visit.page_url, "", False
        visit.parent = parents.get(visit.url) or parents.get(visit.page_url, visit.parent)
        journal.write(encode_visit(visit))
        last = max(last, visit.position)
    with checked(generation, RECORDS, may_grow=True).open("rb", buffering=1 << 20) as lines:
        for line in lines:  # `orbweb index` may have added records that have no turn
            if (url := url_of_record(line)) in gone or drops_page(url):
                dropped += 1
            else:
                records.write(line if line.endswith(b"\n") else line + b"\n")
    return Copied(last, dropped)
