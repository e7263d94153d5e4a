"""A program that compiles the kernels, by reading, indexing and searching a page of its own.

Without an argument it compiles them all. `index_builder.jit.precompilation` starts it with a number, and then it
ends when its standard input does. With 0 it makes a snippet before it ranks, which a search does last.
"""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from frontend.operations.rebuild import rebuild
from frontend.search.deadline import NO_DEADLINE
from frontend.search.engine import SearchEngine
from frontend.search.generation import OpenGeneration
from frontend.search.matching.weighting import weigh
from frontend.search.query.parser import parse
from frontend.search.searcher import Searcher
from frontend.search.snippets.passages import passages_of
from index_builder import build
from index_builder.collection import Collection
from index_builder.parent_watch import end_when_closed
from index_builder.records import Image, Page, encode_page
from scrapy_project.workers import reading


def main(starts_with_snippets: bool) -> None:
    build.warm_up()
    with TemporaryDirectory(prefix="orbweb-") as folder, chdir(folder):  # away from the user's settings
        page = Page(url="http://a.test/", text="word", images=[Image("http://a.test/b", "word")])
        Path("page.jsonl").write_bytes(encode_page(page))
        generation = rebuild(Collection(), [Path("page.jsonl")]).published.generation
        engine = SearchEngine.open(follow=False)
        searcher = Searcher(OpenGeneration(generation), engine.blacklists, 0)
    if starts_with_snippets:
        # With no words, or this would wait for the kernels of matching, which a search is compiling.
        slots = weigh(searcher.query(parse("", 1)), searcher.matcher(False, NO_DEADLINE).lookup).slots
        passages_of(searcher.reader.pages.corpus, slots, np.zeros(1, np.int64), NO_DEADLINE)
    engine.search("word")
    engine.warm_up()


if __name__ == "__main__":
    if sys.argv[1:]:
        end_when_closed(sys.stdin.fileno())
    else:
        reading.warm_up()
    main(sys.argv[1:] == ["0"])
