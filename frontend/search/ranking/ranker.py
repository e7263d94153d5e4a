"""What every ranker does: it takes a query's matches, and gives the first k in its order."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct

from frontend.search.matching.matcher import Matches
from frontend.search.matching.weighting import UNIT
from index_builder.arrays import Array

POINT = 100 * UNIT  # the score that is shown as 1


class TopDocs(Struct, gc=False):
    total: int
    score_docs: Array  # in the ranker's order: at least the first k, if there are so many
    collapsed: Array | None = (
        None  # where one hit stands for a group: the score-docs of every group's members
    )
    rescored: Array | None = None  # the leaders' score-docs after the second phase, before dates counted


class Ranker(Protocol):
    def top_k(self, matches: Matches, k: int) -> TopDocs: ...

    def explain(self, matches: Matches, top: TopDocs, ranks: Iterable[int]) -> list[dict[str, float]]:
        """For the hit at each of some ranks, counted from 0, what each signal added to its shown score."""


def shown_scores(score_docs: Array) -> list[float]:
    return [(score_doc >> 32) * 10_000 // POINT / 10_000 for score_doc in score_docs.tolist()]
