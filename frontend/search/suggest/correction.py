"""Did you mean: the query with its misspelt words replaced."""

import re
from itertools import islice, product

from frontend.search.matching.matcher import Matcher, Matches
from frontend.search.query.parser import OPERATORS, TOKEN, parse
from frontend.search.query.rewriting import rewrite
from frontend.search.query.tree import Words
from frontend.search.suggest.spelling import Speller, by_sound
from index_builder.text.analysis import atom_spans
from index_builder.text.chunks import chunks_of
from index_builder.text.folding import fold

_RARE = 2  # uses
_MOST_CORRECTED = 6  # words in one query
_CANDIDATES = 40  # for each word
_CHOICES = 3  # of those
_TRIES = 4  # combinations of choices


def doubtful_words(matches: Matches) -> list[str]:
    """The words that no page spells so. If nothing matches, also those so rare that they may be a page's typo."""
    most = 0 if matches.total else _RARE
    doubtful = [
        word
        for part in matches.weighted.parts
        if isinstance(part, Words) and part.field != "inurl" and not part.synonyms
        for word in part.words
        if matches.lookup.entry(word).typed_uses <= most
    ]
    return sorted(doubtful)


def correct(
    matcher: Matcher, speller: Speller, query: str, doubtful: list[str], max_depth: int
) -> str | None:
    """Replace the doubtful words by the likeliest that give hits, or else just by the likeliest."""
    blacklists, live = matcher.reader.blacklists, matcher.reader.live
    choices = {
        word: found for word in doubtful[:_MOST_CORRECTED] if (found := _likeliest(matcher, speller, word))
    }
    for picked in islice(sorted(product(*map(enumerate, choices.values())), key=_rank_sum), _TRIES):
        corrected = _replaced(query, {word: fix for word, (_, fix) in zip(choices, picked, strict=True)})
        if corrected != query and not blacklists.words.spans(corrected):
            root = rewrite(parse(corrected, max_depth, matcher.deadline), blacklists.noise).root
            if matcher.documents(root, live).any():
                return corrected
    corrected = _replaced(query, {word: found[0] for word, found in choices.items() if len(word) > 3})
    return None if corrected == query or blacklists.words.spans(corrected) else corrected


def _rank_sum(picked: tuple[tuple[int, str], ...]) -> int:
    return sum(rank for rank, _ in picked)


def _likeliest(matcher: Matcher, speller: Speller, word: str) -> list[str]:
    if matcher.lookup.rules.spans(word):
        return []
    entry = matcher.lookup.entry(word)
    candidates = speller.candidates(word, entry.typed_uses, matcher.deadline)[:_CANDIDATES]
    fixes = list(islice(matcher.spellings_in(candidates, matcher.reader.live), _CHOICES))
    if entry.as_typed or not entry.words:
        return fixes
    # Its stem is known, so it may be a valid inflection: `cats`, on a site that has only `cat` and `cuts`.
    return [
        fix
        for fix in map(fold, fixes[: len(word) > 5])
        if fix[-2:] == word[-2:]
        and (by_sound(fix) == by_sound(word) or matcher.lookup.entry(fix).terms == entry.terms)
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
