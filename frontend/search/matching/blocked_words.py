"""The words of an index that the word blacklist keeps out. It has them if it was built before their rule was added."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from frontend.search.query.tree import Prefix, Words
from index_builder.arrays import Array, batches_of, offsets_of
from index_builder.format.corpus import Corpus
from index_builder.rules import WordRules
from index_builder.text.analysis import word_spans
from index_builder.text.chunks import UNSPACED, class_of
from index_builder.text.folding import fold

_BYTES_AT_ONCE = 1 << 18


class BlockedWords:
    """A word is blocked if an entry matches it, or a part of it as some page writes it: `RoyalCasinoHotel`."""

    def __init__(self, corpus: Corpus, rules: WordRules) -> None:
        self._rules, self.has_rules = rules, bool(rules)
        self._folded = {
            word for chunk in _masked_chunks(corpus, rules) for word in _masked_words(chunk, rules)
        }
        self._is_blocked = np.zeros(corpus.vocabulary.words.size, bool)
        for folded in self._folded:
            spellings = corpus.vocabulary.words.starting_with(f"{folded}\0")
            self._is_blocked[spellings.start : spellings.stop] = True

    def __contains__(self, folded: str) -> bool:
        return self.has_rules and (folded in self._folded or bool(self._rules.spans(folded)))

    def has_phrase(self, node: Words | Prefix) -> bool:
        """Whether some words in a row hold an entry, though none of them may be blocked alone."""
        if not self.has_rules or isinstance(node, Prefix) or len(node.words) == 1:
            return False
        text = "".join(word if class_of(word or " ") == UNSPACED else f" {word} " for word in node.words)
        return bool(self._rules.spans(text))

    def removed_from(self, words: list[int]) -> list[int]:
        return [word for word in words if not self._is_blocked[word]] if self._folded else words

    def allowed_in(self, span: range) -> Array:
        return span.start + np.flatnonzero(~self._is_blocked[span.start : span.stop])


def _masked_chunks(corpus: Corpus, rules: WordRules) -> Iterator[str]:
    """The dictionary has lost the letter case that marks a word's parts, so this reads the tokens' spellings."""
    for first, end in batches_of(corpus.spellings.offsets, _BYTES_AT_ONCE) if rules else ():
        chunks = corpus.spellings.as_text(first, end)
        if starts := [start for start, _ in rules.spans("\0".join(chunks))]:
            offsets = offsets_of([len(chunk) + 1 for chunk in chunks])
            yield from (chunks[after - 1] for after in {*offsets.searchsorted(starts, "right").tolist()})


def _masked_words(chunk: str, rules: WordRules) -> Iterator[str]:
    """Those of a chunk's words that hold a whole match."""
    matches = rules.spans(chunk)
    for start, end, *_ in word_spans(chunk):
        following = bisect_left(matches, (start, 0))
        if following < len(matches) and matches[following][1] <= end:
            yield fold(chunk[start:end])
