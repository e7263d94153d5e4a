"""What the inverted index holds for one word: its terms, and their posting lists."""

from collections.abc import Iterator

import numpy as np

from frontend.search.bitmaps import bitmap_of, documents_with, listed
from frontend.search.matching import Matcher
from frontend.search.page_hits import titles_of
from frontend.search.query import Words
from frontend.search.results import Posting, TermInfo
from frontend.search.scope import View
from index_builder.text.languages import LANGUAGES


def term_infos(view: View, matcher: Matcher, word: str, limit: int) -> Iterator[TermInfo]:
    """The word must be folded."""
    corpus, entry = view.pages.corpus, matcher.meanings.of(word)
    vocabulary, postings = corpus.vocabulary, corpus.postings
    hits, everything = (
        matcher.matches(Words((word,)), view.pages.allowed),
        bitmap_of(np.ones(corpus.size, bool)),
    )
    for term, language in zip(entry.terms, entry.languages, strict=True):
        documents = listed(documents_with(postings, [term], everything, matcher.meanings.deadline))
        places = np.flatnonzero(np.isin(documents, listed(hits)))
        if not len(places):
            continue
        pages = documents[places[:limit]].tolist()
        scores = postings.scores[postings.score_offsets[term] + places[:limit]].tolist()
        words = matcher.meanings.unblocked(vocabulary.term_words.at(term))
        spellings = [
            it.written
            for it in map(vocabulary.word, words.tolist())
            if it.is_part or matcher.occurs(it.folded, view.pages.allowed)
        ]
        urls = view.index.addresses.urls.take(pages)
        yield TermInfo(
            stem=view.blacklists.words.mask(vocabulary.terms.at(term).partition("\0")[0]),
            language=LANGUAGES[language],
            number=term,
            spellings=[*dict.fromkeys(spellings)],
            document_frequency=len(places),
            postings=[
                *map(Posting, pages, urls, view.display_urls(urls), titles_of(view.pages, pages), scores)
            ],
        )
