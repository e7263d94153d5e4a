"""Gives every word of a corpus its position, and notes where documents, headings and anchors start."""

import numpy as np

from index_builder.build.inversion import Stretch
from index_builder.build.lexicon import WIDTH, ChunkTable, words_in
from index_builder.format.lines import BODY, MAIN_HEADING, OPENING_LINES, URL
from index_builder.kernels import Array, joined, kernel, offsets_of


class Layout:
    def __init__(self, table: ChunkTable, is_kept: Array, anchor_lines: Array) -> None:
        self._table, self._is_kept, self._anchor_lines = table, is_kept, anchor_lines
        self._records = self._documents = self._lines = self._position = 0
        self._openings: list[Array] = []
        self._spans: list[Array] = []
        self._span_kinds: list[Array] = []
        self._anchors: list[Array] = []
        self.chunk_counts = np.zeros(len(table.chunks), np.int64)
        self.most_words = 0  # in one document

    @property
    def end(self) -> int:
        return self._position + 1

    def place(self, numbering: Array, tokens: Array, offsets: Array, kinds: Array) -> Stretch:
        """Take the next run: drop the documents that are not kept, and renumber its chunks in place."""
        is_kept = self._is_kept[self._records : self._records + len(offsets) - 1]
        starts = np.empty(len(kinds), np.int64)
        self._position, most_words = _renumber(
            self._table, numbering, tokens, offsets, is_kept, kinds, self._position, starts, self.chunk_counts
        )
        self.most_words = max(self.most_words, most_words)

        first, end = self._anchor_lines.searchsorted([self._lines, self._lines + len(kinds)])
        self._anchors.append(starts[self._anchor_lines[first:end] - self._lines])
        self._lines += len(kinds)
        is_line_kept = is_kept[np.cumsum(kinds == URL) - 1]
        kinds, starts = kinds[is_line_kept], starts[is_line_kept]
        is_span = (kinds >= BODY) & ((kinds != np.roll(kinds, 1)) | (kinds >= MAIN_HEADING))
        self._openings.append(starts[kinds < OPENING_LINES])
        self._spans.append(starts[is_span])
        self._span_kinds.append(kinds[is_span])

        offsets = offsets_of(np.diff(offsets)[is_kept])
        stretch = Stretch(tokens[: offsets[-1]], offsets, starts[kinds == URL] - 1, self._documents)
        self._records += len(is_kept)
        self._documents += len(offsets) - 1
        return stretch

    def outline(self) -> tuple[Array, Array, Array, Array]:
        openings = joined([*self._openings, np.array([self.end])])
        return openings, joined(self._spans), joined(self._span_kinds, np.uint8), joined(self._anchors)


@kernel
def _renumber(
    table: ChunkTable,
    numbering: Array,
    tokens: Array,
    offsets: Array,
    is_kept: Array,
    kinds: Array,
    position: int,
    line_starts: Array,
    chunk_counts: Array,
) -> tuple[int, int]:
    written = line = most_words = 0
    for document in range(len(is_kept)):
        words = 0
        for local in tokens[offsets[document] : offsets[document + 1]]:
            token = numbering[np.uintp(local)]
            if token < 0:
                token = np.int32(kinds[line])
                line_starts[line] = position + table.chunks[token, WIDTH]
                line += 1
            if is_kept[document]:
                tokens[np.uintp(written)] = token
                written += 1
                chunk_counts[np.uintp(token)] += 1
                position += table.chunks[np.uintp(token), WIDTH]
                words += words_in(table, token)
        most_words = max(most_words, words)
    return position, most_words
