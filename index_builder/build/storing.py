"""Turns stretches into stored text."""

from typing import BinaryIO

import numpy as np

from index_builder.arrays import Array, joined
from index_builder.build.lexicon import BREAK
from index_builder.build.spool import Spool
from index_builder.build.stretches import CODE, MORE, WIDTH, Stretch, further_code
from index_builder.format.container import ContainerWriter
from index_builder.format.stored_text import StoredText, put_token, write_text
from index_builder.format.token_code import TokenCode
from index_builder.jit.instructions import PADDING
from index_builder.jit.kernels import kernel


class TextStore:
    """Keeps a range of each document's lines."""

    def __init__(
        self, scratch: BinaryIO, code: TokenCode, more: Array, first_line: int, end_line: int
    ) -> None:
        self._code, self._more, self._lines = code, more, (first_line, end_line)
        self._firsts, self._rests = Spool[Array](scratch), Spool[Array](scratch)
        self._sizes: list[Array] = []

    def add(self, stretch: Stretch, uses: Array) -> tuple[StoredText, Array]:
        """Given how often it has each of its rows. Returns its text, and where in its document each line starts."""
        most = int(uses @ np.maximum(stretch.rows[:, WIDTH], 1))
        starts = np.zeros(np.count_nonzero(stretch.documents >= 0) + 1, np.int64)
        text = StoredText(
            np.empty(most, np.uint8),
            np.empty(3 * most + len(PADDING), np.uint8),
            starts,
            starts[:0],
            self._code,
        )
        places = np.empty(len(stretch.kinds), np.int32)
        self._rests.append(text.rests[: _encode(self._more, stretch, *self._lines, text, places)])
        self._firsts.append(text.firsts[: starts[-1]])
        self._sizes.append(np.diff(starts))
        return text._replace(firsts=text.firsts[: starts[-1]]), places

    def write(self, writer: ContainerWriter, name: str) -> None:
        write_text(writer, name, self._code, self._firsts, self._rests, joined(self._sizes, np.int32))


@kernel
def _encode(
    more: Array, stretch: Stretch, first_line: int, end_line: int, text: StoredText, places: Array
) -> int:
    rows = stretch.rows
    at = rest = count = 0
    for record in range(len(stretch.documents)):
        if stretch.documents[record] < 0:
            continue
        opening, line = stretch.line_offsets[record], -1
        for number in stretch.numbers[stretch.offsets[record] : stretch.offsets[record + 1]]:
            row = np.uintp(number)
            if rows[row, WIDTH] == BREAK:
                line += 1
                if line == end_line:
                    break
                text.firsts[at] = stretch.kinds[opening + line]
                places[opening + line] = at - text.starts[count]
                at += line >= first_line
            elif line >= first_line:
                at, rest = at + 1, put_token(text, rows[row, CODE], at, rest)
                for token in range(1, rows[row, WIDTH]):
                    at, rest = at + 1, put_token(text, further_code(more, rows[row, MORE], token), at, rest)
        count += 1
        text.starts[count] = at
    return rest
