"""What a crawl stores: records, the journal and generations. The index files are left to `format`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from index_builder.collection.collection import Collection

__all__ = ["Collection"]


def __getattr__(name: str) -> object:
    # A collection needs the rules, and the rules need this package's records.
    if name == "Collection":
        from index_builder.collection.collection import Collection

        return Collection
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
