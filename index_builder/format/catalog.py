"""What the index knows of pages and images besides their words: addresses, labels and PageRank."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import xxhash

from index_builder.arrays import Array
from index_builder.format.codecs.url_list import UrlList
from index_builder.format.container import Container, ContainerWriter
from index_builder.rules import url_key


class Labels(NamedTuple):
    """One of a few names for each document, such as its host or its file type."""

    names: list[str]
    numbers: Array

    @classmethod
    def of(cls, values: Iterable[str]) -> Self:
        names: dict[str, int] = {}
        numbers = np.fromiter((names.setdefault(value, len(names)) for value in values), np.int32)
        return cls([*names], numbers)

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        return cls(container.values[name], container.unpacked(name))

    def names_of(self, documents: Array) -> list[str]:
        return [*map(self.names.__getitem__, self.numbers.take(documents).tolist())]

    def where(self, is_wanted: Callable[[str], bool]) -> Array:
        return np.array([*map(is_wanted, self.names)], bool).take(self.numbers)

    def write(self, writer: ContainerWriter, name: str) -> None:
        writer.values[name] = self.names
        writer.pack(name, self.numbers.astype(np.min_scalar_type(len(self.names))))


def record_checksum(line: bytes) -> int:
    return xxhash.xxh3_64_intdigest(line) & 0xFFFFFFFF


def write_addresses(
    writer: ContainerWriter, name: str, urls: UrlList, sorted_keys: UrlList, order: Array
) -> None:
    urls.write(writer, f"{name}.urls")
    sorted_keys.write(writer, f"{name}.keys")
    writer.pack(f"{name}.order", order.astype(np.int32), deltas=True)


class Addresses:
    """URLs by number, and their normal forms in sorted order, where a site or a folder is one range."""

    def __init__(self, container: Container, name: str) -> None:
        self._container, self._name = container, name
        self.urls = UrlList.read(container, f"{name}.urls")

    @cached_property
    def keys(self) -> UrlList:
        return UrlList.read(self._container, f"{self._name}.keys")

    @cached_property
    def order(self) -> Array:
        """The number of each key's URL."""
        return self._container.unpacked(f"{self._name}.order")

    def between(self, low: str, high: str) -> Array:
        return self.order[bisect_left(self.keys, low) : bisect_left(self.keys, high)]

    def find(self, url: str) -> int | None:
        """The number of this very URL, or else of another spelling of it."""
        key = url_key(url)
        alike: list[int] = self.between(key, f"{key}\0").tolist()
        return next((number for number in alike if self.urls[number] == url), alike[0] if alike else None)
