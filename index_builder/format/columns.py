"""The values that the index keeps for each page. To keep another, add a line to COLUMNS.

An index that was built without it is then rebuilt from its records when it is opened.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

import numpy as np

from index_builder.arrays import Array, joined
from index_builder.dates import day_number
from index_builder.errors import OutdatedIndexError
from index_builder.filetypes import recorded_filetype
from index_builder.format.catalog import Labels
from index_builder.format.container import Container, ContainerWriter
from index_builder.records import Page
from index_builder.text.languages import page_language


class Column(NamedTuple):
    dtype: type[Any]  # `str` goes to `Index.labels`, and a NumPy type to `Index.numbers`
    value_of: Callable[[Page], str | float]


def _host(page: Page) -> str:
    return unquote(page.url.partition("://")[2] or page.url).partition("/")[0].rpartition("@")[2].lower()


COLUMNS = {
    "hosts": Column(str, _host),
    "filetypes": Column(str, lambda page: recorded_filetype(page.filetype, page.url)),
    "languages": Column(str, lambda page: page_language(page.lang, page.text)),
    "depths": Column(np.int32, lambda page: min(max(page.depth, 0), 1 << 30)),
    "days": Column(np.uint16, lambda page: day_number(page.date)),
    "minutes": Column(np.uint16, lambda page: 60 * int(page.date[11:13] or 0) + int(page.date[14:16] or 0)),
}


class PageGroups(NamedTuple):
    """Near copies, versions and translations of a page form a group, which is one result."""

    numbers: Array  # of each page's group, from 1; 0 if it is in none
    preferences: Array  # for each address: among a group's addresses, the highest is shown

    @classmethod
    def read(cls, container: Container) -> Self:
        return cls(*(container.unpacked(f"groups.{name}") for name in cls._fields))

    def write(self, writer: ContainerWriter) -> None:
        for name, values in zip(self._fields, self, strict=True):
            writer.pack(f"groups.{name}", values)


class ColumnWriter:
    def __init__(self) -> None:
        self._arrays: defaultdict[str, list[Array]] = defaultdict(list)
        self._labels: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def add(self, name: str, values: list[Any]) -> None:
        """Append some records' values to a column. Strings are numbered in order of first sight."""
        if COLUMNS[name].dtype is str:
            numbers = self._labels[name]
            values = [numbers.setdefault(value, len(numbers)) for value in values]
        self._arrays[name].append(np.array(values, _stored_type(name)))

    def array(self, name: str) -> Array:
        return joined(self._arrays[name], _stored_type(name))

    def labels(self, name: str) -> Labels:
        return Labels([*self._labels[name]], self.array(name))

    def write(self, writer: ContainerWriter, is_page: Array) -> None:
        for name, column in COLUMNS.items():
            if column.dtype is str:
                names, numbers = self.labels(name)
                Labels(names, numbers[is_page]).write(writer, name)
            else:
                writer.pack(name, self.array(name)[is_page])


def _stored_type(name: str) -> type[np.generic]:
    return np.int32 if COLUMNS[name].dtype is str else COLUMNS[name].dtype


def read_columns(container: Container) -> tuple[dict[str, Labels], dict[str, Array]]:
    labels, numbers = {}, {}
    for name, column in COLUMNS.items():
        try:
            if column.dtype is str:
                labels[name] = Labels.read(container, name)
            else:
                numbers[name] = container.unpacked(name)
        except KeyError:
            raise OutdatedIndexError(
                f"The index has no column {name!r}. Run `orbweb index` to rebuild it from the records."
            ) from None
    return labels, numbers
