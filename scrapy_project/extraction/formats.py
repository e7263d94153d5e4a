"""Which reader takes which kind of file."""

from scrapy_project.extraction.extracted import Extracted, UnreadableError
from scrapy_project.extraction.filetypes import filetype_of
from scrapy_project.extraction.html import read_html


def extract(url: str, body: bytes, content_type: str) -> Extracted:
    """Read a response. `content_type` is its whole Content-Type header, or empty."""
    if filetype_of(url, content_type) == "html":
        return read_html(url, body, content_type)
    raise UnreadableError(f"Files of type {content_type or 'unknown'} cannot be read.")
