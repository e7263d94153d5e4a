"""Markdown tables on standard output, and progress on standard error."""

import sys
from collections.abc import Iterable, Sequence


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is known."""
    print(f"### {title}\n")
    print("|", " | ".join(header), "|")
    print("| --- " * len(header) + "|", flush=True)
    for row in rows:
        print(
            "|",
            " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row),
            "|",
            flush=True,
        )
    print()


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{_three_figures(seconds / size)} {unit}"
    return f"{_three_figures(seconds * 1e6)} µs"


def megabytes(size: float) -> str:
    return f"{_three_figures(size / 1e6)} MB"


def times(ratio: float) -> str:
    return f"{_three_figures(ratio)}x"


def _three_figures(number: float) -> str:
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"
