"""Groups the pages that make one result: near copies, versions and translations."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from index_builder.arrays import Array
from index_builder.build.graph.copies import PageSelection
from index_builder.format.columns import PageGroups
from index_builder.records import Page


class Identity(msgspec.Struct, gc=False):
    """What is kept of every record, to find the few whose texts are worth comparing."""

    url: str
    title: int  # a hash
    date: str
    language: str
    canonical: str
    alternates: tuple[str, ...]


def identity_of(page: Page, language: str) -> Identity:
    title, alternates = xxh3_64_intdigest(page.title.encode()), tuple(each.url for each in page.alternates)
    return Identity(page.url, title, page.date[:10], language, page.canonical, alternates)


def group_pages(
    segments: Iterable[list[Identity]],
    selection: PageSelection,
    aliases: Mapping[str, str],
    records: Path,
    record_sizes: Array,
) -> PageGroups:
    count = int(selection.is_page.sum())
    return PageGroups(np.zeros(count, np.int32), np.zeros(count + len(selection.copies), np.int32))
