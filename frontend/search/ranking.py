"""Ranks a query's hits in two steps: all by their stored scores, then the best few by where the words stand."""

from frontend.search.best_hits import best_keys, scores_of
from frontend.search.bitmaps import size_of
from frontend.search.deadline import Deadline
from frontend.search.plan import UNIT, make_plan
from frontend.search.query import Node, Words, sought
from frontend.search.rescoring import RESCORED, rescore
from frontend.search.scope import Scope
from index_builder.arrays import Array

POINT = 100 * UNIT  # the stored score that is shown as 1


class Ranking:
    def __init__(self, scope: Scope, node: Node, noise: frozenset[Words], deadline: Deadline) -> None:
        self.scope, self.node, self.sought = scope, node, sought(node)
        matcher = scope.matcher(deadline)
        self.meanings = matcher.meanings
        self.hits = matcher.matches(node, scope.allowed)
        self.total = size_of(self.hits)
        self.plan = make_plan(self.sought, noise, self.meanings)

    def first_keys(self, count: int) -> Array:
        """The first step alone, in no order."""
        # With room to spare, the hits are simply listed.
        count = self.total + 1 if count >= self.total else count
        searchable = self.scope.searchable
        return best_keys(
            searchable.corpus.postings,
            searchable.ranks,
            searchable.priors,
            self.plan.terms,
            self.hits,
            count,
            self.meanings.deadline,
        )

    def best(self, count: int) -> Array:
        """The keys of at least the best `count` hits, best first."""
        return self.rescored(self.first_keys(max(count, RESCORED)))

    def rescored(self, keys: Array) -> Array:
        keys.sort()
        leaders = keys[-RESCORED:]
        self.rescore(leaders)
        leaders.sort()
        return keys[::-1]

    def rescore(self, keys: Array) -> Array:
        return rescore(
            self.scope.corpus, self.plan, keys, self.scope.searchable.rooms.room, self.meanings.deadline
        )


def shown_scores(keys: Array) -> list[float]:
    return [score * 10_000 // POINT / 10_000 for score in scores_of(keys).tolist()]
