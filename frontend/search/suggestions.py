"""Corrections and completions. Only words and titles that a search would find are ever offered."""

import re
from collections.abc import Iterator
from itertools import islice, product

import numpy as np
from msgspec.structs import replace

from frontend.search.best_hits import documents_of
from frontend.search.bitmaps import bitmap_of, contains, documents_with, first_few, size_of
from frontend.search.deadline import Deadline
from frontend.search.matching import Matcher
from frontend.search.meanings import highest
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
from frontend.search.rescoring import RESCORED
from frontend.search.scope import Scope
from frontend.search.spelling import by_sound
from index_builder.arrays import Array
from index_builder.rules.words import MASK
from index_builder.text.analysis import analyze, atom_spans
from index_builder.text.chunks import LETTER, chunks_of, class_of
from index_builder.text.folding import fold

_MOST_CORRECTED = 6  # words in one query
_CHOICES = 3  # for each word
_TRIES = 4
_CANDIDATES = 40
_SAMPLE = 300  # pages in which to count what follows a word
_TITLES = 3


def correct(scope: Scope, query: str, doubtful: list[str], deepest: int, deadline: Deadline) -> str | None:
    """The query with its doubtful words replaced: by the likeliest words that give hits, or else just the likeliest."""
    matcher, blacklists = scope.matcher(deadline), scope.blacklists
    choices = {
        word: found for word in doubtful[:_MOST_CORRECTED] if (found := _likeliest(scope, matcher, word))
    }
    for picked in islice(sorted(product(*map(enumerate, choices.values())), key=_unlikeliness), _TRIES):
        corrected = _replaced(query, {word: fix for word, (_, fix) in zip(choices, picked, strict=True)})
        if corrected != query and not blacklists.words.spans(corrected):
            node = without_noise(parse(corrected, deepest), blacklists.noise, set())
            if matcher.matches(node, scope.allowed).any():
                return corrected
    corrected = _replaced(query, {word: found[0] for word, found in choices.items() if len(word) > 3})
    return None if corrected == query or blacklists.words.spans(corrected) else corrected


def _unlikeliness(picked: tuple[tuple[int, str], ...]) -> int:
    return sum(rank for rank, _ in picked)


def _likeliest(scope: Scope, matcher: Matcher, word: str) -> list[str]:
    if scope.blacklists.words.spans(word):
        return []
    matcher.meanings.deadline.check()
    meaning = matcher.meanings.of(word)
    candidates = np.array(
        scope.searchable.speller.candidates(word, meaning.typed_uses)[:_CANDIDATES], np.int64
    )
    fixes = list(islice(_occurring(matcher, candidates, scope.allowed), _CHOICES))
    if meaning.as_typed or not meaning.words:
        return fixes
    # Its stem is known, so it may be a sound inflection: `cats`, on a site that has only `cat` and `cuts`.
    return [
        fix
        for fix in map(fold, fixes[: len(word) > 5])
        if fix[-2:] == word[-2:]
        and (by_sound(fix) == by_sound(word) or matcher.meanings.of(fix).terms == meaning.terms)
    ]


def _replaced(query: str, fixes: dict[str, str]) -> str:
    def fix_token(token: re.Match[str]) -> str:
        if token.lastgroup not in ("text", "phrase") or token[0] in OPERATORS or token[0].endswith(":"):
            return token[0]
        pieces, done, at = [], 0, 0
        for chunk in chunks_of(token[0]):
            at = token[0].find(chunk, at)
            for start, end in atom_spans(chunk):
                pieces += [token[0][done : at + start], fixes.get(fold(chunk[start:end]), chunk[start:end])]
                done = at + end
            at += len(chunk)
        return "".join(pieces) + token[0][done:]

    return TOKEN.sub(fix_token, query)


def complete(scope: Scope, typed: str, limit: int, deepest: int, deadline: Deadline) -> list[str]:
    """The last word completed, and then the titles that have all the words."""
    last = "".join(chunks_of(typed)[-1:])
    if not last or class_of(last) != LETTER:
        last = ""
    head = typed.removesuffix(last)
    node = parse(head, deepest)
    required = [] if node == NOTHING else [*required_parts(node)]
    before = fold("".join([atom for chunk in chunks_of(head) for atom in analyze(chunk)[0]][-1:]))
    words = _last_words(scope, required, before, fold(last), limit, deadline) if last else []
    titles = _titles(scope, required, words, deadline) if words or (required and not last) else []
    completions = {
        fold(text): text for text in [*(head + word for word in words[: limit - len(titles)]), *titles]
    }
    return [text for text in completions.values() if not scope.blacklists.words.spans(text)][:limit]


def _last_words(
    scope: Scope, required: list[Node], before: str, prefix: str, limit: int, deadline: Deadline
) -> list[str]:
    """Those that most often follow the word before come first, and then those with most hits."""
    matcher, corpus, noise = scope.matcher(deadline), scope.corpus, scope.blacklists.noise
    node = without_noise(combine(And, [*required, Prefix(prefix)]), noise, set())
    hits = matcher.matches(And(required_parts(node) - {Prefix(prefix)}), scope.allowed)
    sample = first_few(hits, _SAMPLE)
    span = corpus.vocabulary.words.starting_with(prefix)
    commonest = highest(corpus.vocabulary.uses[span.start : span.stop], _CANDIDATES)
    ranks: dict[int, tuple[int, int, int]] = {}  # for each term, with its commonest spelling
    for number in matcher.meanings.unblocked(span.start + commonest).tolist():
        word, term = corpus.vocabulary.word(number), int(corpus.vocabulary.word_terms[number])
        if term not in ranks and word.folded not in noise and not word.is_part:
            following = size_of(matcher.matches(Words((before, word.folded)), sample)) if before else 0
            ranks[term] = (
                -following,
                -size_of(documents_with(corpus.postings, [term], hits, deadline)),
                number,
            )
    words = np.array([word for *_, word in sorted(ranks.values())], np.int64)
    return list(islice(_occurring(matcher, words, hits), limit))


def _titles(scope: Scope, required: list[Node], last_words: list[str], deadline: Deadline) -> list[str]:
    """Those of the best hits' titles that have every word."""
    endings = [Words((fold(word),)) for word in last_words[:_TITLES]]
    noise: set[Words] = set()
    node = combine(And, [*required, combine(Or, endings)] if endings else required)
    node = without_noise(node, scope.blacklists.noise, noise)
    ranking = Ranking(scope, node, frozenset(noise), deadline)
    best = documents_of(ranking.best(RESCORED))
    flags = np.zeros(scope.corpus.size, bool)
    flags[best] = True
    titled = scope.matcher(deadline).matches(_in_title(combine(And, [node, *noise])), bitmap_of(flags))
    titles = titles_of(scope, [page for page in best.tolist() if contains(titled, page)][:_TITLES])
    return [title for title in titles if MASK not in title]


def _in_title(node: Node) -> Node:
    if isinstance(node, And | Or):
        return type(node)(frozenset(map(_in_title, node.parts)))
    return replace(node, field="intitle") if isinstance(node, Words | Prefix) else node


def _occurring(matcher: Matcher, words: Array, within: Array) -> Iterator[str]:
    """The spellings of those words that some of these documents have."""
    corpus, seen = matcher.meanings.corpus, set()
    for number in matcher.meanings.unblocked(words).tolist():
        word = corpus.vocabulary.word(number)
        if word.folded not in seen and matcher.occurs(word.folded, within):
            seen.add(word.folded)
            yield word.written
