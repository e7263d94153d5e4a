"""What PDFium gives no access to, read with pypdf. Few files need it, and it is slow to load."""

import logging
import re
from contextlib import suppress
from io import BytesIO
from typing import Any

from pypdf import PdfReader, PdfWriter

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it warns of each flaw that it works around

_MAPPED_TO_NOTHING = re.compile(rb"<([\dA-Fa-f]{2})>\s*(?:<\1>\s*)?<0000>")
_LIGATURE = re.compile(r"/(f_?f(?:_?[il])?|f_?[il])(?:\..*)?")


def xmp_title(body: bytes) -> str:
    with suppress(Exception):  # the text can be read even if this cannot
        if (xmp := PdfReader(BytesIO(body)).xmp_metadata) and (titles := xmp.dc_title):
            return titles.get("x-default") or next(iter(titles.values()))
    return ""


def with_ligatures_mapped(body: bytes) -> bytes | None:
    """A copy in which the ligatures that were mapped to U+0000, if any, are mapped by their glyphs' names."""
    with suppress(Exception):
        reader = PdfReader(BytesIO(body))
        if sum(_map_ligatures(font) for page in reader.pages for font in _fonts(page, set())):
            PdfWriter(clone_from=reader).write(copy := BytesIO())
            return copy.getvalue()
    return None


def _fonts(owner: Any, seen: set[int]) -> list[Any]:
    """Those of a page, and of the forms that it draws."""
    if id(owner) in seen or "/Resources" not in owner:
        return []
    seen.add(id(owner))
    resources = owner["/Resources"]
    fonts, forms = (
        [it.get_object() for it in resources[key].values()] if key in resources else []
        for key in ("/Font", "/XObject")
    )
    return fonts + [font for form in forms for font in _fonts(form, seen)]


def _map_ligatures(font: Any) -> bool:
    if "/ToUnicode" not in font or "/Encoding" not in font or "/Differences" not in font["/Encoding"]:
        return False
    letters, code = {}, 0
    for entry in font["/Encoding"]["/Differences"]:
        if ligature := _LIGATURE.fullmatch(str(entry)):
            letters[code] = ligature[1].replace("_", "").encode("utf-16-be").hex().encode()
        code = entry if isinstance(entry, int) else code + 1
    table = font["/ToUnicode"].get_data()
    mended = _MAPPED_TO_NOTHING.sub(
        lambda it: it[0][:-5] + letters.get(int(it[1], 16), b"0000") + b">", table
    )
    font["/ToUnicode"].set_data(mended)
    return bool(mended != table)
