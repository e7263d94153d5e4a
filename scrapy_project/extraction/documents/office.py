"""What Word, PowerPoint and Excel files share: they are zip archives of XML."""

import shutil
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from scrapy_project.extraction.extracted import UnreadableError

XmlElement = Any  # lxml comes without types

TRUE = ("1", "true")

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def unpack(body: bytes, limit: int) -> BytesIO:
    """The archive again, uncompressed and with its pictures emptied, unless its XML passes `limit` bytes.

    Members are copied piece by piece, which stops at the size that they declare. The libraries read each
    in one go, which would inflate all of a member that understates its size.
    """
    unpacked = BytesIO()
    with ZipFile(BytesIO(body)) as archive, ZipFile(unpacked, "w") as copy:
        members = {member.filename: member for member in archive.infolist()}
        texts = {name for name in members if name.lower().endswith((".xml", ".rels"))}
        if sum(members[name].file_size for name in texts) > limit:
            raise UnreadableError(f"The file unpacks to more than {limit >> 20} MiB.")
        for name, member in members.items():
            with copy.open(name, "w") as target:
                if name in texts and member.compress_type in (ZIP_DEFLATED, ZIP_STORED):
                    with archive.open(member) as source:
                        shutil.copyfileobj(source, target)
    return unpacked


def remove(elements: Iterable[XmlElement]) -> str:
    """Empty some elements. Returns the text that they held."""
    texts: list[str] = []
    for element in list(elements):
        texts += (text.text or "" for text in element.iter("{*}t"))
        element.clear()
    return "".join(texts)


def paragraphs(root: XmlElement) -> Iterator[tuple[XmlElement, str]]:
    """Each paragraph under `root` with its text, those of tables and text boxes too."""
    remove(root.iter(_FALLBACK))  # a second copy of a text box, for older programs
    texts: dict[XmlElement, list[str]] = {}
    for element in root.iter("{*}t", "{*}tab", "{*}br", "{*}cr", "{*}noBreakHyphen"):
        text = (element.text or "") if element.tag.endswith("}t") else "-" if "Hyphen" in element.tag else " "
        if (paragraph := next(element.iterancestors("{*}p"), None)) is not None:
            texts.setdefault(paragraph, []).append(text)
    return ((paragraph, "".join(parts)) for paragraph, parts in texts.items())
