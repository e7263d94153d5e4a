"""What kind of file a response holds, once its bytes are there. They outrank its name and its declared type."""

import re
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

from index_builder.filetypes import BY_EXTENSION, BY_MEDIA_TYPE
from scrapy_project.extraction.content_types import UNKNOWN, file_name, filetype_of
from scrapy_project.extraction.extracted import LOCKED, Source, UnreadableError

_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,99}(?:(?P<pdf>%PDF-)|(?P<rtf>\{\\rtf))")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe)?[\s\0]*<")
_HTML = re.compile(rb"<(?:!doctype html|html|head|body|meta|table)\b", re.IGNORECASE)
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_ZIP_FOLDERS = {"word": "docx", "ppt": "pptx", "xl": "xlsx"}
_STREAMS = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls", "Book": "xls"}


def sniff(source: Source) -> str | None:
    body = source.body
    if signature := _SIGNATURE.match(body):
        return signature.lastgroup
    if filetype := _by_container(body):
        return filetype
    expected = filetype_of(source.url, source.content_type)
    is_markup = _MARKUP.match(body, 0, 1024)
    if expected == "html" and is_markup:
        return expected
    named = BY_EXTENSION.get(file_name(source.url, source.headers).rpartition(".")[2].lower())
    if expected in ("html", "txt", "md"):
        return named if named in ("csv", "md") else expected
    # Many programs export HTML under the name of a Word or Excel file, and CSV under Excel's.
    if expected and is_markup and _HTML.search(body[:2048].replace(b"\0", b"")):
        return "html"
    if (
        expected == "xls"
        and not is_markup
        and not body.startswith((_COMPOUND_FILE, b"PK\3\4", b"\t\x08", b"MIME-"))
    ):
        return "csv"
    return None if expected == UNKNOWN else expected


def _by_container(body: bytes) -> str | None:
    if body.startswith(b"PK\3\4"):
        with suppress(Exception), ZipFile(BytesIO(body)) as archive:  # the reader reports any damage
            names = archive.namelist()
            if "mimetype" in names:
                with archive.open("mimetype") as member:
                    filetype = BY_MEDIA_TYPE.get(member.read(100).decode().strip().removesuffix("-template"))
                return filetype if filetype in ("odt", "odp", "ods", "epub") else None
            if "[Content_Types].xml" in names:
                return next(filter(None, (_ZIP_FOLDERS.get(name.partition("/")[0]) for name in names)), None)
    elif body.startswith(_COMPOUND_FILE):
        from olefile import OleFileIO  # type: ignore[import-untyped]

        streams = []
        with suppress(Exception), OleFileIO(BytesIO(body)) as file:
            streams = [name for name in (*_STREAMS, "EncryptedPackage") if file.exists(name)]
        if "EncryptedPackage" in streams:
            raise UnreadableError(LOCKED)
        return _STREAMS[streams[0]] if streams else None
    return None
