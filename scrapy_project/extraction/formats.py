"""The registry of formats: which reader takes which type of file."""

import functools
import math
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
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


def extract(
    url: str,
    body: bytes,
    content_type: str,
    agent: str = "Orbweb",
    *,
    headers: dict[str, str] | None = None,
    exclude: tuple[str, ...] = (),
    seconds: float = math.inf,
    cache: Path | None = None,
) -> Extracted:
    """Read a response. `Source` describes the arguments."""
    filetype = "pdf" if body.startswith(b"%PDF-") else filetype_of(url, content_type)
    if filetype is None:
        raise UnreadableError(f"Files of type {content_type or 'unknown'} cannot be read.")
    read = _reader(filetype)
    try:
        extracted = read(Source(url, body, content_type, agent, headers or {}, exclude, seconds, cache))
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:  # a damaged file can make the libraries raise anything
        raise UnreadableError(f"The {filetype.upper()} file is damaged or locked: {error}") from error
    extracted.page.filetype = filetype
    return extracted


@functools.cache
def _reader(filetype: str) -> Reader:
    """Imported on first use: its libraries take a while to load, and most crawls need few of them."""
    return cast(Reader, import_module(READERS[filetype], __package__).read)
