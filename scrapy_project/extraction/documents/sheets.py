"""What the readers of Excel's two formats share."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

Row = tuple[int, list[tuple[int, str]]]  # its number, and each cell's column and text


class CellRange(NamedTuple):
    top: int
    left: int
    bottom: int  # inclusive, like `right`
    right: int


def row_texts(rows: Iterable[Row], merged: Iterable[CellRange]) -> Iterator[str]:
    """A line for each row, without the cells that a merged cell covers."""
    waiting = sorted(merged, reverse=True)
    current: list[CellRange] = []
    for row, cells in rows:
        while waiting and waiting[-1].top <= row:
            current.append(waiting.pop())
        current = [it for it in current if it.bottom >= row]
        covered = {column for it in current for column in range(it.left + (it.top == row), it.right + 1)}
        yield " ".join([text for column, text in cells if column not in covered])
