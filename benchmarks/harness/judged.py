"""Collections with vectors, and queries whose right pages are known."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.indexes import orbweb
from benchmarks.harness.manuals import MANUALS, RECORDS_URL, manual_records
from benchmarks.harness.work import WORK, outside_data
from index_builder.records import encode_page, read_pages

# A manual's own index would give the answers away.
INDEX_PAGES = ("bookindex*", "genindex*", "py-modindex*", "search.html")


class Judged(NamedTuple):
    query: str
    right: list[str]  # a regular expression for each right page's URL or path

    def are_right(self, urls: list[str]) -> list[bool]:
        return [any(re.search(pattern, url) for pattern in self.right) for url in urls]


def judged(name: str) -> list[Judged]:
    lines = (outside_data() / f"judged/{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [
        Judged(query, [rf"^(http://[^/]*/)?{re.escape(path)}$" for path in paths.split()])
        for query, paths in (line.split("\t") for line in lines)
    ]


def school_queries() -> list[Judged]:
    lines = (outside_data() / "school/queries.tsv").read_text(encoding="utf-8").splitlines()
    return [Judged(query, [pattern]) for query, pattern in (line.split("\t") for line in lines)]


def with_vectors(name: str) -> Path:
    """A manual's or a judged collection's folder. It is kept, so that a later run embeds only changed passages."""
    folder = WORK / "judged" / name
    folder.mkdir(parents=True, exist_ok=True)
    source = manual_records(name) if name in MANUALS else outside_data() / f"judged/{name}.jsonl"
    with (folder / "records.jsonl").open("wb") as records:
        for page in read_pages(source):
            if not any(fnmatch(page.url.removeprefix(RECORDS_URL), each) for each in INDEX_PAGES):
                records.write(encode_page(page) + b"\n")
    orbweb("index", "records.jsonl", "--meaning", cwd=folder)
    return folder / "output"
