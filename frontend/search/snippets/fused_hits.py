"""Presents what `match=auto` lists: a page that lacks words says which, and shows its nearest passage."""

import numpy as np

from frontend.search.matching.matcher import Matches
from frontend.search.query.questions import as_typed
from frontend.search.query.tree import Query, spelled
from frontend.search.ranking.fusion import Fusion
from frontend.search.reader import IndexReader
from frontend.search.results import PageHit
from frontend.search.snippets.page_hits import page_hits
from index_builder.arrays import Array


def fused_hits(
    reader: IndexReader, matches: Matches, query: Query, score_docs: Array, first_rank: int, fusion: Fusion
) -> list[PageHit]:
    parts, has = fusion.coverage.parts, fusion.coverage.has
    lacking = {
        place: row
        for place, row in enumerate(fusion.fused_rows(score_docs))
        if row is not None and not has[:, row].all()
    }
    places = np.zeros((len(score_docs), 2), np.int32)
    places[[*lacking]] = fusion.places[[*lacking.values()]]
    hits = page_hits(reader, matches, query.root, score_docs, first_rank, places)
    typed = as_typed(query.question)
    for place, row in lacking.items():
        lacked = {part.words: part for part, is_there in zip(parts, has[:, row], strict=True) if not is_there}
        names = [name for words, name in typed.items() if lacked.pop(words, None)]
        hits[place].missing = [*dict.fromkeys([*names, *map(spelled, lacked.values())])]
        hits[place].related, hits[place].sections = fusion.are_related, []
    return hits
