"""The `site:`, `filetype:`, `lang:`, `after:` and `before:` filters. Each gives a flag for every document."""

import numpy as np

from frontend.search.query.tree import Filter
from index_builder.arrays import Array
from index_builder.dates import day_number
from index_builder.filetypes import canonical_filetype
from index_builder.format.catalog import Labels
from index_builder.format.index import Index
from index_builder.rules import site_ranges


def filter_pages(index: Index, is_address_allowed: Array, node: Filter) -> Array:
    if node.name == "filetype":
        return _with_filetype(index.labels["filetypes"], node.value)
    if node.name == "lang":
        wanted = node.value.replace("_", "-") + "-"
        return index.labels["languages"].where(lambda tag: f"{tag}-".startswith(wanted))
    if node.name in ("after", "before"):
        days, day = index.numbers["days"], day_number(node.value)
        return (days > 0) & (days >= day if node.name == "after" else days < day)
    flags = np.zeros(index.pages.size, bool)
    flags[index.address_pages[site_addresses(index, node) & is_address_allowed]] = True
    return flags


def site_addresses(index: Index, node: Filter) -> Array:
    """A flag for every address that passes `site:` or `-site:`."""
    flags = np.zeros(len(index.address_pages), bool)
    for start, end in site_ranges(node.value, index.addresses.keys):
        flags[index.addresses.order[start:end]] = True
    return flags if node.name == "site" else ~flags


def filter_images(index: Index, is_address_allowed: Array, node: Filter) -> Array:
    """The file type is the image's own; the site, the language and the date are its page's."""
    if node.name == "filetype":
        return _with_filetype(index.image_filetypes, node.value).take(index.use_images)
    return filter_pages(index, is_address_allowed, node).take(index.use_pages)


def _with_filetype(labels: Labels, typed: str) -> Array:
    wanted = canonical_filetype(typed)
    return labels.where(lambda name: canonical_filetype(name) == wanted)
