"""The word matcher. One pass finds where an entry may start, and that entry's own pattern decides."""

import re
from collections.abc import Iterator
from functools import cached_property

from ahocorasick_rs import BytesAhoCorasick

from index_builder.rules.folded_text import EDGE, FoldedText
from index_builder.rules.list_files import Rule
from index_builder.rules.rule_list import RuleList, version_of

MASK = "***"

_LETTER = rb"[a-z0-9\x80-\xff]"
_GAP = rb"[^a-z0-9\x80-\xff\x00*]+"
_LETTERS_ONLY = re.sub(rb"(?s)(?!%b)." % _LETTER, b" ", bytes(range(256)).lower())
_QUOTED = re.compile(r"[\"“”„«‘'](.+)[\"“”»’']")
_SHORT_SYLLABLE = re.compile(rb"(?<![aeiou])[aeiou][bdglmnprtz]$")


class _Entry:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        quoted = _QUOTED.fullmatch(rule.text)
        text = quoted[1] if quoted else rule.text
        if re.search(r"\t|\w[,;] ?[^\W\d]", text) and not quoted:
            raise ValueError("write one entry on a line, or put a phrase in quotes")
        if text.startswith("*"):
            raise ValueError("entries match whole words, and * may only end one")
        self._exact = quoted is not None
        self._prefix = not quoted and re.search(r"\w\w\*$", text) is not None
        folded = FoldedText(text[:-1] if self._prefix else text).data.lower()
        words = [word.strip(EDGE.encode()) for word in re.split(rb"[\s_-]+", folded)]
        self._words = [word for word in words if word]
        if not re.search(_LETTER, folded):
            raise ValueError("it holds no word")
        self._forms = self._words[-1:] if self._exact or self._prefix else _regular_forms(self._words[-1])

    def cues(self) -> set[bytes]:
        """How a match starts, in text where all but letters are spaces."""
        if len(self._words) == 1:
            starts = [form if self._prefix else form + b" " for form in self._forms]
        else:
            first, second = self._words[:2]
            starts = [first + b"  ", first + b" " + second[: max(1, len(second) - 2)]]
        return {b" " + start.translate(_LETTERS_ONLY) for start in starts}

    @cached_property
    def pattern(self) -> re.Pattern[bytes]:
        last = b"(?:%b)" % b"|".join(map(re.escape, self._forms))
        ending = _LETTER + b"*" if self._prefix else b"" if self._exact else b"(?:'s)?"
        words = _GAP.join([*map(re.escape, self._words[:-1]), last])
        return re.compile(rb"%b%b(?!%b|'t\b)" % (words, ending, _LETTER), re.IGNORECASE)


def _regular_forms(word: bytes) -> list[bytes]:
    forms = [word + ending for ending in (b"", b"s", b"ed", b"ing")]
    if not word.endswith(b"in"):  # heroines are no plural of heroin
        forms.append(word + b"es")
    if word.endswith(b"e") and len(word) > 3:
        forms += [word + b"d", word[:-1] + b"ing"]
    elif word.endswith(b"y") and len(word) > 2:
        forms += [word[:-1] + b"ies", word[:-1] + b"ied"]
    elif _SHORT_SYLLABLE.search(word):
        forms += [word + word[-1:] + ending for ending in (b"ed", b"ing")]
    return forms


class WordRules:
    def __init__(self, lists: list[RuleList]) -> None:
        self.version = version_of(lists)
        self.problems: list[str] = []
        self._size = 0
        by_cue: dict[bytes, list[_Entry]] = {}
        for rule in (rule for found in lists for rule in found.rules):
            try:
                entry = _Entry(rule)
            except ValueError as reason:
                self.problems.append(rule.problem(reason))
                continue
            self._size += 1
            for cue in entry.cues():
                by_cue.setdefault(cue, []).append(entry)
        self._cues = BytesAhoCorasick(by_cue)
        self._entries = list(by_cue.values())

    def __len__(self) -> int:
        return self._size

    def match(self, text: str) -> Rule | None:
        """An entry that occurs in the text."""
        return next((rule for _, rule in self._find(text)), None)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The blocked stretches, in order and without overlaps."""
        spans: list[tuple[int, int]] = []
        for (start, end), _ in sorted(self._find(text)) if self._size else ():
            if spans and start < spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
        return spans

    def mask(self, text: str) -> str:
        """The text with each blocked stretch as `***`, in as many lines as before."""
        pieces, done = [], 0
        for start, end in self.spans(text):
            pieces += [text[done:start], MASK, "\n" * text.count("\n", start, end)]
            done = end
        return "".join([*pieces, text[done:]]) if pieces else text

    def _find(self, text: str) -> Iterator[tuple[tuple[int, int], Rule]]:
        folded = FoldedText(text)
        # With a space put in front, a cue starts at the offset that its word has in `folded`.
        letters = b" %b " % folded.data.translate(_LETTERS_ONLY)
        for cue, start, _ in self._cues.find_matches_as_indexes(letters, True):
            for entry in self._entries[cue]:
                if found := entry.pattern.match(folded.data, start):
                    yield folded.original_span(*found.span()), entry.rule
