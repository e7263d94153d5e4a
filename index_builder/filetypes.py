"""The types of file that Orbweb reads: one table for the crawler, the index and the `filetype:` filter."""

from typing import NamedTuple


class FileType(NamedTuple):
    extensions: tuple[str, ...]
    media_types: tuple[str, ...]  # the usual one first
    is_document: bool = False  # a file to download, such as a PDF, and no page of a site


def _document(extensions: str, *media_types: str) -> FileType:
    return FileType(tuple(extensions.split()), media_types, is_document=True)


_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."

# By the name that a record's `filetype` holds. Each has a reader in `scrapy_project/extraction/formats.py`.
FILETYPES = {
    "html": FileType(("html", "htm", "xhtml"), ("text/html", "application/xhtml+xml")),
    "txt": FileType(("txt", "text"), ("text/plain",)),
    "md": FileType(("md", "markdown"), ("text/markdown", "text/x-markdown")),
    "csv": _document("csv tsv", "text/csv", "text/tab-separated-values", "text/x-csv", "application/csv"),
    "pdf": _document("pdf", "application/pdf", "application/x-pdf"),
    "docx": _document("docx docm dotx", f"{_OFFICE}wordprocessingml.document"),
    "pptx": _document("pptx pptm ppsx potx", f"{_OFFICE}presentationml.presentation"),
    "xlsx": _document("xlsx xlsm xltx", f"{_OFFICE}spreadsheetml.sheet"),
    "doc": _document("doc", "application/msword"),
    "ppt": _document("ppt pps", "application/vnd.ms-powerpoint"),
    "xls": _document("xls", "application/vnd.ms-excel"),
    "odt": _document("odt ott", f"{_OPEN_DOCUMENT}text"),
    "odp": _document("odp otp", f"{_OPEN_DOCUMENT}presentation"),
    "ods": _document("ods ots", f"{_OPEN_DOCUMENT}spreadsheet"),
    "rtf": _document("rtf", "application/rtf", "text/rtf"),
    "epub": _document("epub", "application/epub+zip"),
}
BY_EXTENSION = {extension: name for name, it in FILETYPES.items() for extension in it.extensions}
BY_MEDIA_TYPE = {media_type: name for name, it in FILETYPES.items() for media_type in it.media_types}

_ALIASES = BY_EXTENSION | {"jpeg": "jpg"}  # an image's type is its extension


def canonical_filetype(typed: str) -> str:
    """The one name for a type or an extension, however it is written: `.HTM` is `html`, and `jpeg` is `jpg`."""
    name = typed.lstrip(".").lower()
    return _ALIASES.get(name, name)


def recorded_filetype(recorded: str, url: str) -> str:
    """The type of a record. The URL decides if it has none, or if it has CSV or Markdown as `txt`, as older ones do."""
    if (recorded := recorded.lower()) not in ("", "txt"):
        return recorded
    named = BY_EXTENSION.get(extension_of(url), "html")
    return named if not recorded or named in ("csv", "md") else recorded


def extension_of(url: str) -> str:
    """What follows the last dot of the URL's file name, in lower case."""
    start, slashes, rest = url.partition("#")[0].partition("?")[0].partition("://")
    path = rest.partition("/")[2] if slashes else start
    _, dot, extension = path.rpartition("/")[2].partition(";")[0].rpartition(".")
    return extension.lower() if dot else ""
