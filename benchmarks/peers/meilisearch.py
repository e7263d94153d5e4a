"""Meilisearch with its default settings: words only, with typo tolerance, and the last word as a prefix."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.harness.servers import Server, connect, serving
from benchmarks.harness.work import program, scratch
from index_builder.records import read_pages

_WITH_SNIPPETS = {"attributesToCrop": "text:35", "attributesToHighlight": "text"}


class Meilisearch:
    def __init__(self, get: Callable[[str], bytes]) -> None:
        self._get = get

    def rank(self, query: str) -> list[str]:
        return [hit["url"] for hit in json.loads(self.search(query, {}))["hits"]]

    def search(self, query: str, options: dict[str, str] = _WITH_SNIPPETS) -> bytes:
        """The top 10. A page's whole text is not sent back."""
        parameters = {"q": query, "limit": 10, "attributesToRetrieve": "url,title", **options}
        return self._get(f"/indexes/pages/search?{urlencode(parameters)}")


@contextmanager
def meilisearch(records: Path) -> Iterator[Meilisearch]:
    pages = enumerate(read_pages(records))
    documents = [{"id": n, "url": page.url, "title": page.title, "text": page.text} for n, page in pages]
    command = [program("meilisearch", "conda-forge's meilisearch"), "--no-analytics", "--log-level=ERROR"]
    with (
        scratch() as folder,
        serving(lambda port: [*command, f"--http-addr=127.0.0.1:{port}"], folder) as server,
    ):
        _run_task(server, "PUT", "indexes/pages/settings/searchable-attributes", ["title", "text"])
        _run_task(server, "POST", "indexes/pages/documents?primaryKey=id", documents)
        with connect(server) as get:
            yield Meilisearch(get)


def _run_task(server: Server, method: str, path: str, body: object) -> None:
    def call(request: Request) -> Any:
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    headers = {"Content-Type": "application/json"}
    number = call(Request(server.url + path, json.dumps(body).encode(), headers, method=method))["taskUid"]
    while (task := call(Request(f"{server.url}tasks/{number}")))["status"] in ("enqueued", "processing"):
        time.sleep(0.2)
    if task["status"] != "succeeded":
        raise RuntimeError(f"Meilisearch failed: {task['error']}")
