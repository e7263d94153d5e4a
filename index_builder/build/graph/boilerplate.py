"""Finds the menus and footers that markup does not declare: lines that repeat across a site."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array, joined
from index_builder.format.lines import BODY, BOILERPLATE

# A line is boilerplate if it is on this share of its site's pages, but on no fewer and no more than these.
_SHARE, _FEWEST, _MOST = 0.3, 4, 100


class Lines(NamedTuple):
    """The lines of a segment's records."""

    hashes: Array
    kinds: Array
    offsets: Array


def mark_repeated_lines(segments: Iterable[Lines], sites: Array, is_page: Array) -> Iterator[Array]:
    """Yields each segment's kinds of line, with the repeated ones made boilerplate."""
    needed = np.clip(np.ceil(_SHARE * np.bincount(sites, is_page)), _FEWEST, _MOST)
    once_a_page = []
    for lines, records, keys in _keyed(segments, sites):
        counted = is_page[records] & (lines.kinds >= BODY)
        pairs = np.sort(records[counted] << 32 | keys[counted])
        once_a_page.append(pairs[np.diff(pairs, prepend=-1) != 0].astype(np.uint32))
    seen = joined(once_a_page, np.uint32)
    del once_a_page
    seen.sort()
    later = seen[_FEWEST - 1 :]
    repeated, extra = np.unique(later[later == seen[: len(later)]], return_counts=True)
    del seen, later
    counts = extra + _FEWEST - 1
    is_enough = counts >= needed.min(initial=_MOST)
    repeated, counts = np.append(repeated[is_enough], np.uint32(0xFFFFFFFF)), np.append(counts[is_enough], 0)
    is_likely = np.zeros(1 << 20, bool)  # a Bloom filter with one hash, which spares most lines the search
    is_likely[repeated >> 12] = True
    for lines, records, keys in _keyed(segments, sites):
        likely = np.flatnonzero(is_likely[keys >> 12] & (lines.kinds >= BODY))
        places = repeated.searchsorted(keys[likely])
        is_repeated = (repeated[places] == keys[likely]) & (counts[places] >= needed[sites[records[likely]]])
        kinds = lines.kinds.copy()
        kinds[likely[is_repeated]] = BOILERPLATE
        yield kinds


def _keyed(segments: Iterable[Lines], sites: Array) -> Iterator[tuple[Lines, Array, Array]]:
    first = 0
    for lines in segments:
        records = first + np.repeat(np.arange(len(lines.offsets) - 1), np.diff(lines.offsets))
        first += len(lines.offsets) - 1
        yield lines, records, lines.hashes ^ sites[records].astype(np.uint32) * np.uint32(0x9E3779B1)
