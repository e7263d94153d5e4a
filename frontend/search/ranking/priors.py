"""Priors: the points that each document has before any word is counted."""

import numpy as np

from index_builder.arrays import Array
from index_builder.format.index import Index

PAGERANK_POINTS = 2.25  # for each doubling of a page's PageRank above the average
_REPEAT_POINTS = 3.0  # that an image loses for each doubling of its uses: it is likely a logo or an icon
_MOST_DOUBLINGS = 8


def page_priors(index: Index) -> Array:
    points: Array = PAGERANK_POINTS * np.log2(1 + index.pageranks * index.pages.size)
    return points


def image_priors(index: Index) -> Array:
    doublings = np.log2(np.bincount(index.use_images))[index.use_images]
    points: Array = page_priors(index)[index.use_pages] + _REPEAT_POINTS * np.maximum(
        _MOST_DOUBLINGS - doublings, 0
    )
    return points
