"""Excel workbooks: each visible sheet under its name, with a line for each row."""

import warnings
from contextlib import closing
from datetime import datetime

from openpyxl import load_workbook

from scrapy_project.extraction.documents.draft import Draft
from scrapy_project.extraction.documents.office import unpack

_XML_BYTES = 256 << 20  # sheets are read as a stream, so they may be larger than other documents


def read(body: bytes, content_type: str) -> Draft:
    with (
        warnings.catch_warnings(action="ignore"),  # about features that saving the workbook would lose
        closing(load_workbook(unpack(body, _XML_BYTES), read_only=True, data_only=True)) as book,
    ):
        draft = Draft(book.properties.title or "", book.properties.subject or "", opens_with_title=False)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                draft.add(sheet.title, heading_level=2)
                sheet.reset_dimensions()  # those that a file declares are often wrong
                for row in sheet.iter_rows(values_only=True):
                    draft.add(" ".join([_shown(value) for value in row if value is not None]))
        return draft


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as Excel does, so that 0.1 + 0.2 is 0.3
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return str(value)
