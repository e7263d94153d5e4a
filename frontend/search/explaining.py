"""What each signal added to a hit's score."""

import numpy as np

from frontend.search.best_hits import best_keys, documents_of, scores_of
from frontend.search.bitmaps import bitmap_of
from frontend.search.ranking import POINT, Ranking
from frontend.search.rescoring import GAINS
from index_builder import scoring
from index_builder.format.elias_fano import read_range
from index_builder.format.lines import LINE_KINDS, OPENING_LINES
from index_builder.format.stored_text import next_token
from index_builder.kernels import Array, kernel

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
    start, end = corpus.outline.openings[[OPENING_LINES * document, OPENING_LINES * (document + 1)]].tolist()
    ranking.meanings.effort.spend((end - start) / 100)
    data, (place,) = corpus.text.unpack(np.array([[start - 1, end]]))
    columns, sizes = np.zeros(end - start, np.uint8), np.zeros(LINE_KINDS, np.int64)
    _label_positions(corpus.text.widths, data, place, start, columns, sizes)
    averages = np.array(corpus.average_sizes)
    signals = np.zeros(len(scoring.SIGNALS), np.int64)
    for term, weight in ranking.plan.terms.tolist():
        tally = np.zeros((scoring.TALLY_COLUMNS, 1), np.float32)
        for word in corpus.vocabulary.words_of(term):
            if count := read_range(corpus.positions, word, start, end, room)[1]:
                share = scoring.word_shares(np.array(corpus.vocabulary.word(word).is_part))
                tally[:, 0] += share * np.bincount(columns[room[:count] - start], minlength=tally.size)
        if tally[1:].any():  # a word that only the URL has is not in the postings
            signals += weight * np.array(scoring.score_tally(tally, sizes, averages, scoring.WEIGHTS))
    return signals


@kernel
def _label_positions(
    widths: Array, data: Array, place: Array, start: int, columns: Array, sizes: Array
) -> None:
    """The column of a tally that each position of a document counts in, and the size of each kind of line."""
    at, position = place[0], place[2] - start
    kind = line_start = 0
    while at < place[1] and position < len(columns) - 1:
        token, at = next_token(data, at)
        if token < LINE_KINDS:
            kind, line_start = token, position + widths[token]
        elif position >= 0:
            sizes[kind] += widths[token]
            for atom in range(widths[token]):
                columns[position + atom] = scoring.column_of(kind, position == line_start)
        position += widths[token]
