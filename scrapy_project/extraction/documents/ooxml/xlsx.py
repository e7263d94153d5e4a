"""Excel workbooks: each visible sheet under its name, with a line for each row. Nothing hidden."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from scrapy_project.extraction.documents.archive import Archive, XmlElement, stream_xml
from scrapy_project.extraction.documents.number_formats import BUILT_IN, NumberFormat, serial_number
from scrapy_project.extraction.documents.ooxml.package import (
    RELATIONSHIP_ID,
    TRUE,
    Part,
    hidden_shapes,
    open_package,
    raise_runs,
    remove,
)
from scrapy_project.extraction.documents.sheets import CellRange, Row, row_texts
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import Extracted, Source

_XML_BYTES = 256 << 20  # sheets are read as a stream, so they may be larger than other documents
_COLUMNS = 1 << 14
_X = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ROW, _VALUE, _INLINE, _TEXT = (_X + name for name in ("row", "v", "is", "t"))
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")
_ESCAPE = re.compile(r"_x([\dA-Fa-f]{4})_")


def read(source: Source) -> Extracted:
    part, properties = open_package(Archive(source.body, _XML_BYTES))
    content = DocumentText(properties, opens_with_title=False)
    book = part.xml()
    cells = _Cells(part, from_1904=any(it.get("date1904") in TRUE for it in book.iter(f"{_X}workbookPr")))
    for entry in book.iter(f"{_X}sheet"):
        if entry.get("state", "visible") == "visible" and (sheet := part.target(entry.get(RELATIONSHIP_ID))):
            content.add(_unescape(entry.get("name", "")), heading_level=2)
            xml = sheet.read()
            for text in row_texts(_visible_rows(xml, cells), _merged_ranges(xml)):
                content.add(text)
            for drawing in sheet.related("drawing"):
                remove(hidden_shapes(shapes := drawing.xml()))
                # A chart's labels are copies of cells, which may be hidden.
                for _, text in drawing.paragraphs(shapes, chart_labels=False):
                    content.add(text)
    return content.extracted(source)


class _Cells:
    """The strings and number formats that a workbook's cells refer to."""

    def __init__(self, book: Part, from_1904: bool) -> None:
        tables = book.related("sharedStrings")
        self._strings = [_string(it) for table in tables for it in stream_xml(table.read(), [f"{_X}si"])]
        styles = book.related_xml("styles")
        codes = {str(number): code for number, code in BUILT_IN.items()}
        codes |= {it.get("numFmtId"): it.get("formatCode") for it in styles.iterfind(f"{_X}numFmts/*")}
        parse = cache(lambda code: NumberFormat(code or "General", from_1904))
        self._general = parse("")
        self._formats = {
            str(number): parse(codes.get(style.get("numFmtId")))
            for number, style in enumerate(styles.iterfind(f"{_X}cellXfs/*"))
        }
        self._from_1904 = from_1904

    def shown(self, cell: XmlElement) -> str:
        for child in cell:
            if child.tag == _INLINE or (child.tag == _VALUE and child.text):
                break
        else:
            return ""
        kind, number_format = cell.get("t", "n"), self._formats.get(cell.get("s", "0"), self._general)
        if child.tag == _INLINE:
            return number_format.text(_string(child))
        if kind == "s":
            return number_format.text(self._strings[int(child.text)])
        if kind == "b":
            return number_format.text("TRUE" if child.text in TRUE else "FALSE")
        try:
            if kind == "n":
                return number_format.number(float(child.text))
            if kind == "d":
                return number_format.number(
                    serial_number(datetime.fromisoformat(child.text), self._from_1904)
                )
        except ValueError:  # some programs write text without saying so
            pass
        return number_format.text(_unescape(child.text))


def _string(item: XmlElement) -> str:
    if len(item) == 1 and (only := item[0]).tag == _TEXT:
        return _unescape(only.text or "")
    remove(item.iter(f"{_X}rPh"))  # a ruby reading
    raise_runs(
        it.getparent().getparent() for it in item.iter(f"{_X}vertAlign") if it.get("val") == "superscript"
    )
    return _unescape("".join(text.text or "" for text in item.iter(_TEXT)))


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _visible_rows(xml: bytes, cells: _Cells) -> Iterator[Row]:
    is_shown = bytearray([True]) * 2 * _COLUMNS
    row = 0
    for element in stream_xml(xml, [_ROW, f"{_X}col", f"{_X}sheetFormatPr"]):
        if element.tag == _ROW:
            row, column, texts = int(element.get("r") or row + 1), 0, []
            for cell in () if _is_hidden(element, "ht") else element:
                name = cell.get("r")
                column = _column_number(name.rstrip("0123456789")) if name else column + 1
                if is_shown[column] and (text := cells.shown(cell)):
                    texts.append((column, text))
            yield row, texts
        elif element.tag == f"{_X}col":
            first = int(element.get("min"))
            end = min(int(element.get("max", first)), _COLUMNS) + 1
            is_shown[first:end] = bytes([not _is_hidden(element, "width")]) * (end - first)
        elif _is_hidden(element, "defaultColWidth"):
            is_shown = bytearray(len(is_shown))


def _is_hidden(element: XmlElement, size: str) -> bool:
    """Of a row or a column. Those in a collapsed group, and those that a filter leaves out, are `hidden` too."""
    return element.get("hidden") in TRUE or float(element.get(size) or 1) == 0


@cache
def _column_number(letters: str) -> int:
    return sum((int(letter, 36) - 9) * 26**place for place, letter in enumerate(reversed(letters)))


def _merged_ranges(xml: bytes) -> Iterator[CellRange]:
    """They follow the cells, so they take a pass of their own."""
    for left, top, right, bottom in _MERGED.findall(xml):
        yield CellRange(int(top), _column_number(left.decode()), int(bottom), _column_number(right.decode()))
