"""Corrections and completions. Only words and titles that a search would find are ever offered."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec.structs import replace

from frontend.search.best_hits import documents_of
from frontend.search.bitmaps import documents_with, first_few, size_of
from frontend.search.effort import Effort
from frontend.search.matching import Matcher
from frontend.search.page_hits import titles_of
from frontend.search.parsing import OPERATORS, TOKEN, parse
from frontend.search.query import (
    NOTHING,
    And,
    Node,
    Or,
    Prefix,
    Words,
    combine,
    required_parts,
    without_noise,
)
from frontend.search.ranking import Ranking
from frontend.search.scope import Scope
from index_builder.kernels import Array
from index_builder.rules.words import MASK
from index_builder.text.analysis import analyze, atom_spans
from index_builder.text.chunks import LETTER, chunks_of, class_of
from index_builder.text.folding import fold

_MOST_CORRECTED = 6  # words in one query
_CANDIDATES = 40
_SAMPLE = 300  # pages in which to count what follows a word
_TITLES = 3


def correct(scope: Scope, query: str, unknown: list[str]) -> str | None:
    """The query with its unknown words replaced."""
    matcher = scope.matcher(Effort())
    fixes = {}
    for word in unknown[:_MOST_CORRECTED]:
        if not scope.blacklists.words.spans(word):
            candidates = np.array(scope.searchable.speller.candidates(word)[:_CANDIDATES], np.int64)
            if fix := next(_occurring(matcher, candidates, scope.allowed), None):
                fixes[word] = fix

    def fix_token(token: re.Match[str]) -> str:
        if token.lastgroup not in ("text", "phrase") or token[0] in OPERATORS:
            return token[0]
        pieces, done, at = [], 0, 0
        for chunk in chunks_of(token[0]):
            at = token[0].find(chunk, at)
            for start, end in atom_spans(chunk):
                pieces += [token[0][done : at + start], fixes.get(fold(chunk[start:end]), chunk[start:end])]
                done = at + end
            at += len(chunk)
        return "".join(pieces) + token[0][done:]

    corrected = TOKEN.sub(fix_token, query)
    return None if corrected == query or scope.blacklists.words.spans(corrected) else corrected


def complete(scope: Scope, typed: str, limit: int, deepest: int) -> list[str]:
    """The last word completed, most hits first, and then the titles that have all the words."""
    last = "".join(chunks_of(typed)[-1:])
    if not last or class_of(last) != LETTER:
        last = ""
    head = typed.removesuffix(last)
    node = parse(head, deepest)
    required = [] if node is NOTHING else [*required_parts(node)]
    before = fold("".join([atom for chunk in chunks_of(head) for atom in analyze(chunk)[0]][-1:]))
    words = _last_words(scope, required, before, fold(last), limit) if last else []
    titles = _titles(scope, required, words) if words or (required and not last) else []
    completions = {
        fold(text): text for text in [*(head + word for word in words[: limit - len(titles)]), *titles]
    }
    return [text for text in completions.values() if not scope.blacklists.words.spans(text)][:limit]


def _last_words(scope: Scope, required: list[Node], before: str, prefix: str, limit: int) -> list[str]:
    """Those that most often follow the word before come first, and then those with most hits."""
    matcher, corpus, noise = scope.matcher(Effort()), scope.corpus, scope.blacklists.noise
    node = without_noise(combine(And, [*required, Prefix(prefix)]), noise, set())
    hits = matcher.matches(And(required_parts(node) - {Prefix(prefix)}), scope.allowed)
    sample = first_few(hits, _SAMPLE)
    span = corpus.vocabulary.words.starting_with(prefix)
    counts = corpus.positions.lengths[span.start : span.stop].astype(np.int64)
    few = min(_CANDIDATES, len(span))
    commonest = np.argpartition(-counts, few - 1)[:few] if few else counts
    ranks: dict[int, tuple[int, int, int]] = {}  # for each term, with its commonest spelling
    commonest = commonest[np.lexsort((commonest, -counts[commonest]))]
    for number in matcher.meanings.unblocked(span.start + commonest).tolist():
        word, term = corpus.vocabulary.word(number), int(corpus.vocabulary.word_terms[number])
        if term not in ranks and word.folded not in noise and not word.is_part:
            following = size_of(matcher.matches(Words((before, word.folded)), sample)) if before else 0
            ranks[term] = -following, -size_of(hits & documents_with(corpus.postings, [term])), number
    words = np.array([word for *_, word in sorted(ranks.values())], np.int64)
    return list(islice(_occurring(matcher, words, hits), limit))


def _titles(scope: Scope, required: list[Node], last_words: list[str]) -> list[str]:
    parts = [replace(part, field="intitle") if isinstance(part, Words) else part for part in required]
    if last_words:
        parts.append(
            combine(Or, (Words((fold(word),), exact=True, field="intitle") for word in last_words[:_TITLES]))
        )
    keys = Ranking(scope, combine(And, parts), frozenset(), Effort()).best(_TITLES)[:_TITLES]
    return [title for title in titles_of(scope, documents_of(keys).tolist()) if MASK not in title]


def _occurring(matcher: Matcher, words: Array, within: Array) -> Iterator[str]:
    """The spellings of those words that some of these documents have."""
    corpus, seen = matcher.meanings.corpus, set()
    for number in matcher.meanings.unblocked(words).tolist():
        word = corpus.vocabulary.word(number)
        if word.folded not in seen and matcher.occurs(Words((word.folded,), exact=True), within):
            seen.add(word.folded)
            yield word.written
