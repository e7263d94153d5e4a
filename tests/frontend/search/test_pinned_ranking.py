"""Pins the order and the scores of some searches, so that no weight changes by accident.

After a change that is meant, and measured with `benchmarks/relevance.py`, write the file anew:

    python -m tests.frontend.search.test_pinned_ranking
"""

import random
import tempfile
from pathlib import Path

from frontend import SearchEngine
from tests.frontend.search.generating import random_pages
from tests.publishing import publish_pages

PINNED = Path(__file__).with_name("pinned_ranking.tsv")
QUERIES = [
    *["cat", "dogs", "fish", "bird", "run", "map", "modele", "zebra", "小猫", "книга", "os.path.join", "ca*"],
    *["cat dog", "red fish", "the running bird", "dog dog fish", '"cat cats"', "red OR mail OR retry"],
]


def rankings(folder):
    engine = SearchEngine.open(publish_pages(folder, random_pages(random.Random(7), 150)))
    for kind in ("web", "images"):
        for query in QUERIES:
            hits = engine.search(query, type=kind, snippets=False).results
            yield "\t".join([kind, query, *(f"{hit.url.rpartition('/')[2]} {hit.score}" for hit in hits)])


def test_order_and_scores_are_as_pinned(tmp_path):
    assert list(rankings(tmp_path)) == PINNED.read_text("utf-8").splitlines()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PINNED.write_text("".join(f"{line}\n" for line in rankings(Path(scratch))), "utf-8")
