"""What each signal added to a score. The index stores only their sum, so the terms are counted again."""

import numpy as np

from frontend.search.deadline import has_expired
from frontend.search.matching.matcher import Matches
from frontend.search.ranking.ranker import TopDocs
from frontend.search.ranking.rescoring import GAINS, rescore
from frontend.search.ranking.top_k import documents_of, scores_of
from index_builder import scoring
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.lines import LINE_KINDS
from index_builder.format.stored_text import StoredText, rest_of, rest_size, takes_position, token_at
from index_builder.format.vocabulary import are_parts
from index_builder.jit.kernels import kernel

NAMES = (*scoring.SIGNALS, "pagerank", *GAINS, "date")


class Explainer:
    def __init__(self, matches: Matches, priors: Array) -> None:
        self._query, self._priors = matches.weighted, priors
        self._corpus, self._deadline = matches.lookup.corpus, matches.lookup.deadline
        self._terms = []
        # For each token of the query's terms, its row in a table of counts. All other tokens share row 0.
        self._rows, self._row_count = np.zeros(len(self._corpus.first_bytes), np.int32), 1
        for term, weight in self._query.terms.tolist():
            self._deadline.check()
            tokens, shares = _tokens_of(self._corpus, term)
            self._rows[tokens] = self._row_count + np.arange(len(tokens))
            self._row_count += len(tokens)
            self._terms.append((weight, tokens, shares))

    def parts(self, top: TopDocs, rank: int) -> list[int]:
        """The share of each of NAMES in the score at one rank, counted from 0."""
        score_doc = top.score_docs[rank : rank + 1].copy()
        score, document = scores_of(score_doc).item(), documents_of(score_doc).item()
        assert top.rescored is not None
        rescored = scores_of(top.rescored[documents_of(top.rescored) == document])
        gains = rescore(self._corpus, self._query, score_doc, self._deadline)[0] * len(rescored)
        for_date = score - rescored.item() if len(rescored) else 0
        *signals, _ = self._signals(document).tolist()
        prior = self._priors.item(document)
        links = (
            score - sum(signals) - prior - int(gains.sum()) - for_date
        )  # link texts are not stored, so they are the remainder
        return [*signals, links, prior, *gains.tolist(), for_date]

    def _signals(self, document: int) -> Array:
        corpus, sizes = self._corpus, np.zeros(LINE_KINDS, np.int64)
        counts = np.zeros((self._row_count, scoring.FIELD_COUNT), np.int64)
        for text in (corpus.urls, corpus.text):
            _count_tokens(
                text, corpus.spellings.offsets, document, self._rows, counts, sizes, self._deadline.timer
            )
        averages, signals = np.array(corpus.average_sizes), np.zeros(len(scoring.SIGNALS), np.int64)
        for weight, tokens, shares in self._terms:
            self._deadline.check()
            tally = (shares * counts[self._rows[tokens]]).sum(axis=0, dtype=np.float32)[:, None]
            if tally[1:].any():  # a word that only the URL has is not in the postings
                signals += weight * np.array(scoring.score_term(tally, sizes, averages, scoring.WEIGHTS))
        return signals


def _tokens_of(corpus: Corpus, term: int) -> tuple[Array, Array]:
    """The tokens that hold a term, and a column with what each counts for."""
    words = corpus.vocabulary.term_words.at(term)
    tokens = corpus.word_tokens.take(words)
    shares = np.where(are_parts(corpus.vocabulary.words, words), scoring.PART_SHARE, 1)
    return tokens.items, np.repeat(shares, np.diff(tokens.offsets))[:, None]


@kernel
def _count_tokens(
    text: StoredText,
    spelling_offsets: Array,
    document: int,
    rows: Array,
    counts: Array,
    sizes: Array,
    timer: Array,
) -> None:
    """Add a document's tokens to `counts`, by column of the tally, and to `sizes`, by kind of line."""
    rest, kind, chunks = rest_of(text, text.starts[document]), 0, 0
    for at in range(text.starts[document], text.starts[document + 1]):
        if at & 4095 == 0 and has_expired(timer):
            return
        token = token_at(text, at, rest)
        rest += rest_size(text, at)
        if token < LINE_KINDS:
            kind, chunks = token, 0
        elif takes_position(text, at):
            chunks += spelling_offsets[token] < spelling_offsets[token + 1]
            counts[rows[token], scoring.field_of(kind, chunks == 1)] += 1
            sizes[kind] += 1
