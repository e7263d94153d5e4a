"""Bytes in, page record out. Pure functions: fetching, and limits on time and memory, are the crawler's."""

from scrapy_project.extraction.content_types import (
    declared_type,
    filetype_of,
    is_document,
    names_unreadable_file,
)
from scrapy_project.extraction.extracted import Extracted, UnreadableError
from scrapy_project.extraction.formats import extract

__all__ = [
    "Extracted",
    "UnreadableError",
    "declared_type",
    "extract",
    "filetype_of",
    "is_document",
    "names_unreadable_file",
]
