"""PDF: the text of each page, with an anchor that opens the file there."""

import ctypes
import re
from collections import defaultdict
from contextlib import closing

import pypdfium2

from index_builder.records import Anchor
from scrapy_project.extraction.documents.paragraphs import unwrap
from scrapy_project.extraction.documents.text import DocumentText, clean
from scrapy_project.extraction.extracted import Extracted, Source

_BROKEN_WORD = re.compile(r"[\x02\ufffe]")  # PDFium's mark for a hyphen at the end of a line
_NUMBERING = re.compile(r"^[\d. ]+")


def read(source: Source) -> Extracted:
    with closing(pypdfium2.PdfDocument(source.body)) as pdf:
        content = DocumentText(
            pdf.get_metadata_value("Title"), pdf.get_metadata_value("Subject"), _language(pdf)
        )
        bookmarks = _bookmarks(pdf)
        for index in range(len(pdf)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
                lines = [clean(line) for line in _mend_words(text.get_text_range()).splitlines()]
            if any(lines):
                content.anchors.append(Anchor(f"page={index + 1}", len(content.lines)))
            levels = bookmarks.get(index, {})
            headings = {line: level for line in lines if levels and (level := levels.get(_unnumbered(line)))}
            for paragraph in unwrap(lines, headings):
                content.add(paragraph, headings.get(paragraph))
        return content.extracted(source.url)


def _mend_words(text: str) -> str:
    """A hyphen at a line's end goes, unless a capital or a digit follows it, as in "non-European"."""
    first, *others = _BROKEN_WORD.split(text)
    return first + "".join(piece if piece[:1].islower() else f"-{piece}" for piece in others)


def _bookmarks(pdf: pypdfium2.PdfDocument) -> dict[int, dict[str, int]]:
    """For each page, the headings that the outline leads to, and their levels."""
    bookmarks: dict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in pdf.get_toc():
        if (destination := bookmark.get_dest()) and (title := _unnumbered(clean(bookmark.get_title()))):
            bookmarks[destination.get_index()][title] = bookmark.level + 1
    return bookmarks


def _unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading).casefold()


def _language(pdf: pypdfium2.PdfDocument) -> str:
    buffer = (ctypes.c_ushort * 64)()
    pypdfium2.raw.FPDFCatalog_GetLanguage(pdf, buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "ignore")
