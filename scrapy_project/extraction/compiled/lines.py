"""Where lines start and end."""

from index_builder.jit.kernels import inlined, wide
from scrapy_project.extraction.compiled.characters import NEWLINE, count_characters
from scrapy_project.extraction.compiled.sheet import LINES, LINK_LINES, Sheet, end_words, put_number


@inlined
def start_of(sheet: Sheet, line: int) -> int:
    return wide(sheet.numbers[LINES, line - 1]) if line else 0


@inlined
def end_line(sheet: Sheet) -> None:
    at = sheet.at
    if sheet.sizes[LINES] > at.line_start:
        end_words(sheet, LINES, NEWLINE)
        end = sheet.sizes[LINES]
        if at.linked and at.linked * 4 > count_characters(sheet.strings[LINES], at.line_start, end - 1) * 3:
            put_number(sheet, LINK_LINES, sheet.counts[LINES])
        put_number(sheet, LINES, end)
        at.line_start = end
    at.linked = 0
