"""Answers one parsed request."""

from msgspec import Struct

from frontend.search.cache import Answer
from frontend.search.deadline import Deadline
from frontend.search.explaining import explain
from frontend.search.image_hits import ImageRanking
from frontend.search.page_hits import bare_hits, page_hits
from frontend.search.query import Node, Words
from frontend.search.ranking import Ranking
from frontend.search.results import Hit, ImageHit, PageHit
from frontend.search.scope import Scope, View

_RARE = 2  # uses


class Request(Struct, frozen=True, gc=False):
    """All that an answer depends on, within one view."""

    node: Node
    noise: frozenset[Words]
    of_images: bool
    start: int
    end: int
    explain: bool
    snippets: bool


def answer(view: View, scope: Scope, request: Request, deadline: Deadline) -> Answer:
    ranking = Ranking(scope, request.node, request.noise, deadline)
    images = ImageRanking(view, ranking) if request.of_images else None
    ranked = images or ranking
    keys = ranked.best(request.end)[request.start : request.end]
    hits: list[Hit]
    if images or request.snippets:
        dressed: list[ImageHit] | list[PageHit] = (
            images.hits(keys) if images else page_hits(view, ranking, keys)
        )
        if request.explain:
            for place, explanation in enumerate(explain(ranking, keys)):
                dressed[place].explanation = explanation
        hits = [*dressed] if request.snippets else [Hit(hit.url, hit.score) for hit in dressed]
    else:
        hits = bare_hits(view, keys)
    return Answer(ranked.total, hits, _doubtful_words(ranking))


def _doubtful_words(ranking: Ranking) -> list[str]:
    """Those that no page spells so; and if nothing is found, also those so rare that they may be a page's slip."""
    most = 0 if ranking.total else _RARE
    doubtful = [
        word
        for part in ranking.sought
        if isinstance(part, Words) and part.field != "inurl"
        for word in part.words
        if ranking.meanings.of(word).typed_uses <= most
    ]
    return sorted(doubtful)
