"""Moves a record's columns, which are offsets into its lines, to where masking leaves their characters."""

from bisect import bisect_right
from collections import defaultdict
from operator import itemgetter

from index_builder.records import Gap, LinkSpan
from index_builder.rules.words import MASK


class MaskedColumns:
    def __init__(self, text: str, blocked: list[tuple[int, int]]) -> None:
        """`blocked` has the spans of `text` that are masked, in order."""
        # For each line, the columns at which each masked piece starts and ends: before masking, then after.
        self._pieces: dict[int, list[tuple[int, int, int, int]]] = defaultdict(list)
        line = line_start = done = 0
        for start, end in blocked:
            line += text.count("\n", done, start)
            line_start = text.rfind("\n", done, start) + 1 or line_start
            first, *others = text[start:end].split("\n")
            self._add(line, start - line_start, len(first), len(MASK))
            for other in others:  # the mask of a phrase stays in its first line
                line, line_start = line + 1, end - len(other)
                self._add(line, 0, len(other), 0)
            done = end

    def _add(self, line: int, column: int, size: int, masked_size: int) -> None:
        start = self._move(line, column)[0]
        self._pieces[line].append((column, column + size, start, start + masked_size))

    def _move(self, line: int, column: int) -> tuple[int, int]:
        """The new column twice, or the start and the end of the mask that covers it."""
        pieces = self._pieces.get(line, ())
        if not (count := bisect_right(pieces, column - 1, key=itemgetter(0))):
            return column, column
        _, old_end, start, end = pieces[count - 1]
        return (start, end) if column < old_end else (column + end - old_end,) * 2

    def spans(self, spans: list[LinkSpan]) -> list[LinkSpan]:
        """One that a mask cuts into grows to hold all of that mask."""
        return [
            LinkSpan(it.line, self._move(it.line, it.start)[0], self._move(it.line, it.end)[1], it.fragment)
            for it in spans
        ]

    def gaps(self, gaps: list[Gap]) -> list[Gap]:
        """Without those inside a mask."""
        moved = ((gap, *self._move(gap.line, gap.column)) for gap in gaps)
        return [Gap(gap.line, start, gap.text) for gap, start, end in moved if start == end]
