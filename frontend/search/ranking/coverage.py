"""How much of a query each of some pages has."""

from typing import NamedTuple

import numpy as np

from frontend.search.matching.bitmaps import bitmap_with, cardinality, flags_of
from frontend.search.matching.matcher import Matcher
from frontend.search.query.rewriting import any_word
from frontend.search.query.tree import Words, sought
from index_builder.arrays import Array


class Coverage(NamedTuple):
    parts: list[Words]
    has: Array  # a row for each part, with a flag for each page
    shares: Array  # for each page, its share of the parts' inverse document frequencies
    unknown: list[Words]  # the parts of which no page has anything


def coverage_of(matcher: Matcher, parts: list[Words], pages: Array) -> Coverage:
    """A part that no page has weighs most. The pieces of a compound count for some of it."""
    size, within = matcher.reader.corpus.size, bitmap_with(pages, matcher.reader.corpus.size)
    has, shares, counts = np.zeros((len(parts), len(pages)), bool), [], []
    for row, part in enumerate(parts):
        pieces = sought(any_word(part))
        if pieces == [part] and len(part.words) == 1:  # the posting lists make this cheap for all pages
            documents = matcher.documents(part, matcher.reader.live)
            has[row] = flags_of(documents, size)[pages]
            shares.append(has[row])
            counts.append(cardinality(documents))
        else:
            has[row] = flags_of(matcher.documents(part, within), size)[pages]
            found = [matcher.documents(piece, matcher.reader.live) for piece in pieces if piece != part]
            found = found or [matcher.documents(part, matcher.reader.live)]
            shares.append(np.maximum(has[row], np.mean([flags_of(it, size)[pages] for it in found], axis=0)))
            counts.append(min(filter(None, map(cardinality, found)), default=0))
    weights = np.log((size + 1) / (np.array(counts) + 0.5))
    unknown = [part for part, count in zip(parts, counts, strict=True) if not count]
    return Coverage(parts, has, weights @ np.array(shares) / weights.sum(), unknown)
