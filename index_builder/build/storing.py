"""The pass that writes the stored text, and notes where documents and anchors start in it."""

from typing import NamedTuple

import numpy as np

from index_builder.build.lexicon import BREAK
from index_builder.build.stretches import CODE, MORE, WIDTH, More, Stretch
from index_builder.format.stored_text import put_token
from index_builder.format.token_code import TokenCode
from index_builder.kernels import PADDING, Array, kernel


class Stored(NamedTuple):
    firsts: Array
    rests: Array
    sizes: Array  # a row for each record: its bytes in each stream
    line_places: Array  # where in its document each line starts


def store(code: TokenCode, more: More, stretch: Stretch, uses: Array) -> Stored:
    """`uses` says how often the stretch has each of its rows."""
    tokens = int(uses @ np.maximum(stretch.rows[:, WIDTH], 1))
    firsts, rests = np.empty(tokens, np.uint8), np.empty(3 * tokens + len(PADDING), np.uint8)
    stored = Stored(
        firsts, rests, np.zeros((len(stretch.documents), 2), np.int64), np.empty(len(stretch.kinds), np.int32)
    )
    at, rest = _encode(code, more, stretch, stored)
    return stored._replace(firsts=firsts[:at], rests=rests[:rest])


@kernel
def _encode(code: TokenCode, more: More, stretch: Stretch, stored: Stored) -> tuple[int, int]:
    rows, firsts, rests = stretch.rows, stored.firsts, stored.rests
    at = rest = 0
    for record in range(len(stretch.documents)):
        if stretch.documents[record] < 0:
            continue
        line, start, rest_start = stretch.line_offsets[record], at, rest
        for number in stretch.numbers[stretch.offsets[record] : stretch.offsets[record + 1]]:
            row = np.uintp(number)
            if rows[row, WIDTH] == BREAK:
                firsts[at], stored.line_places[line] = stretch.kinds[line], at - start
                line += 1
            else:
                rest = put_token(code, rows[row, CODE], firsts, at, rests, rest)
                for silent in range(1, rows[row, WIDTH]):
                    at += 1
                    token = more.codes[more.code_offsets[rows[row, MORE]] + silent]
                    rest = put_token(code, token, firsts, at, rests, rest)
            at += 1
        stored.sizes[record, 0], stored.sizes[record, 1] = at - start, rest - rest_start
    return at, rest
