"""Whether the right page comes first on a real WordPress, a real wiki, and docs with versions and translations."""

import re
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import versioned_docs
from benchmarks.harness.indexes import orbweb
from benchmarks.harness.measure import run_command
from benchmarks.harness.report import print_table
from benchmarks.harness.servers import nginx
from benchmarks.harness.work import outside_data, program, scratch
from frontend import SearchEngine

# The measure knows these systems' addresses. Orbweb does not.
_SECONDARY = re.compile(
    r"/(tag|category|author|news)/|\d/\d{4}(/\d\d){0,2}/(page/\d+/)?$"  # listings
    r"|/pupils-at-|attachment_id="
    r"|[/=](Talk|Category|Special)(:|%3A)|redirect=no|/wiki/(Hours|Loans|Citing|EPQ|Photocopying)$"
)
_SERIES = ("sports day", "parents evening", "newsletter")
_HEADER = ["Measure", "Result"]


def run() -> None:
    with scratch() as folder:
        with running_school() as seeds:
            orbweb("crawl", *seeds, "--scope", "site", cwd=folder)
        print_table(
            "A school's WordPress and wiki", _HEADER, school_rows(SearchEngine.open(folder / "output"))
        )
    with scratch() as folder:
        versioned_docs.build(folder / "site")
        with nginx(folder / "site") as url:
            orbweb("crawl", url, "--scope", "site", cwd=folder)
        rows = docs_rows(SearchEngine.open(folder / "output"))
        print_table("MkDocs Material in two versions and two languages", _HEADER, rows)


@contextmanager
def running_school() -> Iterator[list[str]]:
    script = outside_data() / "school/setup.sh"
    program("php", "the packages that are listed at the top of school/setup.sh")
    with ExitStack() as probes:
        ports = [probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in "abc"]
    with TemporaryDirectory() as name:  # the path of a Unix socket must be short
        setup = ["env", f"STATE={name}/school", "bash", str(script)]
        try:
            run_command([*setup, *map(str, ports)], Path(name))
            yield [f"http://127.0.0.1:{ports[0]}/", f"http://127.0.0.1:{ports[1]}/wiki/Main_Page"]
        finally:
            run_command([*setup, "stop"], Path(name))


def school_rows(engine: SearchEngine) -> Iterator[list[str]]:
    lines = (outside_data() / "school/queries.tsv").read_text("utf-8").splitlines()
    right = dict(line.split("\t") for line in lines)
    found = {query: _urls(engine, query, 5) for query in right}
    is_right = {query: any(re.search(right[query], url) for url in found[query][:1]) for query in right}
    yield ["The right page is first", _share([*is_right.values()])]
    secondary = [bool(_SECONDARY.search(url)) for urls in found.values() for url in urls]
    yield ["Listing, attachment, talk and redirect pages in the top five", _share(secondary)]
    yield ["The newest post of a series is first", _share([is_right[query] for query in _SERIES])]


def docs_rows(engine: SearchEngine) -> Iterator[list[str]]:
    first, once = [], []
    for topic in versioned_docs.TOPICS:
        for language, query in (("en", topic.task), ("de", topic.german_task)):
            urls = _urls(engine, query, 8, language)
            wanted = f"/{versioned_docs.VERSIONS[-1]}/{language}/{topic.name}/"
            first.append(any(url.endswith(wanted) for url in urls[:1]))
            names = [url.split("/", 5)[-1] for url in urls]
            once.append(len(set(names)) == len(names))
    yield ["The task's page is first, in the newest version and the visitor's language", _share(first)]
    yield ["No page is in the top eight twice", _share(once)]


def _urls(engine: SearchEngine, query: str, limit: int, lang: str = "") -> list[str]:
    return [hit.url for hit in engine.search(query, limit=limit, match="auto", lang=lang).results]


def _share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / len(flags):.0%})"
