"""What each signal added to a hit's score."""

import numpy as np

from frontend.search.best_hits import best_keys, documents_of, scores_of
from frontend.search.bitmaps import bitmap_of
from frontend.search.ranking import POINT, Ranking
from frontend.search.rescoring import GAINS
from index_builder import scoring
from index_builder.arrays import Array
from index_builder.format.corpus import Corpus
from index_builder.format.lines import LINE_KINDS
from index_builder.format.stored_text import StoredText, rest_of, rest_size, takes_position, token_at
from index_builder.format.vocabulary import are_parts
from index_builder.jit.kernels import kernel

NAMES = (*scoring.SIGNALS, "pagerank", *GAINS)


def explain(ranking: Ranking, keys: Array) -> list[dict[str, float]]:
    corpus, priors = ranking.scope.corpus, ranking.scope.searchable.priors
    documents = documents_of(keys)
    flags = np.zeros(corpus.size, bool)
    flags[documents] = True
    stored = best_keys(
        corpus.postings,
        ranking.scope.searchable.ranks,
        priors,
        ranking.plan.terms,
        bitmap_of(flags),
        len(keys) + 1,
        ranking.meanings.deadline,
    )
    first_scores = dict(zip(documents_of(stored).tolist(), scores_of(stored).tolist(), strict=True))
    explanations, shares = [], [_token_shares(corpus, term) for term in ranking.plan.terms[:, 0].tolist()]
    for document, score, gains in zip(
        documents.tolist(), scores_of(keys), ranking.rescore(keys.copy()), strict=True
    ):
        *signals, _ = _signals(ranking, shares, document)
        prior = priors.scores[document]
        # The texts of links are not kept, so theirs is what is left of the stored score.
        links = first_scores[document] - prior - sum(signals)
        parts = (*signals, links, prior, *(gains * (score > first_scores[document])))
        explanations.append(
            {name: round(float(part) / POINT, 4) for name, part in zip(NAMES, parts, strict=True)}
        )
    return explanations


def _token_shares(corpus: Corpus, term: int) -> tuple[Array, Array]:
    """The tokens that hold a term, in order, and what each counts for. One more, above them all, counts for nothing."""
    words = corpus.vocabulary.term_words.at(term)
    held, shares = (
        corpus.word_tokens.take(words),
        np.where(are_parts(corpus.vocabulary.words, words), scoring.PART_SHARE, 1),
    )
    tokens, places = np.unique(np.append(held.items, len(corpus.first_bytes)), return_inverse=True)
    return tokens, np.bincount(places, np.append(np.repeat(shares, np.diff(held.offsets)), 0))


def _signals(ranking: Ranking, shares: list[tuple[Array, Array]], document: int) -> Array:
    """Count the query's terms in each kind of line again, and score them as the build did."""
    corpus, weights = ranking.scope.corpus, ranking.plan.terms[:, 1].tolist()
    texts, sizes = (corpus.urls, corpus.text), np.zeros(LINE_KINDS, np.int64)
    rows = np.empty((sum(text.starts[document + 1] - text.starts[document] for text in texts), 2), int)
    count = 0
    for text in texts:
        count += _label_positions(text, corpus.spellings.offsets, document, rows[count:], sizes)
    tokens, columns = rows[:count].T
    averages = np.array(corpus.average_sizes)
    signals = np.zeros(len(scoring.SIGNALS), np.int64)
    for weight, (own, own_shares) in zip(weights, shares, strict=True):
        ranking.meanings.deadline.check()
        places = own.searchsorted(tokens)
        uses = np.flatnonzero(own[places] == tokens)
        tally = np.bincount(columns[uses], own_shares[places[uses]], scoring.TALLY_COLUMNS).astype(
            np.float32
        )[:, None]
        if tally[1:].any():  # a word that only the URL has is not in the postings
            signals += weight * np.array(scoring.score_tally(tally, sizes, averages, scoring.WEIGHTS))
    return signals


@kernel
def _label_positions(
    text: StoredText, spelling_offsets: Array, document: int, rows: Array, sizes: Array
) -> int:
    """A row for each position of a document: its token, and the column of a tally that it counts in.

    Returns their count, and adds them to `sizes`, by kind of line.
    """
    rest, count, kind, chunks = rest_of(text, text.starts[document]), 0, 0, 0
    for at in range(text.starts[document], text.starts[document + 1]):
        token = token_at(text, at, rest)
        rest += rest_size(text, at)
        if token < LINE_KINDS:
            kind, chunks = token, 0
        elif takes_position(text, at):
            chunks += spelling_offsets[token] < spelling_offsets[token + 1]
            rows[count, 0], rows[count, 1] = token, scoring.column_of(kind, chunks == 1)
            sizes[kind] += 1
            count += 1
    return count
