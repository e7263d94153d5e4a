"""Pagefind: its indexer over a folder of pages, and its own search library in Chromium for queries."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pagefind_bin import get_executable  # type: ignore[import-untyped]
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness.measure import Usage, run_command
from benchmarks.harness.servers import nginx
from benchmarks.harness.work import program

_SEARCH = """async ([query, limit]) => {
    const pagefind = await import("/pagefind/pagefind.js");
    const found = await pagefind.search(query);
    const pages = await Promise.all(found.results.slice(0, limit).map(result => result.data()));
    return pages.map(page => page.raw_url.slice(1));
}"""


def build(site: Path, folder: Path) -> Usage:
    """One English index, also where the pages declare no language."""
    folder.mkdir(parents=True)
    (folder / "index.html").write_text('<!doctype html><html lang="en"><title>Search</title>')
    options = ["--force-language", "en", "--keep-index-url", "--quiet"]
    return run_command([get_executable(), "--site", site, "--output-path", folder / "pagefind", *options])


class Pagefind:
    def __init__(self, tab: Page) -> None:
        self._tab = tab

    def rank(self, text: str, *, limit: int = 10) -> list[str]:
        """The best pages for plain words, as paths from the site's root. It always asks for all words."""
        return list(self._tab.evaluate(_SEARCH, [text, limit]))


@contextmanager
def open_pagefind(folder: Path) -> Iterator[Pagefind]:
    chromium = program("chromium", "Debian's chromium")
    with nginx(folder) as url, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        tab.goto(url)
        yield Pagefind(tab)
