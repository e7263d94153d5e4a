"""PISA, a research engine for the top k by BM25. It has no positions, and does not count the matches."""

import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.harness.work import UnavailableError, cached
from index_builder.records import read_pages

ALGORITHMS = {
    "AND": ("block_max_ranked_and", "ranked_and"),
    "OR": ("block_max_maxscore", "maxscore", "block_max_wand", "wand"),
}


class Pisa:
    """It indexes title and text with English stemming, and keeps noise words, as Orbweb does."""

    def __init__(self, records: Path) -> None:
        if not find_spec("pyterrier_pisa"):
            raise UnavailableError("PISA is not installed. It comes with `pip install pyterrier-pisa`.")
        from pyterrier_pisa import PisaIndex

        def build(target: Path) -> None:
            PisaIndex(str(target), text_field="text").index(
                {"docno": page.url, "text": f"{page.title} {page.text}"} for page in read_pages(records)
            )

        folder = cached(f"indexes/pisa-{records.stem}", build, version=str(records.stat().st_mtime))
        self._index = PisaIndex(str(folder), stops="none")

    def fastest(self, operator: str, queries: list[str], rounds: int) -> tuple[float, str]:
        """The least mean time for a top 10, of all its algorithms with and without stored scores, and its name.

        It gets all the queries in one call, which spares it Python and pandas for each.
        """
        from pyterrier.new import queries as frame_of

        frame = frame_of([query.replace(" OR ", " ") for query in queries])
        timings = []
        for algorithm in ALGORITHMS[operator]:
            for is_stored in (False, True):
                retriever = self._index.bm25(
                    num_results=10, query_algorithm=algorithm, precompute_impact=is_stored
                )
                seconds = min(_seconds(retriever, frame) for _ in range(rounds))
                timings.append((seconds / len(queries), algorithm))
        return min(timings)


def _seconds(retriever: Any, frame: Any) -> float:
    start = time.perf_counter()
    hits = retriever.transform(frame)
    seconds = time.perf_counter() - start
    if len(hits) < len(frame):
        raise RuntimeError(f"PISA found {len(hits)} hits for {len(frame)} queries.")
    return seconds
