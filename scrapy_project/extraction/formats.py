"""Which reader takes which kind of file."""

from collections.abc import Callable
from importlib import import_module

from scrapy_project.extraction.documents.draft import Draft
from scrapy_project.extraction.extracted import Extracted, UnreadableError
from scrapy_project.extraction.filetypes import filetype_of


def extract(url: str, body: bytes, content_type: str, agent: str = "Orbweb") -> Extracted:
    """Read a response. `content_type` is its whole Content-Type header, or empty. `agent` is the User-Agent."""
    filetype = "pdf" if body.startswith(b"%PDF-") else filetype_of(url, content_type)
    if filetype is None:
        raise UnreadableError(f"Files of type {content_type or 'unknown'} cannot be read.")
    # Each reader's libraries take a while to load, and most processes need few of them or none.
    if filetype == "html":
        from scrapy_project.extraction.html import read_html

        return read_html(url, body, content_type, agent)
    read: Callable[[bytes, str], Draft] = import_module(f"{__package__}.documents.{filetype}").read
    try:
        return Extracted(read(body, content_type).page(url, filetype))
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:  # a damaged file can make these libraries raise anything
        raise UnreadableError(f"The {filetype.upper()} file is damaged or locked: {error}") from error
