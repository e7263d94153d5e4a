"""Reading pages and documents, on one core."""

import textwrap
import time
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from itertools import islice
from pathlib import Path

import docx
import openpyxl
import pptx
from playwright.sync_api import sync_playwright

from benchmarks.harness.corpus import corpus
from benchmarks.harness.indexes import title_of
from benchmarks.harness.manuals import MANUALS, RECORDS_URL, manual
from benchmarks.harness.report import duration, megabytes, print_table
from benchmarks.harness.work import cached, program
from scrapy_project.extraction import extract

_PARAGRAPHS = (20, 5000)


def run(size: int = 1500) -> None:
    print_table("Extraction, CPU time", ["Input", "Size", "Time", "Text a second"], _rows(size))


def _rows(size: int) -> Iterator[list[str]]:
    extract(RECORDS_URL, b"<p>", "text/html")  # loads the kernels
    for name in MANUALS:
        paths = sorted(manual(name).rglob("*.html"))
        sample = [
            (path.relative_to(manual(name)).as_posix(), path.read_bytes())
            for path in paths[:: 1 + len(paths) // size]
        ]
        yield _row(f"{title_of(name)}, mean page", sample)
    for filetype, write in _WRITERS.items():
        for count in _PARAGRAPHS:
            name = f"documents/{count}.{filetype}"
            body = cached(name, partial(_write_document, write, count)).read_bytes()
            extract(RECORDS_URL + name, body, "")  # loads its library
            yield _row(f"{filetype.upper()}, {count:,} paragraphs", [(name, body)])


def _row(what: str, files: list[tuple[str, bytes]]) -> list[str]:
    start = time.process_time()
    characters = sum(len(extract(RECORDS_URL + name, body, "").page.text) for name, body in files)
    seconds, size = time.process_time() - start, sum(len(body) for _, body in files)
    return [
        what,
        f"{size / len(files) / 1000:,.0f} kB",
        duration(seconds / len(files)),
        megabytes(characters / seconds),
    ]


def _write_document(write: Callable[[list[str], Path], None], count: int, target: Path) -> None:
    lines = (line for page in corpus(count) for line in page.text.split("\n") if len(line) > 100)
    write(list(islice(lines, count)), target)


def _write_pdf(paragraphs: list[str], target: Path) -> None:
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program("chromium", "Debian's chromium")).new_page()
        tab.set_content("".join(f"<p>{escape(text)}" for text in paragraphs))
        tab.pdf(path=target)


def _write_docx(paragraphs: list[str], target: Path) -> None:
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(str(target))


def _write_pptx(paragraphs: list[str], target: Path) -> None:
    deck = pptx.Presentation()
    for start in range(0, len(paragraphs), 10):
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = "\n".join(
            paragraphs[start : start + 10]
        )
    deck.save(str(target))


def _write_xlsx(paragraphs: list[str], target: Path) -> None:
    book = openpyxl.Workbook()
    for number, text in enumerate(paragraphs):
        book.active.append([number, *text.split(maxsplit=8)])
    book.save(target)


def _write_txt(paragraphs: list[str], target: Path) -> None:
    target.write_text("\n\n".join(map(textwrap.fill, paragraphs)), encoding="utf-8")


_WRITERS = {
    "pdf": _write_pdf,
    "docx": _write_docx,
    "pptx": _write_pptx,
    "xlsx": _write_xlsx,
    "txt": _write_txt,
}
