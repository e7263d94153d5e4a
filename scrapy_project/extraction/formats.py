"""The registry of formats: which reader takes which type of file."""

import functools
import math
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import cast

from scrapy_project.extraction.extracted import Extracted, Source, UnreadableError
from scrapy_project.extraction.sniffing import sniff

Reader = Callable[[Source], Extracted]

# For each name in `index_builder.filetypes.FILETYPES`, the module whose `read` is its Reader.
READERS = {
    "html": ".html.reader",
    "txt": ".documents.txt",
    "md": ".documents.markdown",
    "csv": ".documents.csv",
    "pdf": ".documents.pdf.reader",
    "docx": ".documents.ooxml.docx",
    "pptx": ".documents.ooxml.pptx",
    "xlsx": ".documents.ooxml.xlsx",
    "doc": ".documents.binary.doc",
    "ppt": ".documents.binary.ppt",
    "xls": ".documents.binary.xls",
    "odt": ".documents.odf",
    "odp": ".documents.odf",
    "ods": ".documents.odf",
    "rtf": ".documents.rtf",
    "epub": ".documents.epub",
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
    source = Source(url, body, content_type, agent, headers or {}, exclude, seconds, cache)
    filetype = sniff(source)
    if filetype is None:
        raise UnreadableError(f"Files of type {content_type or 'unknown'} cannot be read.")
    read = _reader(filetype)
    try:
        extracted = read(source)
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
