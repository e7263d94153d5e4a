"""How a token's number becomes bytes: a *first* byte, and a *rest* of up to three.

The commonest tokens have a first byte to themselves. Each other first byte stands for a range of numbers, and
the rest says which. First bytes come in this order, so that one comparison tells what sort a token is:

    line kinds | separators: short, long, longest | words: longest, long, short

Within a sort, tokens are in the order of their words. So a word's spellings share a few first bytes.
"""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array, offsets_of
from index_builder.format.lines import LINE_KINDS

_FEWEST_LONG = 48  # first bytes; with fewer, a scan would have too many false positives
_FEWEST_LONGEST, _MOST_LONGEST = 4, 48
_TWO_BYTES = 1 << 16


class TokenCode(NamedTuple):
    bases: Array  # the lowest number that each first byte stands for, and then the count of tokens
    sizes: Array  # of each first byte's rest
    # Ranges of first bytes:
    long_start: int
    separators_end: int
    longest_end: int
    long_end: int

    @classmethod
    def of(cls, bases: list[int], longest_size: int, bounds: list[int]) -> "TokenCode":
        long_start, _, longest_end, long_end = bounds
        sizes = np.zeros(256, np.int64)
        sizes[long_start:long_end], sizes[long_start + 1 : longest_end] = 1, longest_size
        return cls(np.array(bases), sizes, *bounds)

    def plain(self) -> tuple[list[int], int, list[int]]:
        """The arguments of `of`, as plain values to store."""
        return self.bases.tolist(), int(self.sizes.max()), [*self[2:]]

    def first_bytes(self) -> Array:
        """By token."""
        return np.repeat(np.arange(256, dtype=np.uint8), np.diff(self.bases))

    def codes(self) -> Array:
        """By token: its first byte, with its rest above that."""
        firsts = self.first_bytes()
        codes: Array = (np.arange(len(firsts)) - self.bases[firsts] << 8 | firsts).astype(np.uint32)
        return codes


def plan_code(counts: Array, words: Array) -> tuple[TokenCode, Array]:
    """The shortest code for some tokens, given each one's uses and first word, which is -1 for a separator.

    Also returns the tokens in the order of their numbers, which start after the line kinds.
    """
    ranked = np.argsort(-counts, kind="stable")
    separators, others = ranked[words[ranked] < 0], ranked[words[ranked] >= 0]
    longest = [_longest_bytes(separators, 1), _longest_bytes(others, _FEWEST_LONGEST)]
    spare = 256 - LINE_KINDS - 1 - sum(longest)

    # For each count of short tokens, the bytes that they and the long words save.
    short_words = offsets_of(words[ranked[: spare - _FEWEST_LONG]] >= 0)
    shorts = np.arange(len(short_words))
    reached = np.minimum(short_words + 256 * (spare - shorts), len(others))
    short = int(np.argmax(offsets_of(counts[ranked[: shorts[-1]]]) + offsets_of(counts[others])[reached]))
    short_separators = short - short_words[short]

    sorts = [
        *np.split(separators, [short_separators, short_separators + 256]),
        *np.split(others, [short_words[short], reached[short]])[::-1],
    ]
    first_bytes = [LINE_KINDS, short_separators, 1, *longest, spare - short, short_words[short]]
    sizes = [LINE_KINDS, *map(len, sorts)]
    spans = [
        np.diff(np.arange(count + 1) * size // max(count, 1))
        for count, size in zip(first_bytes, sizes, strict=True)
    ]
    bases = offsets_of(np.concatenate(spans))
    _, long_start, _, *bounds, _ = np.cumsum(first_bytes).tolist()
    code = TokenCode.of(bases.tolist(), 2 if np.diff(bases).max() <= _TWO_BYTES else 3, [long_start, *bounds])
    return code, np.concatenate([sort[np.argsort(words[sort], kind="stable")] for sort in sorts])


def _longest_bytes(tokens: Array, fewest: int) -> int:
    return min(max(-(-len(tokens) // _TWO_BYTES), fewest), _MOST_LONGEST)
