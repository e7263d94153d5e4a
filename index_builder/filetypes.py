"""The types of file that Orbweb reads: one table for the crawler, the index and the `filetype:` filter."""

from typing import NamedTuple


class FileType(NamedTuple):
    extensions: tuple[str, ...]
    media_types: tuple[str, ...]  # the usual one first
    is_document: bool = False  # a file to download, such as a PDF, and no page of a site


_OFFICE = "application/vnd.openxmlformats-officedocument."

# By the name that a record's `filetype` holds. Each has a reader in `scrapy_project/extraction/formats.py`.
FILETYPES = {
    "html": FileType(("html", "htm", "xhtml"), ("text/html", "application/xhtml+xml")),
    "txt": FileType(("txt", "text", "md"), ("text/plain", "text/csv", "text/markdown")),
    "pdf": FileType(("pdf",), ("application/pdf", "application/x-pdf"), is_document=True),
    "docx": FileType(("docx",), (f"{_OFFICE}wordprocessingml.document",), is_document=True),
    "pptx": FileType(("pptx",), (f"{_OFFICE}presentationml.presentation",), is_document=True),
    "xlsx": FileType(("xlsx",), (f"{_OFFICE}spreadsheetml.sheet",), is_document=True),
}
BY_EXTENSION = {extension: name for name, it in FILETYPES.items() for extension in it.extensions}
BY_MEDIA_TYPE = {media_type: name for name, it in FILETYPES.items() for media_type in it.media_types}

_ALIASES = BY_EXTENSION | {"jpeg": "jpg"}  # an image's type is its extension


def canonical_filetype(typed: str) -> str:
    """The one name for a type or an extension, however it is written: `.HTM` is `html`, and `jpeg` is `jpg`."""
    name = typed.lstrip(".").lower()
    return _ALIASES.get(name, name)


def extension_of(url: str) -> str:
    """What follows the last dot of the URL's file name, in lower case."""
    start, slashes, rest = url.partition("#")[0].partition("?")[0].partition("://")
    path = rest.partition("/")[2] if slashes else start
    _, dot, extension = path.rpartition("/")[2].partition(";")[0].rpartition(".")
    return extension.lower() if dot else ""
