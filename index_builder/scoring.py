"""What one term is worth in one document: BM25 for each signal, summed at build time and stored in a byte."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.format import lines
from index_builder.format.lines import BODY, DESCRIPTION, LINE_KINDS, TITLE, URL
from index_builder.jit.kernels import inlined, kernel, wide

# The fields of term frequencies. The first three are those kinds of line. LEADS has the words that open a line
# of the body.
IN_BODY, IN_BOILERPLATE, IN_HEADINGS = 3, 4, 5  # and one more for each lower kind of heading
LEADS, LINKS, IN_CONTEXT, IN_REPEATED = range(9, 13)
FIELD_COUNT = 13
_FIELDS = np.full(LINE_KINDS, IN_REPEATED)
_FIELDS[: lines.CONTEXT + 1] = (
    URL,
    TITLE,
    DESCRIPTION,
    IN_BODY,
    IN_BODY,
    IN_BODY,
    IN_BOILERPLATE,
    IN_CONTEXT,
)
_FIELDS[lines.MAIN_HEADING :] = range(IN_HEADINGS, LEADS)
_OWN_LENGTH = (DESCRIPTION, BODY, lines.NO_SNIPPET, *range(lines.MAIN_HEADING, LINE_KINDS))
PART_SHARE = 0.5  # what `map` in `HashMap` counts for


class Signal(NamedTuple):
    max_points: float
    half_at: float  # the frequency that gives half of them: BM25's k1


class Weights(NamedTuple):
    # The signals' points together fit in a byte.
    body: Signal = Signal(max_points=60.0, half_at=1.4)
    title: Signal = Signal(max_points=42.0, half_at=0.8)
    headings: Signal = Signal(max_points=52.0, half_at=0.6)
    url: Signal = Signal(max_points=30.0, half_at=0.5)
    links: Signal = Signal(max_points=68.0, half_at=2.0)
    # How far long bodies and titles are marked down: BM25's b.
    body_b: float = 0.6
    title_b: float = 0.6
    # What a word counts for among the headings: in a main heading, a heading, a subheading, a defined term,
    # and where it opens a line, as the subject of a list entry or a table term does.
    in_headings: tuple[float, ...] = (2.0, 2.0, 0.5, 1.0, 0.2)
    # What it counts for in the body: where it opens a line, and in boilerplate however often it is there.
    lead: float = 1.5
    boilerplate: float = 0.05


WEIGHTS = Weights()
SIGNALS = Weights._fields[:5]


@inlined
def field_of(kind: int, opens_line: bool) -> int:
    return LEADS if (kind == BODY) & opens_line else wide(_FIELDS[np.uintp(kind)])


def link_strength(sources: Array) -> Array:
    """What a link's text counts for, in sixteenths, when this many pages use it."""
    sixteenths: Array = np.minimum(np.round(16 * np.log2(1 + sources)), 255).astype(np.uint8)
    return sixteenths


@inlined
def length_factors(sizes: Array, averages: Array, weights: Weights) -> tuple[float, float]:
    """How much longer than usual a document's body and title are, as BM25 counts it."""
    size = average = 0.0
    for kind in _OWN_LENGTH:
        size += sizes[kind]
        average += averages[kind]
    body = 1 + weights.body_b * (size / max(average, 1.0) - 1)
    return body, 1 + weights.title_b * (sizes[TITLE] / max(averages[TITLE], 1.0) - 1)


@inlined
def _saturate(count: float, factor: float, signal: Signal) -> int:
    return int(np.int32(signal.max_points * count / (count + factor * signal.half_at) + 0.5))


@inlined
def signal_points(
    frequencies: Array, term: int, factors: tuple[float, float], weights: Weights
) -> tuple[int, ...]:
    """The points for each of SIGNALS, from how often a term is in each field. Only a page's own words get any.

    It has no loop, so that a loop over it is vectorised.
    """
    body = weights.lead * frequencies[LEADS, term]
    body += weights.boilerplate * min(frequencies[IN_BOILERPLATE, term], 1)
    body += frequencies[TITLE, term] + frequencies[DESCRIPTION, term] + frequencies[IN_BODY, term]
    main, heading = frequencies[IN_HEADINGS, term], frequencies[IN_HEADINGS + 1, term]
    subheading, defined = frequencies[IN_HEADINGS + 2, term], frequencies[IN_HEADINGS + 3, term]
    body = body + main + heading + subheading + defined
    shares = weights.in_headings
    headings = shares[0] * main + shares[1] * heading + shares[2] * subheading + shares[3] * defined
    headings += shares[4] * frequencies[LEADS, term]
    return (
        _saturate(body, factors[0], weights.body),
        _saturate(frequencies[TITLE, term], factors[1], weights.title),
        _saturate(headings, 1.0, weights.headings),
        _saturate(frequencies[URL, term] * (body > weights.boilerplate), 1.0, weights.url),
        _saturate(frequencies[LINKS, term] * (body > 0), 1.0, weights.links),
    )


@kernel
def score_term(frequencies: Array, sizes: Array, averages: Array, weights: Weights) -> tuple[int, ...]:
    return signal_points(frequencies, 0, length_factors(sizes, averages, weights), weights)
