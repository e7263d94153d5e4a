"""An open index. Each part is unpacked when it is first used."""

import os
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from index_builder.arrays import Array, joined
from index_builder.collection.journal import RECORDS
from index_builder.errors import OrbwebError
from index_builder.format.catalog import Addresses, Labels, record_checksum
from index_builder.format.columns import PageGroups, read_columns
from index_builder.format.container import Container
from index_builder.format.corpus import Corpus
from index_builder.format.relations import Relations
from index_builder.records import Page, decode_page


class Summary(msgspec.Struct):
    built_at: float
    keywords: int
    url_rules: str  # the version of the rules that the pages have passed


class Index:
    def __init__(self, folder: Path) -> None:
        self._container = Container(folder)
        self.size = self._container.size
        self.summary = msgspec.convert(self._container.values["summary"], Summary)
        self.pages = Corpus(self._container, "pages")
        # Page n has address n. The addresses after the last page's are those of merged copies.
        self.addresses = Addresses(self._container, "addresses")
        self.address_pages = joined(
            [np.arange(self.pages.size), self._container.unpacked("copy_pages")], np.int32
        )
        self.pageranks = self._container.unpacked("pageranks")
        self.labels, self.numbers = read_columns(self._container)  # by their names in COLUMNS
        self.groups = PageGroups.read(self._container)

    @cached_property
    def records(self) -> tuple[Array, Array, Array]:
        """For each page, the offset, size and checksum of its line in the generation's records."""
        gaps, sizes, checksums = (
            self._container.unpacked(f"records.{name}") for name in ("gaps", "sizes", "checksums")
        )
        return np.cumsum(gaps + sizes) - sizes, sizes, checksums

    def record(self, records: int | None, page: int) -> Page:
        """`records` is a file descriptor of the generation's records."""
        offset, size, checksum = (column.item(page) for column in self.records)
        line = b"" if records is None else os.pread(records, size, offset)
        if record_checksum(line) != checksum:
            raise OrbwebError(
                f"This page's stored copy in {RECORDS} is missing or damaged. Run `orbweb verify`."
            )
        return decode_page(line)

    @cached_property
    def relations(self) -> Relations:
        return Relations.read(self._container)

    @cached_property
    def images(self) -> Corpus:
        return Corpus(self._container, "images")

    @cached_property
    def image_addresses(self) -> Addresses:
        return Addresses(self._container, "image_addresses")

    @cached_property
    def image_filetypes(self) -> Labels:
        """By image address."""
        return Labels.read(self._container, "image_filetypes")

    @cached_property
    def use_images(self) -> Array:
        """For each document of `images`, the number of its image's address."""
        return self._container.unpacked("use_images")

    @cached_property
    def use_pages(self) -> Array:
        return np.repeat(np.arange(self.pages.size, dtype=np.int32), self._container.unpacked("page_uses"))
