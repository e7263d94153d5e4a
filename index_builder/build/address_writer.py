"""Lays out addresses as the catalog stores them."""

import numpy as np

from index_builder.build.interning import Interner
from index_builder.format.catalog import write_addresses
from index_builder.format.codecs.strings import Strings
from index_builder.format.codecs.url_list import UrlList
from index_builder.format.container import ContainerWriter


def store_addresses(writer: ContainerWriter, name: str, urls: Strings, keys: Strings) -> None:
    order = keys.sorted_order()
    write_addresses(writer, name, _url_list(urls), _url_list(keys.take(order)), order)


def _url_list(addresses: Strings) -> UrlList:
    """Split each at its last slash. One at the very end belongs to the name."""
    starts, ends = addresses.offsets[:-1], addresses.offsets[1:]
    after_slashes = np.append(0, np.flatnonzero(addresses.data == ord("/")) + 1)
    cuts = np.clip(after_slashes[after_slashes.searchsorted(ends) - 1], starts, ends)
    folders = Interner()
    owners = folders.add_ranges(addresses.data, starts, cuts)
    return UrlList(folders.strings, owners, Strings.cut_from(addresses.data, cuts, ends))
