"""The item that the spider emits for each page."""

import re
from functools import cached_property
from io import BytesIO
from typing import Any, ClassVar, Self

import msgspec
from itemadapter import ItemAdapter
from scrapy import Field, Item

from index_builder.records import Page, decode_page, encode_page, url_of_record
from index_builder.rules import Blacklists

# A crawl's record has the fields of `Page` in their order. No text can look like a field, as its quotes are escaped.
_NO_DATE, _DEPTH = b',"date":""', b',"depth":'
_PLACE = re.compile(rb',"depth":\d+,"position":\d+}')


class PageItem(Item):
    """It has the fields of a page record. Links, images, headings and anchors are lists of dicts.

    It stays JSON until a field is used, since most items are only written again.
    """

    fields: ClassVar[dict[str, Field]] = {name: Field() for name in Page.__struct_fields__}  # type: ignore[misc]
    _record = b""

    @classmethod
    def from_record(cls, record: bytes) -> Self:
        item = cls.__new__(cls)
        item._record = record
        return item

    @cached_property
    def _values(self) -> dict[str, Any]:  # type: ignore[override]
        record, self._record = self._record, b""
        return msgspec.json.decode(record, type=dict)


def _unread_record(item: Any) -> bytes:
    """The item's record if it is still as its reader filtered it, or else nothing."""
    return item._record if isinstance(item, PageItem) else b""


def is_page(item: Any) -> bool:
    """Whether an item is meant for the index."""
    return bool(_unread_record(item)) or ("url" in (fields := ItemAdapter(item)) and "text" in fields)


def place(item: Any, depth: int, position: int, date: str) -> None:
    """Note where the page came in the crawl and, if it states none, a sitemap's date. Other items lack the fields."""
    if record := _unread_record(item):
        record = record.replace(_NO_DATE, b',"date":' + msgspec.json.encode(date), 1) if date else record
        item._record = _placed(record, depth, position)
    elif isinstance(item, PageItem | dict):
        item.update(depth=depth, position=position)
        if date and isinstance(item, PageItem):
            item["date"] = item.get("date") or date


def to_record(item: Any, blacklists: Blacklists) -> tuple[str, bytes]:
    """An item's URL and its JSON line, which is empty if the URL is blocked. Raises ValueError if it is no page."""
    if record := _unread_record(item):
        return url_of_record(record), record + b"\n"
    page = decode_page(msgspec.json.encode(ItemAdapter(item).asdict(), enc_hook=str))
    filtered = blacklists.filter_page(page)
    return page.url, encode_page(filtered) + b"\n" if filtered else b""


def lines_of(records: bytes) -> list[bytes]:
    """Several times as fast as `splitlines`, which looks at each byte in turn."""
    return [line.rstrip() for line in BytesIO(records)]


def placed_records(records: bytes, depth: int, position: int) -> bytes:
    """Stored JSON lines with another place in the crawl."""
    return b"".join(_placed(line, depth, position) + b"\n" for line in lines_of(records))


def _placed(record: bytes, depth: int, position: int) -> bytes:
    """One that was edited by hand may end otherwise, and is left alone."""
    if not _PLACE.fullmatch(record, start := record.rfind(_DEPTH)):
        return record
    return b'%s,"depth":%d,"position":%d}' % (record[:start], depth, position)
