"""Excel workbooks: each visible sheet under its name, with a line for each row. Nothing hidden."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import cache
from typing import IO, Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import WorkSheetParser

from scrapy_project.extraction.documents.office import TRUE, unpack
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import Extracted, Source

_XML_BYTES = 256 << 20  # sheets are read as a stream, so they may be larger than other documents
_COLUMNS = 1 << 14
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
# In a number format: what is shown in place of the value or beside it, colours, and conditions.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+])[^][]*]', re.IGNORECASE)
_CONDITION = re.compile(r"\[[<=>]")  # chooses the section, in place of the number's sign
_PLACEHOLDER = re.compile(r"[0#?@a-z]", re.IGNORECASE)


def read(source: Source) -> Extracted:
    with (
        warnings.catch_warnings(action="ignore"),  # about features that saving the workbook would lose
        closing(load_workbook(unpack(source.body, _XML_BYTES), read_only=True, data_only=True)) as book,
    ):
        content = DocumentText(
            book.properties.title or "", book.properties.subject or "", opens_with_title=False
        )
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                content.add(sheet.title, heading_level=2)
                for values in _visible_rows(sheet):
                    content.add(" ".join(map(_shown, values)))
        return content.extracted(source.url)


def _visible_rows(sheet: Any) -> Iterator[list[object]]:
    """Uses the parser beneath openpyxl's read-only sheet, since the sheet itself does not tell what is hidden."""
    book = sheet.parent

    @cache
    def sections(style: int) -> list[bool]:
        cell = ReadOnlyCell(sheet, 0, 0, None, style_id=style)
        return _shown_sections((style < len(book._cell_styles) and cell.number_format) or "General")

    with sheet._get_source() as xml:
        waiting, merged, is_shown = _merged_ranges(xml), [], b""
        parser = WorkSheetParser(
            xml, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        for row, cells in parser.parse():
            is_shown = is_shown or _shown_columns(parser)
            if _is_hidden(parser.row_dimensions.pop(str(row), {}), "ht"):
                continue
            while waiting and waiting[-1][1] <= row:
                merged.append(waiting.pop())
            merged = [bounds for bounds in merged if bounds[3] >= row]
            covered = {at for left, top, right, _ in merged for at in range(left + (top == row), right + 1)}
            yield [
                value
                for cell in cells
                if (value := cell["value"]) is not None
                and is_shown[cell["column"]]
                and cell["column"] not in covered
                and (not cell["style_id"] or sections(cell["style_id"])[_section_of(value)])
            ]


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    """Of a row or a column. Those in a collapsed group, and those that a filter leaves out, are `hidden` too."""
    return attributes.get("hidden") in TRUE or float(attributes.get(size) or 1) == 0


def _shown_columns(parser: Any) -> bytes:
    """A flag for each column's number."""
    default_width = getattr(getattr(parser, "sheet_format", None), "defaultColWidth", None)
    flags = bytearray([default_width != 0]) * 2 * _COLUMNS
    for columns in parser.column_dimensions.values():
        first, end = int(columns["min"]), min(int(columns.get("max", columns["min"])), _COLUMNS) + 1
        flags[first:end] = bytes([not _is_hidden(columns, "width")]) * (end - first)
    return bytes(flags)


def _merged_ranges(xml: IO[bytes]) -> list[tuple[int, int, int, int]]:
    """Left, top, right and bottom, from the last row up. They follow the cells, so they take a pass of their own."""
    found, block = set(), b""
    while more := xml.read(1 << 20):
        block = block[-100:] + more
        found.update(_MERGED.findall(block))
    xml.seek(0)
    return sorted((range_boundaries(it.decode()) for it in found), key=lambda bounds: -bounds[1])


def _shown_sections(number_format: str) -> list[bool]:
    """Whether it shows a positive number, a negative one, zero, and text. `;;;` shows none."""
    sections = _LITERAL.sub("", number_format).split(";")
    shown = [bool(_PLACEHOLDER.search(section)) for section in sections]
    has_conditions = _CONDITION.search(number_format)
    numbers = [any(shown[:3])] * 3 if has_conditions else [*shown, shown[0], shown[0]][:3]
    return [*numbers, len(shown) < 4 or shown[3]]


def _section_of(value: object) -> int:
    if isinstance(value, str | bool):
        return 3
    return (value < 0) + 2 * (value == 0) if isinstance(value, int | float) else 0


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as Excel does, so that 0.1 + 0.2 is 0.3
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return str(value)
