"""Dresses ranked pages as results: title, snippet, highlights and the link to a section."""

from urllib.parse import quote

import numpy as np

from frontend.search.best_hits import documents_of
from frontend.search.highlights import Highlighter, add_highlight
from frontend.search.passages import LEAD, REACH, choose_passages
from frontend.search.ranking import Ranking, shown_scores
from frontend.search.rendering import LINE, render
from frontend.search.results import Hit, PageHit, Span
from frontend.search.scope import Scope, View
from index_builder.format.lines import DESCRIPTION, GAP, OPENING_LINES, TITLE
from index_builder.kernels import Array

_LINE_REACH = 300  # positions; more than a line that is shown can hold
_TITLES_AT_ONCE = 512
_NO_MARKS = np.zeros((0, REACH), np.uint8)
_FRAGMENT_SAFE = "!#$%&'()*+,/:;=?@[]^{|}~"


def bare_hits(view: View, keys: Array) -> list[Hit]:
    return list(map(Hit, view.index.addresses.urls.take(documents_of(keys).tolist()), shown_scores(keys)))


def page_hits(view: View, ranking: Ranking, keys: Array) -> list[PageHit]:
    if not len(keys):
        return []
    corpus, index, words = view.pages.corpus, view.index, view.blacklists.words
    ranking.meanings.effort.spend(30 * len(keys))
    documents = documents_of(keys)
    numbers = documents.tolist()
    passages, marks = choose_passages(corpus, ranking.plan.slots, documents, view.pages.searchable.rooms.room)
    openings = corpus.outline.openings.data
    snippets, titles, descriptions, headings, anchors = [], [], [], [], []
    for number, (focus, kind, anchor, heading) in zip(numbers, passages.tolist(), strict=True):
        line = OPENING_LINES * number
        title, description, text = openings[line + TITLE], openings[line + DESCRIPTION], openings[line + GAP]
        snippets.append((focus, kind, min(focus + REACH // 2, openings[line + OPENING_LINES] - 1)))
        titles.append(_line(title, description))
        descriptions.append(_line(description, text))
        if anchor >= 0:
            anchors.append(anchor)
        if heading >= 0:
            headings.append((heading, LINE, heading + 2 * LEAD))
    texts, matches = render(corpus.text, np.array([*snippets, *titles, *descriptions, *headings]), marks)
    highlights: list[list[Span]] = [[] for _ in numbers]
    for piece, start, end, atom in matches:
        add_highlight(highlights[piece], texts[piece], start, end, atom)

    shown = list(map(words.mask, texts)) if words and words.spans("\0".join(texts)) else texts
    # The positions say nothing of text that a new rule has masked, nor of words that got no slot.
    if shown is not texts or not ranking.plan.is_complete:
        ranking.meanings.effort.spend(150 * len(keys))
        highlights = list(
            map(Highlighter(ranking.node, ranking.plan, ranking.meanings).spans, shown[: len(numbers)])
        )

    count = len(numbers)
    fragments, sections = iter(corpus.fragments.take(anchors)), iter(shown[3 * count :])
    hits = []
    rows = zip(
        numbers, index.addresses.urls.take(numbers), shown_scores(keys), passages.tolist(), strict=True
    )
    for place, (number, url, score, (_, _, anchor, heading)) in enumerate(rows):
        title, description = shown[count + place], shown[2 * count + place]
        pagerank, filetype = index.pageranks.item(number), index.filetypes.name_of(number)
        hit = PageHit(
            url,
            score,
            title,
            description,
            shown[place],
            highlights[place],
            pagerank,
            view.display_url(url),
            filetype,
        )
        section = next(sections) if heading >= 0 else None
        if anchor >= 0 and not (words.spans(fragment := next(fragments))):
            hit.section_url, hit.section = f"{url}#{quote(fragment, _FRAGMENT_SAFE)}", section
        hits.append(hit)
    return hits


def titles_of(scope: Scope, documents: list[int]) -> list[str]:
    """For an image, the title is its `alt`."""
    openings = scope.corpus.outline.openings.data
    titles: list[str] = []
    for first in range(0, len(documents), _TITLES_AT_ONCE):
        lines = [OPENING_LINES * document for document in documents[first : first + _TITLES_AT_ONCE]]
        pieces = np.array([_line(openings[line + TITLE], openings[line + DESCRIPTION]) for line in lines])
        titles += map(scope.blacklists.words.mask, render(scope.corpus.text, pieces, _NO_MARKS)[0][:-1])
    return titles


def _line(start: int, next_start: int) -> tuple[int, int, int]:
    return start, LINE, min(next_start - 1, start + _LINE_REACH)
