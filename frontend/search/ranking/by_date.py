"""What dates do to an order: `sort=date`, and the newest first among pages that answer equally."""

from typing import NamedTuple

import numpy as np

from frontend.search.matching.weighting import UNIT
from frontend.search.ranking.rescoring import MAIN_HEADING_POINTS, TITLE_POINTS
from frontend.search.ranking.top_k import documents_of, scores_of
from index_builder.arrays import Array

# Two pages answer equally if the lower score is this share of the higher,
EQUAL = 0.98
# or this share, if their titles fit the query about equally, as those of a series of posts do.
EQUAL_IN_SERIES, _EQUAL_FIT = 0.75, 0.6
# A page with this many more points of PageRank is one that the menus lead to. Its age is not held against it.
_STANDING_POINTS = 2.0
_WHOLE_TITLES = round(UNIT * TITLE_POINTS), round(UNIT * MAIN_HEADING_POINTS)


class Leader(NamedTuple):
    moment: int
    score: int
    fit: int  # the score for its title or its best heading
    prior: int
    place: int


def ranks_by_date(moments: Array, score_docs: Array, oldest_first: bool = False) -> Array:
    """The ranks in order of date. Ties, and the undated pages at the end, keep their order."""
    dates = moments[documents_of(score_docs)]
    return np.argsort((dates - 1).astype(np.uint32) if oldest_first else -dates, kind="stable")


def with_newest_first(score_docs: Array, moments: Array, fits: Array, priors: Array) -> Array:
    """Dated pages that answer equally trade their scores and places. All others keep theirs."""
    documents, scores = documents_of(score_docs), scores_of(score_docs)
    columns = moments[documents], scores, fits, priors[documents], np.arange(len(documents))
    left = [leader for leader in map(Leader, *(column.tolist() for column in columns)) if leader.moment]
    order = np.arange(len(documents))
    while left:
        equals = [leader for leader in left if _answers_equally(left[0], leader)]
        by_date = sorted(equals, key=lambda leader: -leader.moment)
        order[[leader.place for leader in equals]] = [leader.place for leader in by_date]
        left = [leader for leader in left if leader not in equals]
    traded: Array = score_docs[order] + (scores - scores[order] << 32)
    return traded


def _answers_equally(best: Leader, other: Leader) -> bool:
    if best.prior - other.prior > _STANDING_POINTS * UNIT and best.moment < other.moment:
        return False
    is_named = any(abs(best.fit - whole) <= 1 for whole in _WHOLE_TITLES) and best.fit > other.fit
    is_series = other.fit >= _EQUAL_FIT * best.fit > 0 and not is_named
    return other.score >= (EQUAL_IN_SERIES if is_series else EQUAL) * best.score
