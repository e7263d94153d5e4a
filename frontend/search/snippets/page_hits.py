"""Presents ranked pages: title, date, snippet, highlights, sections and other addresses."""

import re
from datetime import date, timedelta
from functools import cache
from itertools import islice
from urllib.parse import quote

import numpy as np

from frontend.search.matching.corpus_reader import CorpusReader
from frontend.search.matching.matcher import Matches
from frontend.search.query.tree import Node
from frontend.search.ranking.ranker import shown_scores
from frontend.search.ranking.top_k import documents_of
from frontend.search.reader import IndexReader
from frontend.search.results import Hit, PageHit, Section
from frontend.search.snippets.alternates import alternates_of
from frontend.search.snippets.highlighter import Highlighter
from frontend.search.snippets.passages import ANYWHERE, PIECES, passages_of, stored_titles
from index_builder.arrays import Array
from index_builder.dates import day_number
from index_builder.rules import WordRules

_TITLES_AT_ONCE = 512
_DAY_ZERO = date.min - timedelta(day_number(date.min.isoformat()))
_UNSAFE_IN_FRAGMENT = re.compile(r'[^!-~]|["<>`]')


def bare_hits(reader: IndexReader, root: Node, score_docs: Array) -> list[Hit]:
    urls = reader.index.addresses.urls.take(reader.collapser.addresses(root, documents_of(score_docs)))
    return list(map(Hit, urls, shown_scores(score_docs)))


def page_hits(
    reader: IndexReader,
    matches: Matches,
    root: Node,
    score_docs: Array,
    first_rank: int,
    places: Array = ANYWHERE,
) -> list[PageHit]:
    """`places` may have a row for each page: the range of its tokens in which its snippet starts, or zeros."""
    index, words = reader.index, reader.blacklists.words or None
    documents, query = documents_of(score_docs), matches.weighted
    passages = passages_of(
        reader.pages.corpus, query.slots, documents, matches.lookup.deadline, places, first_rank
    )
    texts, highlights = passages.texts[: PIECES * len(documents)], passages.highlights
    shown = list(map(words.mask, texts)) if words and words.spans("\0".join(texts)) else texts
    titles, descriptions, headings, fragments, snippets = [shown[first::PIECES] for first in range(PIECES)]
    # The stored positions do not fit text that a new rule has masked, and miss words that got no slot.
    if shown is not texts or not query.is_complete:
        highlights = list(map(Highlighter(query, matches.lookup).spans, snippets))

    addresses = reader.collapser.addresses(root, documents)
    urls, pageranks = index.addresses.urls.take(addresses), index.pageranks[documents].tolist()
    columns = titles, descriptions, snippets, highlights, pageranks, reader.display_urls(urls)
    filetypes = index.labels["filetypes"].names_of(documents)
    dates = map(_iso_day, index.numbers["days"][documents].tolist())
    hits = list(map(PageHit, urls, shown_scores(score_docs), *columns, filetypes, dates))
    for hit, heading, fragment, unmasked in zip(hits, headings, fragments, texts[3::PIECES], strict=True):
        is_whole_page = heading and heading == hit.title
        if fragment and fragment == unmasked and not is_whole_page:
            hit.section_url, hit.section = section_url(hit.url, fragment), heading or None
    if listed := passages.texts[len(texts) :]:
        _add_sections(hits, passages.section_counts, listed, words)
    if reader.collapser.has_alternates:
        for place in reader.collapser.pages_with_others.take(documents).nonzero()[0].tolist():
            hits[place].alternates = alternates_of(reader, documents.item(place), addresses.item(place))
    return hits


@cache
def _iso_day(day: int) -> str | None:
    return (_DAY_ZERO + timedelta(day)).isoformat() if day else None


def _add_sections(hits: list[PageHit], counts: list[int], texts: list[str], words: WordRules | None) -> None:
    pairs = zip(texts[::2], texts[1::2], strict=True)
    for hit, count in zip(hits, counts, strict=True):
        if count:
            sections = [
                Section(section_url(hit.url, fragment), heading or fragment.replace("page=", "Page "))
                for heading, fragment in islice(pairs, count)
                if not (heading and heading == hit.title)
                and not (words and words.spans(f"{heading}\n{fragment}"))
            ]
            hit.sections = sections if len(sections) > 1 else []


def section_url(url: str, fragment: str) -> str:
    """Where the URL has a route, the fragment holds that too."""
    if _UNSAFE_IN_FRAGMENT.search(fragment):
        fragment = _UNSAFE_IN_FRAGMENT.sub(_quoted, fragment)
    return f"{url.partition('#')[0]}#{fragment}"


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
