"""Finds what the records quote of pages that were blocked after the build."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.format.index import Index
from index_builder.rules import Blacklists
from index_builder.rules.quotations import without_quotations


class Quoting(NamedTuple):
    """What one page must not show."""

    lines: list[int]
    image_uses: list[int]


def pages_teasing(index: Index, is_blocked: Array) -> list[int]:
    """Those that may quote the flagged pages."""
    teased = index.relations.teased
    places = np.flatnonzero(is_blocked[teased.items])
    return sorted({*(teased.offsets.searchsorted(places, "right") - 1).tolist()})


def quoting(index: Index, records: int | None, page: int, blacklists: Blacklists) -> Quoting | None:
    """The same as a build under these lists would remove."""
    record = index.record(records, page)
    if (left := without_quotations(record, blacklists.is_blocked)) is record:
        return None
    pairs = enumerate(zip(record.text.split("\n"), left.text.split("\n"), strict=True))
    uses, shown = np.arange(*index.use_pages.searchsorted([page, page + 1])), {it.url for it in left.images}
    urls = index.image_addresses.urls.take(index.use_images[uses])
    return Quoting(
        [number for number, (before, after) in pairs if before != after],
        [use for use, url in zip(uses.tolist(), urls, strict=True) if url not in shown],
    )
