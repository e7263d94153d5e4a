"""The [search] table of `orbweb.toml`."""

from typing import Annotated

import msgspec

Positive = Annotated[int, msgspec.Meta(ge=1)]


class SearchSettings(msgspec.Struct, frozen=True):
    query_characters: Positive = 2048
    query_depth: Annotated[int, msgspec.Meta(ge=1, le=64)] = 16
    result_depth: Positive = 10_000
    cache_size: Annotated[int, msgspec.Meta(ge=0)] = 1024
