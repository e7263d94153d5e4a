"""Did you mean: the query with its misspelt words replaced."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from frontend.search.matching.bitmaps import cardinality
from frontend.search.matching.leaves import leaf_of
from frontend.search.matching.matcher import Matcher, Matches
from frontend.search.query.tree import And, Filter, Node, Query, Words, required_parts, sought
from frontend.search.ranking.ranker import Ranker, shown_scores
from frontend.search.suggest.lexicon import COMMON, RARE, UNLISTED, familiarity
from frontend.search.suggest.retyping import with_capital_or, with_fixes
from frontend.search.suggest.spelling import Speller, by_sound
from index_builder.arrays import Array
from index_builder.text.languages import language_number

Read = Callable[[str, bool], Query]  # parses a text as the typed query was parsed, or for any of its words

_RARE = 2  # uses
_MOST_CORRECTED = 6  # words in one query
_CANDIDATES = 40  # for each word
_CHOICES = 4  # of those
_TRIES = 6  # combinations of choices
_WIDEST_GAP = 2.5  # in cost, between a word's likeliest fix and any other choice
_SCORE_GAIN = 0.7  # what each unit of the best hit's score takes off the cost of a query of several words

# How sure a fix is from the two words alone. A likely one becomes evident if some page answers the corrected query.
_POSSIBLE, _LIKELY, _EVIDENT = range(3)
_GOOD_SCORE = 0.9  # about that of a page with the word in its title
_SHORTEST, _SHORT, _LONG = 4, 5, 8  # letters
_ENGLISH = language_number("en")  # its words are typed on sites in any language
_DIGITS = re.compile(r"\d+")


class Correction(NamedTuple):
    suggestion: str | None = None
    evident: str | None = None  # the query with only its evident slips corrected
    offers_or: bool = False


NO_CORRECTION = Correction()


class _Fix(NamedTuple):
    cost: float
    written: str
    certainty: int


def doubtful_words(matches: Matches) -> list[str]:
    """The words that no page spells so. If nothing matches, also those so rare that they may be a page's typo,
    and compounds that no page has."""
    lookup, most = matches.lookup, 0 if matches.total else _RARE
    doubtful: list[str] = []
    for part in matches.weighted.parts:
        if isinstance(part, Words) and part.field != "inurl":
            leaf = leaf_of(part, lookup)
            if matches.total and all(leaf.typed_uses):
                continue
            words = [word for word, uses in zip(part.words, leaf.typed_uses, strict=True) if uses <= most]
            if not matches.total and not (part.unfinished and lookup.completions(part).wholes):
                words += [whole for whole in part.wholes if not lookup.entry(whole).terms]
            doubtful += words if words and not (part.synonyms or leaf.variants) else ()
    return sorted(doubtful)


class Corrector:
    """It serves one query."""

    def __init__(self, matcher: Matcher, ranker: Ranker, speller: Speller, read: Read) -> None:
        self._matcher, self._ranker, self._speller, self._read = matcher, ranker, speller, read
        self._lookup = matcher.lookup

    def correct(self, typed: str, doubtful: list[str]) -> Correction:
        query = self._read(typed, False)
        found = self._respelt(typed, query, doubtful) if doubtful else NO_CORRECTION
        offer = self._with_or(found.suggestion or typed, query)
        return Correction(offer, found.evident, offers_or=True) if offer else found

    def _with_or(self, text: str, query: Query) -> str | None:
        """`frog OR puffin` for `frog or puffin`, but nothing for a sentence or a set phrase that has the word."""
        offer = with_capital_or(text)
        if (
            offer == text
            or any(part.words != ("or",) for part in query.noise)
            or self._lookup.rules.spans(text)
        ):
            return None
        phrase = self._read(f'"{text}"', False).root
        is_set_phrase = isinstance(phrase, Words) and cardinality(self._documents(phrase)) > _RARE
        return None if is_set_phrase else offer

    def _documents(self, node: Node) -> Array:
        return self._matcher.documents(node, self._matcher.reader.live)

    def _respelt(self, typed: str, query: Query, doubtful: list[str]) -> Correction:
        filters = And(frozenset(part for part in required_parts(query.root) if isinstance(part, Filter)))
        within = self._documents(filters)
        within = within if within.any() else self._matcher.reader.live
        unfinished = {it.words[-1] for it in sought(query.root) if isinstance(it, Words) and it.unfinished}
        choices: dict[str, list[_Fix]] = {}
        for word in sorted(set(doubtful), key=lambda word: (-len(word), word))[:_MOST_CORRECTED]:
            is_in_compound = any(word in re.split("[_.]", fixed) for fixed in choices)
            if not is_in_compound and (fixes := self._fixes(word, word in unfinished, within)):
                choices[word] = fixes
        return self._best(typed, query, choices) if choices else NO_CORRECTION

    def _best(self, typed: str, query: Query, choices: dict[str, list[_Fix]]) -> Correction:
        """Of the likeliest fixes, those with which the whole query finds the best page."""
        tries = sorted(product(*choices.values()), key=_cost)[:_TRIES]
        texts = [
            with_fixes(typed, {word: fix.written for word, fix in zip(choices, it, strict=True)})
            for it in tries
        ]
        scores = [self._best_score(text, match_any=False) for text in texts]
        has_hits, parts = any(scores), sought(query.root)
        if not has_hits and len(parts) > 1:  # as is usual for a question
            scores = [self._best_score(text, match_any=True) for text in texts]
        has_context = len(parts) > 1 or any(isinstance(part, Words) and part.wholes for part in parts)
        gain = _SCORE_GAIN * has_context
        best = min(range(len(tries)), key=lambda at: (not scores[at], _cost(tries[at]) - gain * scores[at]))
        fixes = dict(zip(choices, tries[best], strict=True))
        if not has_hits:
            fixes = {word: fix for word, fix in fixes.items() if fix.certainty or len(word) > _SHORT}
        is_answered = has_hits and (has_context or scores[best] >= _GOOD_SCORE)
        evident = {word: fix for word, fix in fixes.items() if fix.certainty + is_answered >= _EVIDENT}
        return Correction(
            self._offer(typed, fixes), self._offer(typed, evident) if _is_plain(query) else None
        )

    def _offer(self, typed: str, fixes: dict[str, _Fix]) -> str | None:
        text = with_fixes(typed, {word: fix.written for word, fix in fixes.items()})
        return None if text == typed or self._lookup.rules.spans(text) else text

    def _best_score(self, text: str, match_any: bool) -> float:
        if self._lookup.rules.spans(text):
            return 0
        matches = self._matcher.match(self._read(text, match_any))
        return shown_scores(self._ranker.top_k(matches, 1).score_docs[:1])[0] if matches.total else 0

    def _fixes(self, word: str, is_unfinished: bool, within: Array) -> list[_Fix]:
        """The likeliest words that a document of `within` has."""
        if self._lookup.rules.spans(word) or "-" in word or familiarity(word, [_ENGLISH]) == COMMON:
            return []
        vocabulary, fixes, seen = self._lookup.corpus.vocabulary, list[_Fix](), set()
        candidates = self._speller.candidates(
            word, self._lookup.entry(word).typed_uses, self._lookup.deadline
        )
        if is_unfinished:
            candidates = sorted(candidates + self._speller.completions(word, self._lookup.deadline))
        for candidate in candidates[:_CANDIDATES]:
            if len(fixes) == _CHOICES or (fixes and candidate.cost > fixes[0].cost + _WIDEST_GAP):
                break
            fix = vocabulary.word(candidate.word)
            known = familiarity(word, self._lookup.entry(fix.folded).languages)
            if known == COMMON:
                return []
            if fix.folded not in seen and self._may_be(word, fix.folded, known):
                seen.add(fix.folded)
                if self._matcher.occurs(fix.folded, within):
                    is_sure = self._is_no_inflection(word, fix.folded)
                    certainty = _certainty(word, fix.folded, candidate.edits, known) if is_sure else _POSSIBLE
                    fixes.append(_Fix(candidate.cost, fix.written, certainty))
        return fixes

    def _may_be(self, word: str, fix: str, known: int | None) -> bool:
        """A rare word is only mistaken for one that sounds the same. A list may lack a plural."""
        if known == RARE:
            is_inflection = self._lookup.entry(fix).terms == self._lookup.entry(word).terms
            return by_sound(fix) == by_sound(word) and not is_inflection
        is_plural = word.endswith("s") and self._lookup.entry(word[:-1]).as_typed
        return (known == UNLISTED and not is_plural) or self._is_no_inflection(word, fix)

    def _is_no_inflection(self, word: str, fix: str) -> bool:
        """A word whose stem the collection has may be right: `cats`, on a site that has only `cat` and `cuts`."""
        entry = self._lookup.entry(word)
        if entry.as_typed or not entry.words:
            return True
        is_alike = by_sound(fix) == by_sound(word) or self._lookup.entry(fix).terms == entry.terms
        return len(word) > _SHORT and fix[-2:] == word[-2:] and is_alike


def _certainty(word: str, fix: str, edits: int, known: int | None) -> int:
    """A slip is one edit, or two in a long word. A short word may be a name or an abbreviation that the collection
    lacks, or without a word list any word. Another number is another thing: `CS102` is not `CS101`."""
    if known == RARE or len(word) < (_SHORTEST if known == UNLISTED else _LONG):
        return _POSSIBLE
    if edits > 1 + (len(word) >= _LONG) or _DIGITS.findall(word) != _DIGITS.findall(fix):
        return _POSSIBLE
    is_dropped_or_swapped = Counter(word) <= Counter(fix) and word[0] == fix[0] and len(fix) >= _SHORT
    return _EVIDENT if len(word) > _SHORT or is_dropped_or_swapped or not word.isalpha() else _LIKELY


def _is_plain(query: Query) -> bool:
    """One with quotes or operators is read strictly."""
    parts = (part for part in required_parts(query.root) if not isinstance(part, Filter))
    return all(isinstance(part, Words) and not (part.exact or part.field) for part in parts)


def _cost(fixes: tuple[_Fix, ...]) -> float:
    return sum(fix.cost for fix in fixes)
