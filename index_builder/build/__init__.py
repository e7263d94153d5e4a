"""Records in, an index out: runs are read apart, then merged with statistics of the whole collection."""

from index_builder.build.index import BuildSummary, TaskMap, build_index, warm_up

__all__ = ["BuildSummary", "TaskMap", "build_index", "warm_up"]
