"""What the inverted index holds for one word: its terms, and their posting lists."""

from collections.abc import Iterator

import numpy as np

from frontend.search.deadline import NO_DEADLINE
from frontend.search.matching.bitmaps import documents_with, to_array
from frontend.search.matching.matcher import Matcher
from frontend.search.query.tree import Node, Words, sought
from frontend.search.reader import IndexReader
from frontend.search.results import Posting, TermInfo
from frontend.search.snippets.page_hits import titles_of
from index_builder.errors import UsageError
from index_builder.format.corpus import EVERYWHERE
from index_builder.text.languages import LANGUAGES


def inspect(reader: IndexReader, node: Node, limit: int) -> list[TermInfo]:
    words = {word for part in sought(node) if isinstance(part, Words) for word in (*part.wholes, *part.words)}
    if limit < 0 or not words:
        raise UsageError("Give a word to inspect, and a limit of 0 or more.")
    matcher = Matcher(reader.pages, NO_DEADLINE)
    terms = {it.number: it for word in sorted(words) for it in _terms(reader, matcher, word, limit)}
    return [*terms.values()]


def _terms(reader: IndexReader, matcher: Matcher, word: str, limit: int) -> Iterator[TermInfo]:
    corpus, entry = reader.pages.corpus, matcher.lookup.entry(word)
    vocabulary, postings = corpus.vocabulary, corpus.postings
    hits = to_array(matcher.documents(Words((word,)), reader.pages.live))
    for term, language in zip(entry.terms, entry.languages, strict=True):
        lists = corpus.lists_of([term])[EVERYWHERE]
        for number in lists:  # the later ones serve a word that is no page's own
            documents = to_array(documents_with(postings, [number], reader.pages.everything, NO_DEADLINE))
            if len(places := np.flatnonzero(np.isin(documents, hits))):
                break
        else:
            continue
        pages = documents[places[:limit]].tolist()
        scores = postings.scores[postings.score_offsets[number] + places[:limit]].tolist()
        words = matcher.lookup.blocked.removed_from(vocabulary.term_words.at(term).tolist())
        spellings = [
            it.written
            for it in map(vocabulary.word, words)
            if it.is_part or matcher.occurs(it.folded, reader.pages.live)
        ]
        urls, titles = reader.urls_of(pages), titles_of(reader.pages, pages)
        yield TermInfo(
            stem=reader.blacklists.words.mask(vocabulary.terms.at(term).partition("\0")[0]),
            language=LANGUAGES[language],
            number=term,
            spellings=[*dict.fromkeys(spellings)],
            document_frequency=len(places),
            postings=[*map(Posting, pages, urls, reader.display_urls(urls), titles, scores)],
        )
