"""The manuals' text as pages of other lengths."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.harness.corpus import prose
from benchmarks.harness.manuals import RECORDS_URL, manual_records
from benchmarks.harness.work import cached
from index_builder.records import Anchor, Page, encode_page, read_pages

_CUT_CHARACTERS = 2000
_SHEETS, _PARAGRAPHS, _PARAGRAPH_CHARACTERS = 30, 5, 600  # of a PDF, of a sheet, and of a paragraph


def cut_records(name: str) -> Path:
    """A manual cut into short pages. Unlike the generated ones, they have real sentences, code and repeats."""
    source = manual_records(name)
    pages = (piece for page in read_pages(source) for piece in _pieces(page))
    return _stored(f"records/cut-{name}.jsonl", pages, str(source.stat().st_mtime))


def long_records(count: int) -> Path:
    """Records like those of PDFs with 30 pages, of 15,000 words each."""
    return _stored(f"records/long-{count}.jsonl", _long_pages(count))


def _stored(name: str, pages: Iterable[Page], version: str = "") -> Path:
    def write(target: Path) -> None:
        with target.open("wb") as records:
            records.writelines(encode_page(page) + b"\n" for page in pages)

    return cached(name, write, version=version)


def _pieces(page: Page) -> Iterator[Page]:
    start = 0
    while start < len(page.text):
        end = f"{page.text}\n".find("\n", min(start + _CUT_CHARACTERS, len(page.text)))
        yield Page(url=f"{page.url}/{start}", title=page.title, text=page.text[start:end], lang=page.lang)
        start = end + 1


def _long_pages(count: int) -> Iterator[Page]:
    text, chance = prose(), random.Random(1)

    def stretch(size: int) -> str:
        start = text.find(" ", chance.randrange(len(text) - 2 * size)) + 1
        return text[start : text.find(" ", start + size)]

    for number in range(count):
        yield Page(
            url=f"{RECORDS_URL}reports/{number}.pdf",
            title=stretch(30),
            text="\n".join(stretch(_PARAGRAPH_CHARACTERS) for _ in range(_SHEETS * _PARAGRAPHS)),
            lang="en",
            filetype="pdf",
            anchors=[Anchor(f"page={sheet + 1}", sheet * _PARAGRAPHS) for sheet in range(_SHEETS)],
        )
