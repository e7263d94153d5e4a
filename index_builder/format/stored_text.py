"""Every document's text, as tokens. It is also the index of positions: phrases and snippets come from scanning it.

The tokens' first bytes lie side by side, so a scan looks at 64 tokens with each instruction. Their rests are
in a second stream, where counting the long tokens finds one (directly addressable codes: Brisaboa, Ladra and
Navarro, 2013). A token's place is that of its first byte.
"""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from index_builder.format.container import Container, ContainerWriter
from index_builder.format.lines import LINE_KINDS, OPENING_LINES
from index_builder.format.token_code import TokenCode
from index_builder.kernels import (
    Array,
    bytes_between,
    count_ones,
    inlined,
    load_word,
    lowest_one,
    offsets_of,
    prefetch,
    store_word,
    wide,
)

BLOCK = 64
FIRST, REST = range(2)
_END = bytes(BLOCK)  # reads as the start of one more document
_EXPECTED_BYTES = 1024  # past these, the processor has seen where a scan is going


class StoredText(NamedTuple):
    firsts: Array
    rests: Array
    starts: Array  # a row for each document and one for the end: its place, and that of its rests
    code: TokenCode

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        starts = np.column_stack([offsets_of(container.unpacked(f"{name}.{part}")) for part in _SIZES])
        firsts, rests = container.mapped(f"{name}.firsts"), container.mapped(f"{name}.rests")
        return cls(firsts, rests, starts, TokenCode.of(*container.values[name]))


_SIZES = ("first_sizes", "rest_sizes")


def write_streams(
    writer: ContainerWriter, name: str, firsts: Iterable[Array], rests: Iterable[Array]
) -> None:
    writer.map(f"{name}.firsts", chain(firsts, [_END]))
    writer.map(f"{name}.rests", chain(rests, [_END]))


def write_sizes(writer: ContainerWriter, name: str, code: TokenCode, sizes: Array) -> None:
    """`sizes` has a row for each document: its bytes in each stream."""
    writer.values[name] = code.plain()
    for part, column in zip(_SIZES, sizes.T, strict=True):
        writer.pack(f"{name}.{part}", column)


@inlined
def put_token(code: TokenCode, token_code: int, firsts: Array, at: int, rests: Array, rest: int) -> int:
    """Returns the place after its rest."""
    firsts[np.uintp(at)] = token_code
    store_word(rests, rest, token_code >> 8)
    return rest + wide(code.sizes[np.uintp(token_code & 0xFF)])


@inlined
def rest_size(text: StoredText, at: int) -> int:
    return wide(text.code.sizes[text.firsts[np.uintp(at)]])


@inlined
def token_at(text: StoredText, at: int, rest: int) -> int:
    base = text.code.bases[text.firsts[np.uintp(at)]]
    return wide(base + (load_word(text.rests, rest) & (1 << 8 * rest_size(text, at)) - 1))


@inlined
def takes_position(text: StoredText, at: int) -> bool:
    return not OPENING_LINES <= text.firsts[np.uintp(at)] < text.code.separators_end


# Each of these gives or takes a bit for each token of the block that starts at a place.


@inlined
def before(at: int, end: int) -> int:
    return -1 if end - at >= BLOCK else (1 << end - at) - 1


@inlined
def separators_in(text: StoredText, at: int) -> int:
    return bytes_between(text.firsts, at, OPENING_LINES, text.code.separators_end)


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
def rests_between(text: StoredText, start: int, end: int) -> int:
    size = 0
    for at in range(start, end, BLOCK):
        size += rests_in(text, at, before(at, end))
    return size


@inlined
def next_line(text: StoredText, at: int, low: int, high: int) -> int:
    """The first place from `at` on that starts a line whose kind is in a range. There must be one."""
    while not bytes_between(text.firsts, at, low, high):
        at += BLOCK
    return at + lowest_one(bytes_between(text.firsts, at, low, high))


@inlined
def words_in_line(text: StoredText, line: int) -> int:
    count, end = 0, next_line(text, line + 1, 0, LINE_KINDS)
    for at in range(line + 1, end, BLOCK):
        count += count_ones(~separators_in(text, at) & before(at, end))
    return count


@inlined
def expect(text: StoredText, document: int, stream: int) -> None:
    """Say that a scan is coming. Waiting for many documents at once takes little longer than waiting for one."""
    start, end = text.starts[np.uintp(document), stream], text.starts[np.uintp(document + 1), stream]
    for at in range(start, min(end, start + _EXPECTED_BYTES) + BLOCK, BLOCK):
        prefetch(text.rests if stream else text.firsts, at)
