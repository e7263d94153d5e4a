"""Puts a second core to work. Kernels, NumPy and zstd release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_ahead(
    pool: Executor, ahead: int, function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[Result]:
    """An ordered `map` that starts at once, and keeps only so many results under way."""
    remaining = iter(tasks)
    under_way = deque(pool.submit(function, task) for task in islice(remaining, ahead))

    def results() -> Iterator[Result]:
        while under_way:
            yield under_way.popleft().result()
            under_way.extend(pool.submit(function, task) for task in islice(remaining, 1))

    return results()
