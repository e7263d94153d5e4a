"""Every document's text, as tokens. It is also the index of positions: phrases and snippets come from scanning it.

A chunk takes a token for each of its positions, or one if it has none. The first token spells the whole chunk,
and the others are *silent*: they only say which words stand at their place.

The tokens' first bytes lie side by side, so a scan looks at 64 tokens with each instruction. Their rests are
in a second stream, where counting the long tokens finds one (directly addressable codes: Brisaboa, Ladra and
Navarro, 2013). A token's place is that of its first byte.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from index_builder.arrays import Array, offsets_of
from index_builder.format.codecs.token_code import TokenCode
from index_builder.format.container import Container, ContainerWriter
from index_builder.format.lines import HIDDEN, LINE_KINDS, OPENING_KINDS
from index_builder.jit.instructions import (
    bit_length,
    bytes_between,
    count_ones,
    load_word,
    lowest_one,
    prefetch,
    store_word,
)
from index_builder.jit.kernels import inlined, kernel, wide

BLOCK = 64
_STRIDE_BITS = 8
_STRIDE = 1 << _STRIDE_BITS  # tokens from one sampled offset to the next
_END = np.zeros(2 * _STRIDE, np.uint8)  # a sentinel, which reads as the start of one more document


class StoredText(NamedTuple):
    firsts: Array
    rests: Array
    starts: Array  # each document's place, and then the end
    rest_offsets: Array  # sampled: where the rest of every 256th token starts
    code: TokenCode

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        firsts, rests = container.mapped(f"{name}.firsts"), container.unpacked(f"{name}.rests")
        starts, rest_offsets = (
            container.unpacked(f"{name}.starts"),
            container.unpacked(f"{name}.rest_offsets"),
        )
        return cls(firsts, rests, starts, rest_offsets, TokenCode.of(*container.values[name]))


def write_text(
    writer: ContainerWriter,
    name: str,
    code: TokenCode,
    firsts: Iterable[Array],
    rests: Iterable[Array],
    sizes: Array,
) -> None:
    """The streams are made by `put_token`, and come in pieces. `sizes` has each document's count of tokens."""
    strides = np.zeros(int(sizes.sum()) // _STRIDE + 2, np.int16)

    def measured() -> Iterator[Array]:
        place = 0
        for piece in firsts:
            _sum_rests(code.sizes, piece, place % _STRIDE, strides[place // _STRIDE :])
            place += len(piece)
            yield piece

    writer.map(f"{name}.firsts", chain(measured(), [_END]))
    writer.pack_bytes(f"{name}.rests", chain(rests, [_END]), int(strides.sum()))
    writer.pack(f"{name}.starts", offsets_of(sizes), deltas=True)
    writer.pack(f"{name}.rest_offsets", offsets_of(strides), deltas=True)
    writer.values[name] = code.plain()


@kernel
def _sum_rests(sizes: Array, firsts: Array, skipped: int, strides: Array) -> None:
    for stride in range((skipped + len(firsts) >> _STRIDE_BITS) + 1):
        size = 0
        for first in firsts[max(stride * _STRIDE - skipped, 0) : (stride + 1) * _STRIDE - skipped]:
            size += sizes[first]
        strides[stride] += size


@kernel
def count_tokens(text: StoredText, counts: Array) -> None:
    rest = 0
    for at in range(text.starts[-1]):
        counts[token_at(text, at, rest)] += 1
        rest += rest_size(text, at)


@inlined
def put_token(text: StoredText, token_code: int, at: int, rest: int) -> int:
    """Returns the place after its rest."""
    text.firsts[np.uintp(at)] = token_code
    store_word(text.rests, rest, token_code >> 8)
    return rest + wide(text.code.sizes[np.uintp(token_code & 0xFF)])


@inlined
def rest_size(text: StoredText, at: int) -> int:
    return wide(text.code.sizes[text.firsts[np.uintp(at)]])


@inlined
def token_at(text: StoredText, at: int, rest: int) -> int:
    base = text.code.bases[text.firsts[np.uintp(at)]]
    return wide(base + (load_word(text.rests, rest) & (1 << 8 * rest_size(text, at)) - 1))


@inlined
def takes_position(text: StoredText, at: int) -> bool:
    first = text.firsts[np.uintp(at)]
    return bool((first < OPENING_KINDS) | (first >= text.code.separators_end))


# These work on bit masks, with a bit for each of the 64 tokens from a place on.


@inlined
def before(at: int, end: int) -> int:
    bits = min(max(end - at, 0), BLOCK)
    return (1 << (bits >> 1) << (bits + 1 >> 1)) - 1  # two shifts, since one by 64 is undefined


@inlined
def separators_in(text: StoredText, at: int) -> int:
    return bytes_between(text.firsts, at, OPENING_KINDS, text.code.separators_end)


@inlined
def lines_in(text: StoredText, at: int) -> int:
    return bytes_between(text.firsts, at, 0, LINE_KINDS)


@inlined
def rests_in(text: StoredText, at: int, tokens: int) -> int:
    """How many bytes the rests of some tokens take."""
    code = text.code
    long = bytes_between(text.firsts, at, code.long_start, code.long_end)
    longest = bytes_between(text.firsts, at, code.long_start + 1, code.longest_end)
    more = wide(code.sizes[np.uintp(code.long_start + 1)]) - 1
    return count_ones(long & tokens) + more * count_ones(longest & tokens)


@inlined
def rest_of(text: StoredText, place: int) -> int:
    rest = wide(text.rest_offsets[np.uintp(place >> _STRIDE_BITS)])
    for block in range(_STRIDE // BLOCK):
        at = (place & -_STRIDE) + BLOCK * block
        rest += rests_in(text, at, before(at, place))
    return rest


@inlined
def next_line(text: StoredText, at: int, low: int, high: int) -> int:
    """The first place from `at` on that starts a line whose kind is in a range. There must be one."""
    while not bytes_between(text.firsts, at, low, high):
        at += BLOCK
    return at + lowest_one(bytes_between(text.firsts, at, low, high))


@inlined
def line_of(text: StoredText, at: int) -> int:
    """Where the line that holds a place starts."""
    block = at & -BLOCK
    lines = lines_in(text, block) & before(block, at + 1)
    while not lines:
        block -= BLOCK
        lines = lines_in(text, block)
    return block + bit_length(lines) - 1


@inlined
def is_beyond(first_byte: int, reach: int) -> bool:
    """Whether it starts a line that is out of a search's *reach*: the last of BOILERPLATE to HIDDEN that it reads."""
    return bool((first_byte > reach) & (first_byte <= HIDDEN))


@inlined
def words_in_line(text: StoredText, line: int) -> int:
    count, end = 0, next_line(text, line + 1, 0, LINE_KINDS)
    for at in range(line + 1, end, BLOCK):
        count += count_ones(~separators_in(text, at) & before(at, end))
    return count


@inlined
def prefetch_rest(text: StoredText, place: int) -> None:
    """Prefetch a token's rest, at an interpolated offset, so that the cache misses of many tokens overlap."""
    stride = np.uintp(place >> _STRIDE_BITS)
    start, end = text.rest_offsets[stride], text.rest_offsets[stride + np.uintp(1)]
    prefetch(text.rests, start + ((end - start) * (place & _STRIDE - 1) >> _STRIDE_BITS))
