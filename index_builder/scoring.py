"""What one term is worth in one document, worked out at build time and stored in a byte."""

import numpy as np

from index_builder.arrays import Array
from index_builder.format.lines import (
    BODY,
    BOILERPLATE,
    DESCRIPTION,
    HEADING,
    LINE_KINDS,
    MAIN_HEADING,
    SUBHEADING,
    TERM,
    TITLE,
    URL,
)
from index_builder.jit.kernels import inlined, kernel

# A tally has a column for each kind of line, one for words that open a line of the body, and one for links.
LEADS, LINKS = LINE_KINDS, LINE_KINDS + 1
TALLY_COLUMNS = LINKS + 1
PART_SHARE = 0.5  # what `map` in `HashMap` counts for
SIGNALS = ("body", "title", "headings", "url", "links")

# fmt: off
WEIGHTS = np.array([
    # The most points that each signal gives. Together they fit in a byte.
    60, 42, 52, 30, 68,
    # The count at which each gives half of them.
    1.4, 0.8, 0.6, 0.5, 2.0,
    # How far long bodies and titles are marked down: BM25's b.
    0.6, 0.6,
    # What a word counts for among the headings: in a main heading, a heading, a subheading, a defined term,
    # and where it opens a line, as the subject of a list entry or a table row does.
    2.0, 2.0, 0.5, 1.0, 0.2,
    # What it counts for in the body: where it opens a line, and in boilerplate however often it is there.
    1.5, 0.05,
])
# fmt: on
_MOST, _HALF, _BODY_B, _TITLE_B, _HEADINGS, _LEAD, _BOILERPLATE = 0, 5, 10, 11, 12, 17, 18


@inlined
def column_of(kind: int, opens_line: bool) -> int:
    return LEADS if (kind == BODY) & opens_line else kind


def link_strength(sources: Array) -> Array:
    """What a link's text counts for, in sixteenths, when this many pages use it."""
    sixteenths: Array = np.minimum(np.round(16 * np.log2(1 + sources)), 255).astype(np.uint8)
    return sixteenths


@inlined
def length_factors(sizes: Array, averages: Array, weights: Array) -> tuple[float, float]:
    """How much longer than usual a document's body and title are, as BM25 counts it."""
    size = average = 0.0
    for kind in (DESCRIPTION, BODY, MAIN_HEADING, HEADING, SUBHEADING, TERM):
        size += sizes[kind]
        average += averages[kind]
    body = 1 + weights[_BODY_B] * (size / max(average, 1.0) - 1)
    return body, 1 + weights[_TITLE_B] * (sizes[TITLE] / max(averages[TITLE], 1.0) - 1)


@inlined
def _saturate(count: float, factor: float, signal: int, weights: Array) -> int:
    return int(np.int32(weights[_MOST + signal] * count / (count + factor * weights[_HALF + signal]) + 0.5))


@inlined
def signal_points(tallies: Array, row: int, factors: tuple[float, float], weights: Array) -> tuple[int, ...]:
    """The points for each of SIGNALS, from how often a term is in each kind of line."""
    body = weights[_LEAD] * tallies[LEADS, row] + weights[_BOILERPLATE] * min(tallies[BOILERPLATE, row], 1)
    body += tallies[TITLE, row] + tallies[DESCRIPTION, row] + tallies[BODY, row]
    headings = 0.0
    for column in range(MAIN_HEADING, LINKS):
        body += tallies[column, row] * (column != LEADS)
        headings += weights[_HEADINGS + column - MAIN_HEADING] * tallies[column, row]
    return (
        _saturate(body, factors[0], 0, weights),
        _saturate(tallies[TITLE, row], factors[1], 1, weights),
        _saturate(headings, 1.0, 2, weights),
        _saturate(tallies[URL, row], 1.0, 3, weights),
        _saturate(tallies[LINKS, row], 1.0, 4, weights),
    )


@kernel
def score_tally(tally: Array, sizes: Array, averages: Array, weights: Array) -> tuple[int, ...]:
    return signal_points(tally, 0, length_factors(sizes, averages, weights), weights)
