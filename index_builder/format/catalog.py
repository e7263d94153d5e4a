"""What the index knows of pages and images besides their words: addresses, labels and PageRank."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import xxhash

from index_builder.format.blocks import StringBlocks, write_string_blocks
from index_builder.format.container import Container, ContainerWriter
from index_builder.format.strings import Strings
from index_builder.kernels import Array
from index_builder.rules import url_key


class Labels(NamedTuple):
    """One of a few names for each document, such as its host or its file type."""

    names: list[str]
    numbers: Array

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        return cls(container.values[name], container.unpacked(name))

    def names_of(self, documents: Array) -> list[str]:
        return [self.names[number] for number in self.numbers[documents].tolist()]

    def where(self, is_wanted: Callable[[str], bool]) -> Array:
        return np.array([*map(is_wanted, self.names)], bool).take(self.numbers)

    def write(self, writer: ContainerWriter, name: str) -> None:
        writer.values[name] = self.names
        writer.pack(name, self.numbers.astype(np.min_scalar_type(len(self.names))))


def record_checksum(line: bytes) -> int:
    return xxhash.xxh3_64_intdigest(line) & 0xFFFFFFFF


def write_addresses(writer: ContainerWriter, name: str, urls: Strings, keys: Strings) -> None:
    order = keys.sorted_order()
    write_string_blocks(writer, f"{name}.urls", urls.each())
    write_string_blocks(writer, f"{name}.keys", keys.take(order).each())
    writer.pack(f"{name}.order", np.diff(order, prepend=0).astype(np.int32))


class Addresses:
    """URLs by number, and their normal forms in sorted order, where a site or a folder is one range."""

    def __init__(self, container: Container, name: str) -> None:
        self.urls = StringBlocks(container, f"{name}.urls")
        self.keys = StringBlocks(container, f"{name}.keys")
        self.order = np.cumsum(container.unpacked(f"{name}.order"), dtype=np.int32)

    def between(self, low: str, high: str) -> Array:
        return self.order[bisect_left(self.keys, low) : bisect_left(self.keys, high)]

    def find(self, url: str) -> int | None:
        """The number of this very URL, or else of another spelling of it."""
        key = url_key(url)
        alike: list[int] = self.between(key, f"{key}\0").tolist()
        return next((number for number in alike if self.urls[number] == url), alike[0] if alike else None)
