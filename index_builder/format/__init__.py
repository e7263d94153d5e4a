"""The index on disk: each stored structure in one file, its writer beside its reader."""

from index_builder.format.container import verify_index

__all__ = ["verify_index"]
