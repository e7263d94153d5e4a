"""Which words are real in a language, whether or not a collection has them. The lists are pyspellchecker's."""

from functools import cache

import numpy as np

from index_builder.arrays import Array
from index_builder.text.folding import fold
from index_builder.text.languages import LANGUAGES

UNLISTED, RARE, COMMON = range(3)
_COMMON_WORDS = 25_000  # of each list


def familiarity(folded: str, languages: list[int]) -> int | None:
    """UNLISTED, RARE or COMMON, in the language that knows it best. None if no language has a list."""
    key, levels = hash(folded.removesuffix("'s")), []
    for hashes, is_common in filter(None, (_word_list(LANGUAGES[language]) for language in languages)):
        same = is_common[hashes.searchsorted(key) : hashes.searchsorted(key, "right")]
        levels.append(UNLISTED if not len(same) else COMMON if same.any() else RARE)
    return max(levels, default=None)


@cache
def _word_list(code: str) -> tuple[Array, Array] | None:
    """The words' sorted hashes, which take a tenth of the memory of the words, and a flag for each common one."""
    from spellchecker import SpellChecker

    if code not in SpellChecker.languages():
        return None
    counts = SpellChecker(code).word_frequency.dictionary
    hashes = np.fromiter((hash(fold(word)) for word in counts), np.int64)
    uses, order = np.fromiter(counts.values(), np.int64), hashes.argsort()
    return hashes[order], uses[order] > np.sort(uses)[-_COMMON_WORDS:][0]
