"""Reading pages and documents, on one core."""

import csv
import subprocess
import textwrap
import time
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from itertools import islice
from pathlib import Path

import anydoc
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
_LEAST_SECONDS = 0.3  # of each measurement
# The formats that LibreOffice saves, and the one that each is saved from.
_SAVED_FROM = {
    **dict.fromkeys(("doc", "odt", "rtf", "epub"), "docx"),
    **dict.fromkeys(("ppt", "odp"), "pptx"),
    **dict.fromkeys(("xls", "ods"), "xlsx"),
}


def run(size: int = 1500) -> None:
    print_table(
        "Extraction, CPU time", ["Input", "Size", "Time", "Text a second", "anydoc's time"], _rows(size)
    )


def _rows(size: int) -> Iterator[list[str]]:
    for name in MANUALS:
        paths = sorted(manual(name).rglob("*.html"))
        sample = [
            (path.relative_to(manual(name)).as_posix(), path.read_bytes())
            for path in paths[:: 1 + len(paths) // size]
        ]
        yield [*_row(f"{title_of(name)}, mean page", sample), ""]
    for filetype in (*_WRITERS, *_SAVED_FROM):
        for count in _PARAGRAPHS:
            body = _document(filetype, count).read_bytes()
            row = _row(f"{filetype.upper()}, {count:,} paragraphs", [(f"a.{filetype}", body)])
            yield [*row, _anydoc_time(body, filetype)]


def _row(what: str, files: list[tuple[str, bytes]]) -> list[str]:
    def read() -> int:
        return sum(len(extract(RECORDS_URL + name, body, "").page.text) for name, body in files)

    seconds, size = _seconds(read), sum(len(body) for _, body in files)
    return [
        what,
        f"{size / len(files) / 1000:,.0f} kB",
        duration(seconds / len(files)),
        megabytes(read() / seconds),
    ]


def _anydoc_time(body: bytes, filetype: str) -> str:
    """`ocr="reject"` keeps its hosted service off."""
    if not (known := anydoc.format_from_extension(filetype)):
        return ""
    return duration(_seconds(partial(anydoc.to_markdown_bytes, body, known, ocr="reject")))


def _seconds(read: Callable[[], object]) -> float:
    read()  # loads its library
    start, calls = time.process_time(), 0
    while (spent := time.process_time() - start) < _LEAST_SECONDS:
        read()
        calls += 1
    return spent / calls


def _document(filetype: str, count: int) -> Path:
    def write(target: Path) -> None:
        if filetype in _SAVED_FROM:
            _convert(_document(_SAVED_FROM[filetype], count), filetype, target)
        else:
            lines = (line for page in corpus(count) for line in page.text.split("\n") if len(line) > 100)
            _WRITERS[filetype](list(islice(lines, count)), target)

    return cached(f"documents/{count}.{filetype}", write)


def _convert(source: Path, filetype: str, target: Path) -> None:
    profile = f"-env:UserInstallation={target.with_name('profile').as_uri()}"
    options = [profile, "--headless", "--convert-to", filetype, "--outdir", str(target.parent)]
    subprocess.run([program("soffice", "LibreOffice"), *options, source], check=True, capture_output=True)
    target.with_name(f"{source.stem}.{filetype}").rename(target)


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


def _write_csv(paragraphs: list[str], target: Path) -> None:
    with target.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(text.split(maxsplit=8) for text in paragraphs)


_WRITERS = {
    "pdf": _write_pdf,
    "docx": _write_docx,
    "pptx": _write_pptx,
    "xlsx": _write_xlsx,
    "txt": _write_txt,
    "md": _write_txt,
    "csv": _write_csv,
}
