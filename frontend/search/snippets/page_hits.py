"""Presents ranked pages: title, snippet, highlights and the link to a section."""

import re
from urllib.parse import quote

import numpy as np

from frontend.search.matching.corpus_reader import CorpusReader
from frontend.search.matching.matcher import Matches
from frontend.search.ranking.ranker import shown_scores
from frontend.search.ranking.top_k import documents_of
from frontend.search.reader import IndexReader
from frontend.search.results import Hit, PageHit
from frontend.search.snippets.highlighter import Highlighter
from frontend.search.snippets.passages import PIECES, passages_of, stored_titles
from index_builder.arrays import Array

_TITLES_AT_ONCE = 512
_UNSAFE_IN_FRAGMENT = re.compile(r'[^!-~]|["<>`]')


def bare_hits(reader: IndexReader, score_docs: Array) -> list[Hit]:
    return list(
        map(Hit, reader.index.addresses.urls.take(documents_of(score_docs)), shown_scores(score_docs))
    )


def page_hits(reader: IndexReader, matches: Matches, score_docs: Array) -> list[PageHit]:
    corpus, index, words = reader.pages.corpus, reader.index, reader.blacklists.words or None
    documents, query = documents_of(score_docs), matches.weighted
    texts, highlights = passages_of(corpus, query.slots, documents, matches.lookup.deadline)
    shown = list(map(words.mask, texts)) if words and words.spans("\0".join(texts)) else texts
    titles, descriptions, headings, fragments, snippets = [shown[first::PIECES] for first in range(PIECES)]
    # The stored positions do not fit text that a new rule has masked, and miss words that got no slot.
    if shown is not texts or not query.is_complete:
        highlights = list(map(Highlighter(query, matches.lookup).spans, snippets))

    urls, pageranks = index.addresses.urls.take(documents), index.pageranks.take(documents).tolist()
    columns = titles, descriptions, snippets, highlights, pageranks, reader.display_urls(urls)
    hits = list(
        map(PageHit, urls, shown_scores(score_docs), *columns, index.labels["filetypes"].names_of(documents))
    )
    for hit, heading, fragment, unmasked in zip(hits, headings, fragments, texts[3::PIECES], strict=True):
        if (
            fragment and fragment == unmasked and not (heading and heading == hit.title)
        ):  # that is the whole page
            hit.section_url = f"{hit.url}#{_UNSAFE_IN_FRAGMENT.sub(_quoted, fragment)}"
            hit.section = heading or None
    return hits


def _quoted(unsafe: re.Match[str]) -> str:
    return quote(unsafe[0])


def titles_of(reader: CorpusReader, documents: list[int]) -> list[str]:
    """For an image, the title is its `alt`."""
    batches = (
        documents[first : first + _TITLES_AT_ONCE] for first in range(0, len(documents), _TITLES_AT_ONCE)
    )
    mask = reader.blacklists.words.mask
    return [
        mask(title) for batch in batches for title in stored_titles(reader.corpus, np.array(batch, np.int64))
    ]
