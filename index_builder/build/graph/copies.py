"""Decides which records become pages: one for each URL, and one for each set of exact copies."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array


class PageSelection(NamedTuple):
    is_page: Array  # for each record
    pages: Array  # for each record, the page that stands for it
    copies: Array  # the records that are merged into a page with another URL

    @property
    def addresses(self) -> Array:
        """The record of each address: the pages, and then the copies."""
        return np.append(np.flatnonzero(self.is_page), self.copies)


def select_pages(urls: Array, digests: Array, is_canonical: Array) -> PageSelection:
    """Of records with one URL the last counts. Of copies, the first that calls itself canonical, else the first."""
    records = np.arange(len(urls))
    latest = np.zeros(urls.max(initial=0) + 1, np.int64)
    np.maximum.at(latest, urls, records)
    current = records[latest[urls] == records]
    ranked = current[np.argsort(~is_canonical[current], kind="stable")]
    _, firsts, groups = np.unique(digests[ranked], return_index=True, return_inverse=True)
    originals = records.copy()
    originals[ranked] = ranked[firsts][groups]
    originals = originals[latest[urls]]
    is_page = originals == records
    return PageSelection(is_page, (np.cumsum(is_page) - 1)[originals], current[~is_page[current]])
