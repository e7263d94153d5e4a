"""CSV and its kin with semicolons, tabs or bars: a line for each row."""

import csv
import re
from io import StringIO

from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.documents.txt import decode
from scrapy_project.extraction.extracted import Extracted, Source

_SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)"?[ \t]*[\r\n]', re.IGNORECASE)  # Excel's, which it does not show
_QUOTED = re.compile(r'"[^"]*"')
_SAMPLE_CHARACTERS = 1 << 14


def read(source: Source) -> Extracted:
    text = decode(source)
    if stated := _SEPARATOR_LINE.match(text):
        text = text[stated.end() :]
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    content = DocumentText(opens_with_title=False)
    delimiter = stated[1] if stated else _delimiter(text)
    for row in csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True):
        content.add(" ".join(row))
    return content.extracted(source)


def _delimiter(text: str) -> str:
    """The one that the most lines have. The comma loses a tie, since it is also in sentences and numbers."""
    lines = _QUOTED.sub("", text[:_SAMPLE_CHARACTERS]).splitlines()
    return max("\t;|,", key=lambda delimiter: sum(delimiter in line.strip() for line in lines))
