"""What each signal added to a hit's score."""

import numpy as np

from frontend.search.best_hits import best_keys, documents_of, scores_of
from frontend.search.bitmaps import bitmap_of
from frontend.search.ranking import POINT, Ranking
from frontend.search.rescoring import GAINS
from index_builder import scoring
from index_builder.format.corpus import Corpus
from index_builder.format.elias_fano import read_range
from index_builder.format.lines import GAP, LINE_KINDS, OPENING_LINES
from index_builder.kernels import Array

NAMES = (*scoring.SIGNALS, "pagerank", *GAINS)


def explain(ranking: Ranking, keys: Array) -> list[dict[str, float]]:
    corpus, priors = ranking.scope.corpus, ranking.scope.searchable.priors
    ranking.meanings.effort.spend(40 * len(keys) * (1 + len(ranking.plan.terms)))
    documents = documents_of(keys)
    flags = np.zeros(corpus.size, bool)
    flags[documents] = True
    stored = best_keys(corpus.postings, priors, ranking.plan.terms, bitmap_of(flags), len(keys) + 1)
    first_scores = dict(zip(documents_of(stored).tolist(), scores_of(stored).tolist(), strict=True))
    explanations = []
    for document, score, gains in zip(
        documents.tolist(), scores_of(keys), ranking.gains(documents), strict=True
    ):
        *signals, _ = _signals(ranking, document)
        prior = priors.scores[document]
        # The texts of links are not kept, so theirs is what is left of the stored score.
        links = first_scores[document] - prior - sum(signals)
        parts = (*signals, links, prior, *(gains * (score > first_scores[document])))
        explanations.append(
            {name: round(float(part) / POINT, 4) for name, part in zip(NAMES, parts, strict=True)}
        )
    return explanations


def _signals(ranking: Ranking, document: int) -> Array:
    """Count the query's terms in each kind of line again, and score them as the build did."""
    corpus, room = ranking.scope.corpus, ranking.scope.searchable.rooms.room.decoded
    starts, kinds, sizes = _lines(corpus, document, room)
    averages = np.array(corpus.average_sizes)
    signals = np.zeros(len(scoring.SIGNALS), np.int64)
    for term, weight in ranking.plan.terms.tolist():
        tally = np.zeros((1, scoring.TALLY_COLUMNS), np.float32)
        for word in corpus.vocabulary.words_of(term):
            if count := read_range(corpus.positions, word, starts[0], starts[-1], room)[1]:
                tally[0] += np.bincount(
                    kinds[starts.searchsorted(room[:count], "right") - 1], None, tally.size
                )
        if tally[0, 1:].any():  # a word that only the URL has is not in the postings
            signals += weight * np.array(scoring.score_tally(tally, sizes, averages, scoring.WEIGHTS))
    return signals


def _lines(corpus: Corpus, document: int, room: Array) -> tuple[Array, Array, Array]:
    """Where each span of a document starts and the last ends, their kinds, and the size of each kind."""
    openings = corpus.outline.openings[OPENING_LINES * document :][: OPENING_LINES + 1]
    first, count = read_range(corpus.outline.spans, 0, openings[GAP], openings[-1], room)
    starts = np.concatenate([openings[:GAP], room[:count], openings[-1:]])
    kinds = np.append(np.arange(GAP), corpus.outline.span_kinds[first : first + count])
    lengths = np.diff(starts)
    lengths[[*range(GAP), -1]] -= 1  # the empty position before each opening line
    return starts, kinds, np.bincount(kinds, lengths, LINE_KINDS).astype(np.int64)
