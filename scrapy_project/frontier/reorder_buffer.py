"""Outcomes that arrived before their turn. Past a few megabytes they wait on disk."""

import os
from pathlib import Path
from tempfile import TemporaryFile

import msgspec

from scrapy_project.frontier.jobs import FetchResult

_IN_MEMORY = 32 << 20
_decode = msgspec.msgpack.Decoder(FetchResult).decode


class ReorderBuffer:
    def __init__(self, folder: Path, memory: int = _IN_MEMORY) -> None:
        self._room = memory
        self._held: dict[str, FetchResult] = {}
        self._written: dict[str, tuple[int, int]] = {}
        self._file = TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115  (closed by `close`)

    def put(self, fetched: FetchResult) -> None:
        if _size(fetched) <= self._room:
            self._room -= _size(fetched)
            self._held[fetched.job.url] = fetched
            return
        data = memoryview(msgspec.msgpack.encode(fetched))
        self._written[fetched.job.url] = len(data), self._file.tell()
        while data:
            data = data[self._file.write(data) :]

    def pop(self, url: str) -> FetchResult | None:
        if fetched := self._held.pop(url, None):
            self._room += _size(fetched)
        elif place := self._written.pop(url, None):
            fetched = _decode(os.pread(self._file.fileno(), *place))
            if not self._written:
                self._file.truncate(self._file.seek(0))
        return fetched

    def close(self) -> None:
        self._file.close()


def _size(fetched: FetchResult) -> int:
    reading = fetched.reading
    return 500 + (len(reading.record) + 150 * len(reading.links) if reading else 0)
