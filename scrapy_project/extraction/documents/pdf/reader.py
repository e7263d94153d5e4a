"""PDF: the text of each page, with an anchor that opens the file there."""

import re
import time
from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from index_builder.records import Anchor
from scrapy_project.extraction.documents.paragraphs import unwrap
from scrapy_project.extraction.documents.pdf.annotations import draw_annotations
from scrapy_project.extraction.documents.pdf.glyphs import Glyphs
from scrapy_project.extraction.documents.pdf.hyphens import BREAK, Hyphens
from scrapy_project.extraction.documents.pdf.ocr import read_scans
from scrapy_project.extraction.documents.pdf.strings import pdf_string
from scrapy_project.extraction.documents.properties import Properties, is_real_title
from scrapy_project.extraction.documents.text import DocumentText, clean
from scrapy_project.extraction.extracted import LOCKED, Extracted, Source, UnreadableError

_NUMBERING = re.compile(r"^[\d. ]+")
_LINE_END_HYPHEN = re.compile(r"(?<=\w)-\n(?=\w)")
_OCR_SHARE = 0.8  # of the time limit; the rest is for the work that follows
_STAMP_CHARACTERS = 80  # a scanner may add its name, a date or a page number as text
_OUTLINED_TEXT_OBJECTS = 50  # a page with no text and this many shapes may have its letters drawn as shapes


class _Page(NamedTuple):
    text: str
    largest_lines: str
    is_picture: bool
    has_unmapped: bool


def read(source: Source) -> Extracted:
    deadline = time.monotonic() + _OCR_SHARE * source.seconds
    with closing(_open(source.body)) as pdf:
        pages = _read_pages(pdf)
        if any(page.has_unmapped for page in pages):
            pages = _read_with_ligatures(source.body) or pages
        content = DocumentText(_properties(pdf, source.body), shown_title=pages[0].largest_lines)
        bookmarks, texts = _bookmarks(pdf), [page.text for page in pages]
        # A picture with a few words on it is a scan only if all pages are so. Otherwise it is a cover or a slide.
        are_all_pictures = all(page.is_picture or not page.text.strip() for page in pages)
        scans = [
            at
            for at, page in enumerate(pages)
            if page.is_picture and (are_all_pictures or not page.text.strip())
        ]
        recognized = read_scans(pdf, scans, source, deadline) if scans else {}
    for index, text in recognized.items():
        text = _LINE_END_HYPHEN.sub(BREAK, text)
        texts[index] = text if clean(texts[index]) in clean(text) else f"{text}\n\n{texts[index]}"
    hyphens = Hyphens(texts)
    for index, text in enumerate(texts):
        _add_page(content, index, *hyphens.mend(text), bookmarks.get(index, {}))
    extracted = content.extracted(source)
    extracted.unread_scans = len(scans) - len(recognized)
    return extracted


def _open(body: bytes) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableError(LOCKED) from error
        raise
    if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        pdf.init_forms()  # draws the fields that were saved with a value alone
    return pdf


def _read_pages(pdf: pypdfium2.PdfDocument) -> list[_Page]:
    pages = []
    for index in range(len(pdf)):
        with closing(draw_annotations(pdf, index)) as page, closing(page.get_textpage()) as text_page:
            glyphs = Glyphs(text_page)
            text = glyphs.text()
            is_picture = len(text) < _STAMP_CHARACTERS and _is_picture(page, has_text=bool(text.strip()))
            pages.append(
                _Page(text, "" if index else glyphs.largest_lines(), is_picture, glyphs.has_unmapped)
            )
    return pages


def _read_with_ligatures(body: bytes) -> list[_Page]:
    from scrapy_project.extraction.documents.pdf.objects import with_ligatures_mapped

    if not (mended := with_ligatures_mapped(body)):
        return []
    with closing(_open(mended)) as pdf:
        return _read_pages(pdf)


def _is_picture(page: pypdfium2.PdfPage, has_text: bool) -> bool:
    objects = list(page.get_objects())
    images = [it for it in objects if it.type == raw.FPDF_PAGEOBJ_IMAGE]
    if not has_text:
        return bool(images) or len(objects) >= _OUTLINED_TEXT_OBJECTS
    width, height = page.get_size()
    area = sum(
        (right - left) * (top - bottom) for left, bottom, right, top in (it.get_bounds() for it in images)
    )
    return bool(area > width * height / 2)


def _add_page(
    content: DocumentText, index: int, text: str, other_spellings: list[str], levels: dict[str, int]
) -> None:
    lines = [clean(line) for line in text.splitlines()]
    if any(lines):
        content.anchors.append(Anchor(f"page={index + 1}", len(content.lines)))
    headings = {line: level for line in lines if levels and (level := levels.get(_unnumbered(line)))}
    for paragraph in unwrap(lines, headings):
        content.add(paragraph, headings.get(paragraph))
    content.add_boilerplate(other_spellings)


def _properties(pdf: pypdfium2.PdfDocument, body: bytes) -> Properties:
    title, subject, modified, created = (
        pdf_string(raw.FPDF_GetMetaText, pdf, key)
        for key in (b"Title", b"Subject", b"ModDate", b"CreationDate")
    )
    if not is_real_title(clean(title)) and b"/Metadata" in body:
        from scrapy_project.extraction.documents.pdf.objects import xmp_title

        title = xmp_title(body)
    return Properties(title, subject, pdf_string(raw.FPDFCatalog_GetLanguage, pdf), modified, created)


def _bookmarks(pdf: pypdfium2.PdfDocument) -> dict[int, dict[str, int]]:
    """For each page, the headings that the outline leads to, and their levels."""
    bookmarks: dict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in pdf.get_toc():
        if (destination := bookmark.get_dest()) and (
            title := _unnumbered(clean(pdf_string(raw.FPDFBookmark_GetTitle, bookmark)))
        ):
            bookmarks[destination.get_index()][title] = bookmark.level + 1
    return bookmarks


def _unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading).casefold()
