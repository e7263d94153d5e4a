"""Excel 95 to 2003: each visible sheet under its name, with a line for each row. Nothing hidden."""

from collections.abc import Iterator
from functools import cache
from io import StringIO
from itertools import pairwise
from struct import unpack_from
from typing import Any

import xlrd  # type: ignore[import-untyped]

from scrapy_project.extraction.documents.binary.compound import CompoundFile
from scrapy_project.extraction.documents.binary.drawings import CLIENT_TEXTBOX, shapes
from scrapy_project.extraction.documents.number_formats import BUILT_IN, NumberFormat
from scrapy_project.extraction.documents.sheets import CellRange, Row, row_texts
from scrapy_project.extraction.documents.superscripts import raised
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import LOCKED, Extracted, Source, UnreadableError

_BOF, _EOF, _FILE_PASS, _BOUND_SHEET, _CONTINUE = 0x809, 0xA, 0x2F, 0x85, 0x3C
_DRAWING, _OBJECT, _TEXT_OBJECT = 0xEC, 0x5D, 0x1B6
_COMMENT = 0x19  # a type of object
_SUPERSCRIPT = 1


def read(source: Source) -> Extracted:
    file = CompoundFile(source.body)
    stream = file.stream("Workbook" if "Workbook" in file else "Book")
    header = list(_records(stream, 0))
    if any(kind == _FILE_PASS for kind, _ in header):
        raise UnreadableError(LOCKED)
    starts = [unpack_from("<I", data)[0] for kind, data in header if kind == _BOUND_SHEET and data[5] == 0]
    content = DocumentText(file.properties(), opens_with_title=False)
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True, "logfile": StringIO()}
    with xlrd.open_workbook(file_contents=stream, **options) as book:
        formats = _number_formats(book)
        for number, start in enumerate(starts):
            sheet = book.sheet_by_index(number)
            if not sheet.visibility:
                content.add(sheet.name, heading_level=2)
                merged = (
                    CellRange(top, left, end - 1, right - 1) for top, end, left, right in sheet.merged_cells
                )
                for text in (*row_texts(_visible_rows(sheet, formats), merged), *_drawn_texts(stream, start)):
                    content.add(text)
            book.unload_sheet(number)
    return content.extracted(source)


def _number_formats(book: Any) -> list[NumberFormat]:
    """One for each cell style."""

    @cache
    def parse(key: int) -> NumberFormat:
        code = BUILT_IN.get(key) or (key in book.format_map and book.format_map[key].format_str)
        return NumberFormat(code or "General", bool(book.datemode))

    return [parse(style.format_key) for style in book.xf_list]


def _visible_rows(sheet: Any, formats: list[NumberFormat]) -> Iterator[Row]:
    hidden = {number for number, it in sheet.colinfo_map.items() if it.hidden or not it.width}
    for row in range(sheet.nrows):
        if (info := sheet.rowinfo_map.get(row)) and (
            info.hidden or (info.height_mismatch and not info.height)
        ):
            continue
        texts = []
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if value == "" or column in hidden or kind == xlrd.XL_CELL_ERROR:
                continue
            number_format = formats[sheet.cell_xf_index(row, column)]
            if kind == xlrd.XL_CELL_TEXT:
                runs = sheet.rich_text_runlist_map.get((row, column))
                texts.append(
                    (column, number_format.text(_with_runs(value, runs, sheet.book) if runs else value))
                )
            elif kind == xlrd.XL_CELL_BOOLEAN:
                texts.append((column, number_format.text("TRUE" if value else "FALSE")))
            else:
                texts.append((column, number_format.number(value)))
        yield row, texts


def _with_runs(text: str, runs: list[tuple[int, int]], book: Any) -> str:
    """Each run is its start and its font."""
    return text[: runs[0][0]] + "".join(
        raised(text[start:end])
        if any(it.escapement == _SUPERSCRIPT for it in book.font_list[font : font + 1])
        else text[start:end]
        for (start, font), (end, _) in pairwise([*runs, (len(text), 0)])
    )


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Those of one sheet, or of the workbook's header, without those of the charts inside it."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        depth += (kind == _BOF) - (kind == _EOF)
        if depth <= 0:
            return
        if depth == 1:
            yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _drawn_texts(stream: bytes, start: int) -> Iterator[str]:
    """The text of a sheet's shapes, which xlrd does not read. Comments are left out."""
    drawing, texts = bytearray(), []
    is_comment, missing = False, 0
    for kind, data in _records(stream, start):
        if kind == _DRAWING:
            drawing += data
        elif kind == _OBJECT:
            is_comment = data[4:5] == bytes([_COMMENT])
        elif kind == _TEXT_OBJECT:
            missing = 0 if is_comment else unpack_from("<H", data, 10)[0]
            texts.append("")
        elif kind == _CONTINUE and missing > 0:
            texts[-1] += data[1:].decode("utf-16-le" if data[0] else "latin-1", "ignore")
            missing -= (len(data) - 1) // (2 if data[0] else 1)
    boxes = iter(texts)  # in the order of the shapes that have one
    for shape in shapes(memoryview(drawing)):
        text = next(boxes, "") if any(shape.record.find(CLIENT_TEXTBOX)) else shape.word_art
        if not shape.is_hidden:
            yield from text.split("\n")
