"""Records in, an inverted index out. The steps are `segments`, `dictionary`, `graph` and `postings`.

`build_index` reads the segments, `merging` gathers them, and `corpus_builder` runs the other steps on their text.
"""

from index_builder.build.builder import BuildSummary, IndexBuilder, TaskMap, build_index, warm_up

__all__ = ["BuildSummary", "IndexBuilder", "TaskMap", "build_index", "warm_up"]
