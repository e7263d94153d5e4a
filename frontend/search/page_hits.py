"""Dresses ranked pages as results: title, snippet, highlights and the link to a section."""

import re
from urllib.parse import quote

import numpy as np

from frontend.search.best_hits import documents_of
from frontend.search.highlights import Highlighter
from frontend.search.passages import PIECES, passages_of, stored_titles
from frontend.search.ranking import Ranking, shown_scores
from frontend.search.results import Hit, PageHit
from frontend.search.scope import Scope, View
from index_builder.arrays import Array

_TITLES_AT_ONCE = 512
_UNSAFE_IN_FRAGMENT = re.compile(r'[^!-~]|["<>`]')


def bare_hits(view: View, keys: Array) -> list[Hit]:
    return list(map(Hit, view.index.addresses.urls.take(documents_of(keys)), shown_scores(keys)))


def page_hits(view: View, ranking: Ranking, keys: Array) -> list[PageHit]:
    if not len(keys):
        return []
    corpus, index, words = view.pages.corpus, view.index, view.blacklists.words or None
    documents = documents_of(keys)
    room = view.pages.searchable.rooms.room
    texts, highlights, anchors = passages_of(
        corpus, ranking.plan.slots, documents, room.found, ranking.meanings.deadline
    )
    shown = list(map(words.mask, texts)) if words and words.spans("\0".join(texts)) else texts
    titles, descriptions, headings, snippets = [shown[first::PIECES] for first in range(PIECES)]
    # The positions say nothing of text that a new rule has masked, nor of words that got no slot.
    if shown is not texts or not ranking.plan.is_complete:
        highlights = list(map(Highlighter(ranking.node, ranking.plan, ranking.meanings).spans, snippets))

    urls, pageranks = index.addresses.urls.take(documents), index.pageranks.take(documents).tolist()
    columns = titles, descriptions, snippets, highlights, pageranks, view.display_urls(urls)
    hits = list(map(PageHit, urls, shown_scores(keys), *columns, index.filetypes.names_of(documents)))
    for hit, anchor, heading in zip(hits, anchors, headings, strict=True):
        if anchor >= 0 and not (heading and heading == hit.title):  # that would be the whole page
            fragment = corpus.anchors.fragment(anchor)
            if not (words and words.spans(fragment)):
                hit.section_url = f"{hit.url}#{_UNSAFE_IN_FRAGMENT.sub(_quoted, fragment)}"
                hit.section = heading or None
    return hits


def _quoted(unsafe: re.Match[str]) -> str:
    return quote(unsafe[0])


def titles_of(scope: Scope, documents: list[int]) -> list[str]:
    """For an image, the title is its `alt`."""
    batches = (
        documents[first : first + _TITLES_AT_ONCE] for first in range(0, len(documents), _TITLES_AT_ONCE)
    )
    mask = scope.blacklists.words.mask
    return [
        mask(title) for batch in batches for title in stored_titles(scope.corpus, np.array(batch, np.int64))
    ]
