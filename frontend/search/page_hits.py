"""Dresses ranked pages as results: title, snippet, highlights and the link to a section."""

import re
from urllib.parse import quote

import numpy as np

from frontend.search.best_hits import documents_of
from frontend.search.highlights import Highlighter, add_highlight
from frontend.search.passages import PIECES, choose_passages
from frontend.search.ranking import Ranking, shown_scores
from frontend.search.rendering import LINE, LINE_REACH, render
from frontend.search.results import Hit, PageHit, Span
from frontend.search.scope import Scope, View
from index_builder.format.lines import DESCRIPTION, OPENING_LINES, TITLE
from index_builder.kernels import Array

_TITLES_AT_ONCE = 512
_UNSAFE_IN_FRAGMENT = re.compile(r'[^!-~]|["<>`]')


def bare_hits(view: View, keys: Array) -> list[Hit]:
    return list(map(Hit, view.index.addresses.urls.take(documents_of(keys).tolist()), shown_scores(keys)))


def page_hits(view: View, ranking: Ranking, keys: Array) -> list[PageHit]:
    if not len(keys):
        return []
    corpus, index, words = view.pages.corpus, view.index, view.blacklists.words
    ranking.meanings.effort.spend(30 * len(keys))
    documents = documents_of(keys)
    pieces, marks, anchors = choose_passages(
        corpus, ranking.plan.slots, documents, view.pages.searchable.rooms.room
    )
    texts, matches = render(corpus.text, pieces, marks)
    highlights: list[list[Span]] = [[] for _ in range(len(keys))]
    for piece, start, end, atom in matches:
        add_highlight(highlights[piece // PIECES], texts[piece], start, end, atom)

    shown = list(map(words.mask, texts)) if words and words.spans("\0".join(texts)) else texts
    titles, descriptions, headings, snippets = (shown[first::PIECES] for first in range(PIECES))
    # The positions say nothing of text that a new rule has masked, nor of words that got no slot.
    if shown is not texts or not ranking.plan.is_complete:
        ranking.meanings.effort.spend(150 * len(keys))
        highlights = list(map(Highlighter(ranking.node, ranking.plan, ranking.meanings).spans, snippets))

    urls, pageranks = index.addresses.urls.take(documents.tolist()), index.pageranks[documents].tolist()
    columns = titles, descriptions, snippets, highlights, pageranks, map(view.display_url, urls)
    hits = list(map(PageHit, urls, shown_scores(keys), *columns, index.filetypes.names_of(documents)))
    anchored = [(place, anchor) for place, anchor in enumerate(anchors.tolist()) if anchor >= 0]
    for (place, _), fragment in zip(
        anchored, corpus.fragments.take([anchor for _, anchor in anchored]), strict=True
    ):
        is_whole_page = headings[place] and headings[place] == titles[place]
        if not (is_whole_page or (words and words.spans(fragment))):
            fragment = _UNSAFE_IN_FRAGMENT.sub(lambda unsafe: quote(unsafe[0]), fragment)
            hits[place].section_url, hits[place].section = (
                f"{urls[place]}#{fragment}",
                headings[place] or None,
            )
    return hits


def titles_of(scope: Scope, documents: list[int]) -> list[str]:
    """For an image, the title is its `alt`."""
    openings = scope.corpus.outline.openings
    titles: list[str] = []
    for first in range(0, len(documents), _TITLES_AT_ONCE):
        lines = OPENING_LINES * np.array(documents[first : first + _TITLES_AT_ONCE])
        starts = openings[lines + TITLE].astype(np.int64)
        ends = np.minimum(openings[lines + DESCRIPTION] - 1, starts + LINE_REACH)
        pieces = np.column_stack([starts, ends, starts, np.full_like(starts, LINE)])
        titles += map(
            scope.blacklists.words.mask, render(scope.corpus.text, pieces, np.zeros((0, 0), np.uint8))[0]
        )
    return titles
