"""Unpacks gzip as it arrives. aiohttp and Scrapy both take a stream that was cut short for a whole one."""

import zlib
from collections.abc import Iterator

_GZIP = 16 + zlib.MAX_WBITS
_PIECE = 1 << 20


class GzipStream:
    def __init__(self) -> None:
        self._member = zlib.decompressobj(_GZIP)
        self._has_begun = False

    def unpack(self, data: bytes) -> Iterator[bytes]:
        self._has_begun = True
        while data:
            if self._member.eof:
                if not data.startswith(b"\x1f"):  # browsers ignore what a script has printed after the end
                    return
                self._member = zlib.decompressobj(_GZIP)
            yield self._member.decompress(data, _PIECE)
            data = self._member.unused_data if self._member.eof else self._member.unconsumed_tail

    def check_end(self) -> None:
        if self._has_begun and not self._member.eof:
            raise EOFError
