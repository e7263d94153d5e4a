"""Copies a generation's journal and records less some turns, so that part of a collection can be replaced."""

from collections.abc import Callable, Set
from pathlib import Path
from typing import BinaryIO

from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, Visit, encode_visit, read_visits
from index_builder.collection.manifest import checked
from index_builder.records import url_of_record


def copy_except(
    generation: Path,
    journal: BinaryIO,
    records: BinaryIO,
    is_dropped: Callable[[Visit], bool],
    replaced: Set[str] = frozenset(),
) -> int:
    """`replaced` has the URLs of further pages to leave out. Gives the highest position that was copied."""
    checked(generation, JOURNAL)
    gone, last = set(replaced), 0
    for visit in read_visits(generation):
        drops = is_dropped(visit)
        if visit.outcome is Outcome.STORED and (drops or visit.page_url in replaced):
            gone.update(visit.record_urls or [visit.page_url])
            visit.outcome = Outcome.DUPLICATE  # if it stays, it is a redirect to a page that is stored anew
        if not drops:
            journal.write(encode_visit(visit))
            last = max(last, visit.position)
    with checked(generation, RECORDS, may_grow=True).open("rb", buffering=1 << 20) as lines:
        for line in lines:
            if url_of_record(line) not in gone:
                records.write(line if line.endswith(b"\n") else line + b"\n")
    return last
