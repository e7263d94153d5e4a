"""The registry of formats: which reader takes which type of file."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import cast

from scrapy_project.extraction.content_types import filetype_of
from scrapy_project.extraction.extracted import Extracted, Source, UnreadableError

Reader = Callable[[Source], Extracted]

# For each name in `index_builder.filetypes.FILETYPES`, the module whose `read` is its Reader.
READERS = {
    "html": ".html.reader",
    "txt": ".documents.txt",
    "pdf": ".documents.pdf",
    "docx": ".documents.docx",
    "pptx": ".documents.pptx",
    "xlsx": ".documents.xlsx",
}


def extract(url: str, body: bytes, content_type: str, agent: str = "Orbweb") -> Extracted:
    """Read a response. `content_type` is its whole Content-Type header, or empty. `agent` is the User-Agent."""
    filetype = "pdf" if body.startswith(b"%PDF-") else filetype_of(url, content_type)
    if filetype is None:
        raise UnreadableError(f"Files of type {content_type or 'unknown'} cannot be read.")
    read = _reader(filetype)
    try:
        extracted = read(Source(url, body, content_type, agent))
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:  # a damaged file can make the libraries raise anything
        raise UnreadableError(f"The {filetype.upper()} file is damaged or locked: {error}") from error
    extracted.page.filetype = filetype
    return extracted


@cache
def _reader(filetype: str) -> Reader:
    """Imported on first use: its libraries take a while to load, and most crawls need few of them."""
    return cast(Reader, import_module(READERS[filetype], __package__).read)
