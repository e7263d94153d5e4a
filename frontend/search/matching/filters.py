"""The `site:`, `filetype:` and `lang:` filters. Each gives a flag for every document."""

import numpy as np

from frontend.search.query.tree import Filter
from index_builder.arrays import Array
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
    flags = np.zeros(index.pages.size, bool)
    for start, end in site_ranges(node.value, index.addresses.keys):
        addresses = index.addresses.order[start:end]
        flags[index.address_pages[addresses[is_address_allowed[addresses]]]] = True
    return flags


def filter_images(index: Index, is_address_allowed: Array, node: Filter) -> Array:
    """The file type is the image's own; the site and the language are its page's."""
    if node.name == "filetype":
        return _with_filetype(index.image_filetypes, node.value).take(index.use_images)
    return filter_pages(index, is_address_allowed, node).take(index.use_pages)


def _with_filetype(labels: Labels, typed: str) -> Array:
    wanted = canonical_filetype(typed)
    return labels.where(lambda name: canonical_filetype(name) == wanted)
