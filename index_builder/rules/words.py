"""The word matcher. One pass finds where an entry may start, and that entry's own pattern decides."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import pairwise
from string import ascii_letters

from ahocorasick_rs import BytesAhoCorasick

from index_builder.rules.folded_text import EDGE, Offsets, fold_to_bytes
from index_builder.rules.list_files import Rule
from index_builder.rules.rule_list import RuleList, version_of

MASK = "***"
_REVISION = "b"  # change it when entries come to match more, so that a refresh masks unchanged pages again

# The analyzer starts a part at some capitals: `Hash|Map`, `HTTP|Server`. They are quickest to find in a text's shape,
# where each capital is `A` and each small letter `a`.
_SHAPES = bytes.maketrans(ascii_letters.encode(), b"a" * 26 + b"A" * 26)
_PART_START = re.compile(rb"A(?:(?<=[a0-9]A)|(?<=AA)(?=aa))")
_WINDOW, _MARGIN = 1 << 14, 256  # characters

_LETTER = rb"[a-z0-9\x80-\xff]"
_GAP = rb"[^a-z0-9\x80-\xff\x00*]+"
_LETTERS_ONLY = re.sub(rb"(?s)(?!%b)." % _LETTER, b" ", bytes(range(256)).lower())
_SEPARATORS = bytes.maketrans(b"_-", b"  ")
_EDGE = EDGE.encode()
_SEVERAL = re.compile(r"\t|\D[,;]|[,;]\D")
_QUOTED = re.compile(r"[\"“”„«‘']([^\"]+)[\"“”»’']")
_SHORT_SYLLABLE = re.compile(rb"(?<![aeiou])[aeiou][bdglmnprtz]$")

_Match = tuple[int, int, Rule]  # its start and end


class _Entry:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        quoted = _QUOTED.fullmatch(rule.text)
        text = quoted[1] if quoted else rule.text
        if not quoted and _SEVERAL.search(text):
            raise ValueError("write one entry on a line, or put a phrase in quotes")
        if text.startswith("*"):
            raise ValueError("entries match whole words, and * may only end one")
        self._exact = quoted is not None
        self._prefix = not quoted and text.endswith("*") and text[-3:-1].isalnum() and len(text) > 2
        folded = fold_to_bytes(text[:-1] if self._prefix else text).lower()
        self._words = [word for part in folded.translate(_SEPARATORS).split() if (word := part.strip(_EDGE))]
        if not folded.translate(_LETTERS_ONLY).strip():
            raise ValueError("it holds no word")
        while self._words[0].translate(_LETTERS_ONLY).isspace():  # a match is traced back over letters only
            self._words[:2] = [b" ".join(self._words[:2])]
        self._forms = self._words[-1:] if self._exact or self._prefix else _regular_forms(self._words[-1])
        self._cue_word = self._words.index(max(self._words, key=len))  # likely the rarest

    def cues(self) -> list[bytes]:
        """What a match holds, in text where all but letters are spaces."""
        is_last = self._cue_word == len(self._words) - 1
        template = b" %b" if is_last and self._prefix else b" %b "
        return [
            template % form.translate(_LETTERS_ONLY)
            for form in (self._forms if is_last else [self._words[self._cue_word]])
        ]

    def start_before(self, letters: bytes, cue: int) -> int:
        """Where the match must start, if its cue stands there."""
        before = b" ".join(self._words[: self._cue_word]).translate(_LETTERS_ONLY)
        for _ in before.split():
            while cue > 0 and letters[cue] == 32:
                cue -= 1
            cue = letters.rfind(b" ", 0, cue + 1)
        return max(cue - len(before) + len(before.lstrip()), 0)

    @cached_property
    def pattern(self) -> re.Pattern[bytes]:
        last = b"(?:%b)" % b"|".join(map(re.escape, self._forms))
        ending = _LETTER + b"*" if self._prefix else b"" if self._exact else b"(?:'s)?"
        words = _GAP.join([*map(re.escape, self._words[:-1]), last])
        return re.compile(rb"%b%b(?!%b|'t\b)" % (words, ending, _LETTER), re.IGNORECASE)


def _regular_forms(word: bytes) -> list[bytes]:
    forms = [word, word + b"s", word + b"ed", word + b"ing"]
    if not word.endswith(b"in"):  # heroines are no plural of heroin
        forms.append(word + b"es")
    if word.endswith(b"e") and len(word) > 3:
        forms += [word + b"d", word[:-1] + b"ing"]
    elif word.endswith(b"y") and len(word) > 2:
        forms += [word[:-1] + b"ies", word[:-1] + b"ied"]
    elif _SHORT_SYLLABLE.search(word[-3:]):
        forms += [word + word[-1:] + ending for ending in (b"ed", b"ing")]
    return forms


class WordRules:
    """It is sent to other processes as plain data. Few entries are ever needed there, so those are made on demand."""

    def __init__(self, lists: list[RuleList]) -> None:
        self.version = version_of(lists) + _REVISION * any(found.rules for found in lists)
        self.problems: list[str] = []
        self._rules: list[Rule] = []
        by_cue: dict[bytes, tuple[int, ...]] = {}
        for rule in (rule for found in lists for rule in found.rules):
            try:
                cues = _Entry(rule).cues()
            except ValueError as reason:
                self.problems.append(rule.problem(reason))
                continue
            own = (len(self._rules),)
            self._rules.append(rule)
            for cue in cues:
                by_cue[cue] = by_cue[cue] + own if cue in by_cue else own
        self._cues, self._rules_of_cues = list(by_cue), list(by_cue.values())

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("_finder", "_entry")}

    @cached_property
    def _finder(self) -> BytesAhoCorasick:
        return BytesAhoCorasick(self._cues)

    @cached_property
    def _entry(self) -> Callable[[int], _Entry]:
        rules = self._rules
        return cache(lambda number: _Entry(rules[number]))

    def __len__(self) -> int:
        return len(self._rules)

    def match(self, text: str) -> Rule | None:
        """An entry that occurs in the text."""
        return next((rule for *_, rule in self._find(text)), None)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The blocked spans, in order and without overlaps."""
        spans: list[tuple[int, int]] = []
        for start, end, _ in sorted(self._find(text)) if self._rules else ():
            if spans and start < spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
        return spans

    def mask(self, text: str) -> str:
        """The text with each blocked span as `***`, in as many lines as before."""
        if not self._rules:
            return text
        pieces, done = [], 0
        for start, end in self.spans(text):
            pieces += [text[done:start], MASK, "\n" * text.count("\n", start, end)]
            done = end
        return "".join([*pieces, text[done:]]) if pieces else text

    def _find(self, text: str) -> Iterator[_Match]:
        yield from self._find_whole_words(text)
        shape = text.encode("ascii", "replace").translate(_SHAPES)
        for first in range(0, len(text), _WINDOW) if b"A" in shape else ():
            yield from self._find_in_parts(text, shape, first)

    def _find_in_parts(self, text: str, shape: bytes, first: int) -> Iterator[_Match]:
        """Look at one window again, with a space before each part of a word. The windows bound the memory."""
        low, high = max(first - _MARGIN, 0), first + _WINDOW + _MARGIN
        cuts = [found.start() for found in _PART_START.finditer(shape, low, high)]
        pieces = [text[start:end] for start, end in pairwise([low, *cuts, high])]
        if cuts and (matches := [*self._find_whole_words(" ".join(pieces))]):
            spaces = [cut - low + earlier for earlier, cut in enumerate(cuts)]
            for spaced_start, spaced_end, rule in matches:
                start, end = (low + at - bisect_left(spaces, at) for at in (spaced_start, spaced_end))
                if first <= start < first + _WINDOW:
                    yield start, end, rule

    def _find_whole_words(self, text: str) -> Iterator[_Match]:
        folded = fold_to_bytes(text)
        # With a space put in front, a cue starts at the offset that its word has in `folded`.
        letters = b" %b " % folded.translate(_LETTERS_ONLY)
        offsets = None
        for cue, place, _ in self._finder.find_matches_as_indexes(letters, True):
            for entry in map(self._entry, self._rules_of_cues[cue]):
                if found := entry.pattern.match(folded, entry.start_before(letters, place)):
                    offsets = offsets or Offsets(text)
                    yield *offsets.original_span(*found.span()), entry.rule
