"""What a segment notes of each record, so that the search for near copies reads few of them again."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array, offsets_of
from index_builder.build.segments.lines import Lines
from index_builder.format.lines import BODY, MAIN_HEADING

FOOTER_LINES = 5  # near copies may differ in so many lines at the end of their text


class Claim(NamedTuple):
    """The other addresses that a page names as its own."""

    canonical: str  # empty if it is the page's own URL
    alternates: list[str]


def outlines_of(lines: Lines) -> Array:
    """For each record, a hash of its text without menus, in which the last lines are only counted.

    Near copies share it.
    """
    text = np.flatnonzero((lines.kinds == BODY) | (lines.kinds >= MAIN_HEADING))
    sums, bounds = offsets_of(lines.hashes.take(text)), text.searchsorted(lines.offsets)
    starts, ends = bounds[:-1], bounds[1:]
    outlines: Array = sums[np.maximum(ends - FOOTER_LINES, starts)] - sums[starts] + ends - starts
    return outlines
