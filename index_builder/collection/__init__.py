"""What a crawl stores: the journal and generations. The index files are left to `format`."""

from index_builder.collection.collection import Collection

__all__ = ["Collection"]
