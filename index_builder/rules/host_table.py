"""Millions of blocked hosts in 12 bytes each: their sorted 64-bit hashes, and the line of each."""

from array import array
from bisect import bisect_left

import msgspec
from xxhash import xxh3_64_intdigest

_BUCKET_SHIFT = 48


def pack_rule(line: int, subdomains: bool) -> int:
    """The rule's line number, with a low bit that is set if it covers subdomains."""
    return line << 1 | subdomains


class HostTable(msgspec.Struct, frozen=True):
    hashes: bytes
    rules: bytes  # `pack_rule` of each hash
    buckets: bytes  # where the hashes with each value of the top 16 bits start

    def __len__(self) -> int:
        return len(self.hashes) // 8


class HostTableWriter:
    def __init__(self) -> None:
        self._hashes = array("Q")
        self._rules = array("I")

    def add(self, host: str, packed: int) -> None:
        self._hashes.append(xxh3_64_intdigest(host.encode()))
        self._rules.append(packed)

    def finish(self) -> HostTable:
        import numpy as np

        hashes, rules = np.frombuffer(self._hashes, np.uint64), np.frombuffer(self._rules, np.uint32)
        order = hashes.argsort()
        hashes = hashes[order]
        starts = hashes.searchsorted(np.arange(1 << (64 - _BUCKET_SHIFT), dtype=np.uint64) << _BUCKET_SHIFT)
        buckets = np.append(starts, len(hashes)).astype(np.uint32)
        return HostTable(hashes.tobytes(), rules[order].tobytes(), buckets.tobytes())


class HostTableReader:
    def __init__(self, table: HostTable) -> None:
        self._hashes = memoryview(table.hashes).cast("Q")
        self._rules = memoryview(table.rules).cast("I")
        self._buckets = memoryview(table.buckets).cast("I")

    def get(self, host: str) -> int | None:
        """The host's packed rule. One that covers subdomains is preferred."""
        wanted = xxh3_64_intdigest(host.encode())
        bucket = wanted >> _BUCKET_SHIFT
        end = self._buckets[bucket + 1]
        at = bisect_left(self._hashes, wanted, self._buckets[bucket], end)
        packed = None
        while at < end and self._hashes[at] == wanted and not (packed or 0) & 1:
            packed = self._rules[at]
            at += 1
        return packed
