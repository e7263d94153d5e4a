"""Counts a query's hits in the folders of one site, for the filter by folder."""

from bisect import bisect_left
from collections import Counter
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from frontend.search.matching.bitmaps import flags_of
from frontend.search.reader import IndexReader
from index_builder.arrays import Array
from index_builder.rules import site_ranges
from index_builder.rules.normal_form import LAST, url_key

_SAMPLE = 2000  # addresses from which a folder's subfolders are learnt
_MOST_SUBFOLDERS = 50
_NEARLY_ALL = 0.95  # a subfolder with this share of the addresses filters nothing, so its own are offered
_MOST_DESCENTS = 8


class Subfolders(NamedTuple):
    """A result counts once in a subfolder, however many of its copies are there. Each such pair is a slot."""

    names: list[str]  # as `site:` takes them
    pages: Array
    page_slots: Array
    slot_folders: Array


class FolderCounter:
    def __init__(self, reader: IndexReader) -> None:
        self._pages = reader.index.pages.size
        self._subfolders = lru_cache(16)(partial(_subfolders, reader))

    def count(self, site: str, hits: Array) -> dict[str, int]:
        """The subfolders of a host or a folder that have hits, most first. Without any, those beside it."""
        site = site.split("://")[-1].rstrip("/")
        found = self._subfolders(site)
        if not found.names and "/" in site:
            found = self._subfolders(site.rpartition("/")[0])
        has_hit = np.zeros(len(found.slot_folders), bool)
        has_hit[found.page_slots.compress(flags_of(hits, self._pages).take(found.pages))] = True
        counts = np.bincount(found.slot_folders.compress(has_hit)).tolist()
        return dict((+Counter(dict(zip(found.names, counts, strict=False)))).most_common())


def _subfolders(reader: IndexReader, site: str, descents: int = _MOST_DESCENTS) -> Subfolders:
    """The keys are sorted, so a folder is a range of them, and an even sample finds all but the smallest."""
    index, words = reader.index, reader.blacklists.words
    keys, prefix = index.addresses.keys, url_key(f"{site}/")
    start, end = bisect_left(keys, prefix), bisect_left(keys, prefix + LAST)
    sample = keys.take(np.arange(start, end, (end - start) // _SAMPLE + 1))
    paths = (key[len(prefix) :].partition("?")[0] for key in sample)
    largest = Counter(path.partition("/")[0] for path in paths if "/" in path).most_common(_MOST_SUBFOLDERS)
    sizes = [(name, size) for name, size in largest if size > 1 and not words.spans(name)]
    names = [f"{site}/{quote(name)}" for name, _ in sizes]
    if descents and sizes and sizes[0][1] >= _NEARLY_ALL * len(sample):
        return _subfolders(reader, names[0], descents - 1)
    folders = np.full(len(keys), -1, np.int32)
    for number, name in enumerate(names):
        for first, last in site_ranges(name, keys):
            folders[index.addresses.order[first:last]] = number
    addresses = np.flatnonzero((folders >= 0) & reader.is_address_allowed)
    pages = index.address_pages[addresses]
    pairs = folders[addresses].astype(np.int64) << 32 | reader.collapser.result_keys[pages]
    slots, page_slots = np.unique(pairs, return_inverse=True)
    return Subfolders(names, pages, page_slots.astype(np.int32), (slots >> 32).astype(np.int32))
