"""Gives a page's record what the reading pane needs beside its lines: code, tables and numbered lists."""

from bisect import bisect_left
from typing import get_args

from index_builder.records import Cell, Gap, ListItem, ListStyle, Page, Table
from scrapy_project.extraction.html.kernels import buffers as rows
from scrapy_project.extraction.html.kernels.layout import CELL_FIELDS
from scrapy_project.extraction.html.parsed_page import ParsedPage

_STYLES = {ord(style): style for style in get_args(ListStyle)}


def add_layout(page: Page, parsed: ParsedPage) -> None:
    if code := parsed.entries(rows.CODE, 2):
        page.code = [(first, end) for first, end in code]
        numbers = parsed.numbers(rows.GAPS)
        page.gaps = list(map(Gap, numbers[::2], numbers[1::2], parsed.strings(rows.GAPS)))
    if items := parsed.entries(rows.LIST_ITEMS, 4):
        items.sort(key=lambda item: (item[0], -item[1]))
        page.list_items = [
            ListItem(first, end, number, _STYLES[style]) for first, end, number, style in items
        ]
    page.tables = _data_tables(page, parsed)


def _data_tables(page: Page, parsed: ParsedPage) -> list[Table]:
    """Not menus, nor those that arrange the page: of one row or column, or around a table or a top heading."""
    innermost = [
        (first_row, end_row, first, end)
        for first_row, end_row, first, end in parsed.entries(rows.TABLES, 4)
        if end_row > first_row + 1 and parsed.keeps_any(first, end)
    ]
    if not innermost:
        return []
    cells = [
        Cell(first, end, is_header > 0, width, height)
        for first, end, is_header, width, height in parsed.entries(rows.CELLS, CELL_FIELDS)
    ]
    all_rows = [cells[first:end] for first, end in parsed.entries(rows.TABLE_ROWS, 2)]
    titles = [heading.line for heading in page.headings if heading.level <= 2]
    tables = (
        list(filter(None, all_rows[first_row:end_row]))
        for first_row, end_row, first, end in innermost
        if bisect_left(titles, first) == bisect_left(titles, end)
    )
    return [table for table in tables if sum(map(len, table)) > len(table) > 1]
