"""Compound files, which hold named streams, and the properties that Office keeps in one of them."""

from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO
from struct import error as StructError
from struct import iter_unpack, unpack_from

from olefile import OleFileIO  # type: ignore[import-untyped]

from scrapy_project.extraction.documents.code_pages import decode
from scrapy_project.extraction.documents.properties import Properties

_CODE_PAGE, _TITLE, _SUBJECT, _CREATED, _SAVED = 1, 2, 3, 12, 13
_TEXT, _UTF_16, _TIME = 30, 31, 64  # types of value


class CompoundFile:
    def __init__(self, body: bytes) -> None:
        self._file, self._size = OleFileIO(BytesIO(body)), len(body)

    def __contains__(self, name: str) -> bool:
        return bool(self._file.exists(name))

    def stream(self, name: str) -> bytes:
        if self._file.get_size(name) > self._size:  # its sectors form a loop
            raise ValueError("a stream is longer than the file")
        return bytes(self._file.openstream(name).read())

    def properties(self) -> Properties:
        summary = {}
        with suppress(OSError, OverflowError, StructError):  # it has none, or they are damaged
            summary = _summary(self.stream("\x05SummaryInformation"))
        title, subject, saved, created = (summary.get(it, "") for it in (_TITLE, _SUBJECT, _SAVED, _CREATED))
        return Properties(title, subject, "", saved, created)


def _summary(stream: bytes) -> dict[int, str]:
    """The texts and times of a property set [MS-OLEPS]. olefile's own reader can loop for hours on a damaged one."""
    section = stream[unpack_from("<I", stream, 44)[0] :]
    offsets = dict(iter_unpack("<II", section[8 : 8 + 8 * unpack_from("<I", section, 4)[0]]))
    code_page = unpack_from("<4xH", section, offsets[_CODE_PAGE])[0] if _CODE_PAGE in offsets else 1252
    summary = {}
    for key in offsets.keys() & {_TITLE, _SUBJECT, _CREATED, _SAVED}:
        kind, size = unpack_from("<H2xI", section, offsets[key])
        value = section[offsets[key] + 8 :]
        if kind == _TEXT:
            summary[key] = decode(value[:size], code_page).partition("\0")[0]
        elif kind == _UTF_16:
            summary[key] = value[: 2 * size].decode("utf-16-le", "ignore").partition("\0")[0]
        elif kind == _TIME:
            seconds = unpack_from("<4xQ", section, offsets[key])[0] // 10**7
            summary[key] = f"{(datetime(1601, 1, 1) + timedelta(seconds=seconds)).isoformat()}Z"
    return summary
