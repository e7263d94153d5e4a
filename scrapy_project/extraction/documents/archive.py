"""Zip archives of XML, read within a limit on what they unpack to."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO
from typing import Any
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from lxml import etree  # type: ignore[import-untyped]

from scrapy_project.extraction.extracted import LOCKED, UnreadableError

XmlElement = Any  # lxml comes without types

_PARSING = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}


class Archive:
    def __init__(self, body: bytes, limit: int = 64 << 20) -> None:
        self._zip = ZipFile(BytesIO(body))
        self._members = {it.filename.lower().replace("\\", "/"): it for it in self._zip.infolist()}
        self._limit = self._bytes_left = limit
        self._check(sum(it.file_size for name, it in self._members.items() if name.endswith(".xml")))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        """A member counts toward the limit each time that it is read."""
        member = self._members[name.lower()]
        if member.flag_bits & 1:
            raise UnreadableError(LOCKED)
        if member.compress_type not in (ZIP_DEFLATED, ZIP_STORED):
            raise ValueError("it uses an unusual compression")
        self._check(member.file_size)
        self._bytes_left -= member.file_size
        with self._zip.open(member) as file:
            # Reading in one go would inflate all of a member that understates its size.
            return b"".join(iter(partial(file.read, 1 << 20), b""))

    def xml(self, name: str) -> XmlElement:
        """A missing member gives an empty element."""
        return parse_xml(self.read(name) if name in self else b"<missing/>")

    def _check(self, size: int) -> None:
        if size > self._bytes_left:
            raise UnreadableError(f"The file unpacks to more than {self._limit >> 20} MiB.")


def member_name(base: str, reference: str) -> str:
    """The member that a relative URL in the member `base` leads to."""
    path = posixpath.join("/", posixpath.dirname(base), unquote(reference.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def parse_xml(xml: bytes) -> XmlElement:
    return etree.fromstring(xml, etree.XMLParser(**_PARSING))


def stream_xml(xml: bytes, tags: Iterable[str]) -> Iterator[XmlElement]:
    """The elements with these tags. Each is freed when the next is asked for."""
    for _, element in etree.iterparse(BytesIO(xml), tag=tags, **_PARSING):
        yield element
        element.clear()
        if (previous := element.getprevious()) is not None:
            element.getparent().remove(previous)


def text_of(root: XmlElement, tag: str) -> str:
    """The text of the first element with this local name."""
    return str(root.findtext(f".//{{*}}{tag}", ""))
