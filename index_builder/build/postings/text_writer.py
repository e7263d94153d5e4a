"""Encodes segments as stored text."""

from typing import BinaryIO

import numpy as np

from index_builder.arrays import Array, joined
from index_builder.build.dictionary.chunk_table import CODE, OVERFLOW, WIDTH, EncodedBatch, overflow_code
from index_builder.build.dictionary.lexicon import BREAK
from index_builder.build.spill import SpillList
from index_builder.format.codecs.token_code import TokenCode
from index_builder.format.container import ContainerWriter
from index_builder.format.lines import (
    DESCRIPTION_LINE,
    FIRST_TEXT_LINE,
    LINE_KINDS,
    OPENING_LINES,
    TITLE_START,
)
from index_builder.format.stored_text import StoredText, put_token, write_text
from index_builder.jit.instructions import PADDING
from index_builder.jit.kernels import kernel, wide


class StoredTextWriter:
    """Stores a range of each document's lines, such as its title."""

    def __init__(
        self, spill_file: BinaryIO, code: TokenCode, overflow: Array, first_line: int, end_line: int
    ) -> None:
        self._code, self._overflow, self._lines = code, overflow, (first_line, end_line)
        self._firsts, self._rests = SpillList[Array](spill_file), SpillList[Array](spill_file)
        self._sizes: list[Array] = []
        self.positions = np.zeros(LINE_KINDS, np.int64)  # that the stored lines take, by their kind

    def add(self, batch: EncodedBatch, uses: Array) -> tuple[StoredText, Array]:
        """`uses` counts each chunk. Returns the batch's text, and where in its document each line starts."""
        most = int(uses @ np.maximum(batch.rows[:, WIDTH], 1)) + 2 * len(batch.documents)
        starts = np.zeros(np.count_nonzero(batch.documents >= 0) + 1, np.int64)
        text = StoredText(
            np.empty(most, np.uint8),
            np.empty(3 * most + len(PADDING), np.uint8),
            starts,
            starts[:0],
            self._code,
        )
        places = np.empty(len(batch.kinds), np.int32)
        self._rests.append(
            text.rests[: _encode(self._overflow, batch, *self._lines, text, places, self.positions)]
        )
        self._firsts.append(text.firsts[: starts[-1]])
        self._sizes.append(np.diff(starts))
        return text._replace(firsts=text.firsts[: starts[-1]]), places

    def write(self, writer: ContainerWriter, name: str) -> None:
        write_text(writer, name, self._code, self._firsts, self._rests, joined(self._sizes, np.int32))


@kernel
def _encode(
    overflow: Array,
    batch: EncodedBatch,
    first_line: int,
    end_line: int,
    text: StoredText,
    places: Array,
    positions: Array,
) -> int:
    rows = batch.rows
    at = rest = count = 0
    for record in range(len(batch.documents)):
        if batch.documents[record] < 0:
            continue
        opening, line, kind, size = batch.line_offsets[record], -1, 0, 0
        for number in batch.numbers[batch.offsets[record] : batch.offsets[record + 1]]:
            row = np.uintp(number)
            if rows[row, WIDTH] == BREAK:
                positions[batch.kinds[opening + max(line, 0)]] += size
                line, size = line + 1, 0
                if line == end_line:
                    break
                places[opening + line] = at - text.starts[count]
                if line >= FIRST_TEXT_LINE:
                    text.firsts[at], at = batch.kinds[opening + line], at + 1
                elif line >= first_line:
                    if not TITLE_START < line < DESCRIPTION_LINE:
                        kind = OPENING_LINES[line]
                        text.firsts[at], at = kind, at + 1
                    if end_line > DESCRIPTION_LINE and batch.kinds[opening + line] != kind:
                        kind = wide(batch.kinds[opening + line])
                        text.firsts[at], at = kind, at + 1
            elif line >= first_line:
                size += rows[row, WIDTH]
                at, rest = at + 1, put_token(text, rows[row, CODE], at, rest)
                for token in range(1, rows[row, WIDTH]):
                    at, rest = (
                        at + 1,
                        put_token(text, overflow_code(overflow, rows[row, OVERFLOW], token), at, rest),
                    )
        positions[batch.kinds[opening + line]] += size
        count += 1
        text.starts[count] = at
    return rest
