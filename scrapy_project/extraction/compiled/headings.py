"""Headings, and the fragments that lead to them."""

from index_builder.jit.kernels import spliced
from scrapy_project.extraction.compiled import tags
from scrapy_project.extraction.compiled.attributes import ID
from scrapy_project.extraction.compiled.characters import NEWLINE, SPACE, count_characters
from scrapy_project.extraction.compiled.lexbor import value_of
from scrapy_project.extraction.compiled.sheet import (
    HEADINGS,
    LINES,
    Record,
    Sheet,
    put_number,
    put_string,
    put_whole,
)

_CHARACTERS = 1000  # what is longer has lost its end tag
_PILCROW = tuple("¶".encode())


@spliced
def end_heading(sheet: Sheet, heading: Record, parent: Record) -> None:
    """Its line has just been ended."""
    at, line, fragment = sheet.at, heading.line, sheet.at.fragment
    if line == sheet.counts[LINES] or (heading.kind == tags.TERM and not fragment):
        return
    if count_characters(sheet.strings[LINES], heading.start, at.line_start - 1) > _CHARACTERS:
        return
    _drop_pilcrows(sheet, heading)
    # Without one of its own it takes the id just before it. That of its section may be a line further up.
    is_in_target = at.target_line == line - 1 and parent.attributes[ID] == at.target
    if not fragment and (at.target_line == line or is_in_target):
        fragment = at.target
    at.target = 0
    put_string(sheet, HEADINGS, sheet.strings[LINES], heading.start, at.line_start - 1)
    put_whole(sheet, HEADINGS, value_of(fragment))
    put_number(sheet, HEADINGS, heading.kind - tags.HEADING + 1)
    put_number(sheet, HEADINGS, line)


@spliced
def _drop_pilcrows(sheet: Sheet, heading: Record) -> None:
    """From the end of the line, which keeps one if it has nothing else."""
    text, end = sheet.strings[LINES], sheet.at.line_start - 1
    while end > heading.start + 2 and text[end - 2] == _PILCROW[0] and text[end - 1] == _PILCROW[1]:
        end -= 3 if text[end - 3] == SPACE else 2
    text[end] = NEWLINE
    sheet.sizes[LINES] = sheet.numbers[LINES, heading.line] = sheet.at.line_start = end + 1
