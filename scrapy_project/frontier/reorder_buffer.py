"""Results that arrived before their turn. Past a few megabytes they wait on disk."""

import os
import pickle
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

from scrapy_project.frontier.jobs import FetchResult

_IN_MEMORY = 48 << 20


class ReorderBuffer:
    def __init__(self, folder: Path, memory: int = _IN_MEMORY) -> None:
        self._free = memory
        self._results: dict[str, FetchResult | tuple[int, int]] = {}  # or its size and offset in the file
        self._file = TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return len(self._results)

    def __contains__(self, url: object) -> bool:
        return url in self._results

    def put(self, result: FetchResult) -> None:
        if _size(result) <= self._free:
            self._free -= _size(result)
            self._results[result.job.url] = result
            return
        data = memoryview(pickle.dumps(result))
        self._results[result.job.url] = len(data), self._file.tell()
        while data:
            data = data[self._file.write(data) :]

    def pop(self, url: str) -> FetchResult | None:
        result = self._results.pop(url, None)
        if isinstance(result, tuple):
            stored: FetchResult = pickle.loads(os.pread(self._file.fileno(), *result))
            if not self._results:
                self._file.truncate(self._file.seek(0))
            return stored
        self._free += _size(result) if result else 0
        return result


def _size(result: FetchResult) -> int:
    return 2000 + result.size + (150 * len(result.page.links) if result.page else 0)
