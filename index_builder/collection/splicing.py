"""Copies a generation's journal and records less some turns, so that part of a collection can be replaced."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, Visit, encode_visit, read_visits
from index_builder.collection.manifest import checked
from index_builder.records import url_of_record


class Copied(NamedTuple):
    last_position: int
    dropped_records: int


def copy_except(
    generation: Path,
    journal: BinaryIO,
    records: BinaryIO,
    drops_turn: Callable[[Visit], bool],
    drops_page: Callable[[str], bool],
) -> Copied:
    """`drops_page` takes a URL. Where a turn was redirected, either it or its page may stay without the other."""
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
        journal.write(encode_visit(visit))
        last = max(last, visit.position)
    with checked(generation, RECORDS, may_grow=True).open("rb", buffering=1 << 20) as lines:
        for line in lines:  # `orbweb index` may have added records that have no turn
            if (url := url_of_record(line)) in gone or drops_page(url):
                dropped += 1
            else:
                records.write(line if line.endswith(b"\n") else line + b"\n")
    return Copied(last, dropped)
