"""Reads a page's record, and finds what the records quote of pages that were blocked after the build."""

import os
from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.collection.journal import RECORDS
from index_builder.errors import OrbwebError
from index_builder.format.catalog import record_checksum
from index_builder.format.index import Index
from index_builder.records import Page, decode_page
from index_builder.rules import UrlRules
from index_builder.rules.quotations import without_quotations


class Quoting(NamedTuple):
    """What one page must not show."""

    lines: list[int]
    image_uses: list[int]


def read_record(index: Index, records: int | None, page: int) -> Page:
    """`records` is a file descriptor."""
    offset, size, checksum = index.records[page].tolist()
    line = b"" if records is None else os.pread(records, size, offset)
    if record_checksum(line) != checksum:
        raise OrbwebError(f"This page's stored copy in {RECORDS} is missing or damaged. Run `orbweb verify`.")
    return decode_page(line)


def pages_teasing(index: Index, is_blocked: Array) -> list[int]:
    """Those that may quote the flagged pages."""
    teased = index.relations.teased
    places = np.flatnonzero(is_blocked[teased.items])
    return sorted({*(teased.offsets.searchsorted(places, "right") - 1).tolist()})


def quoting(index: Index, records: int | None, page: int, rules: UrlRules) -> Quoting | None:
    """The same as a build under these rules would remove."""
    record = read_record(index, records, page)
    if (left := without_quotations(record, rules.match)) is record:
        return None
    pairs = enumerate(zip(record.text.split("\n"), left.text.split("\n"), strict=True))
    uses, shown = np.arange(*index.use_pages.searchsorted([page, page + 1])), {it.url for it in left.images}
    urls = index.image_addresses.urls.take(index.use_images[uses])
    return Quoting(
        [number for number, (before, after) in pairs if before != after],
        [use for use, url in zip(uses.tolist(), urls, strict=True) if url not in shown],
    )
