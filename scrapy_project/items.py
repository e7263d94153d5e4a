"""The item that the spider emits for each page."""

from typing import Any, ClassVar, Self

import msgspec
from itemadapter import ItemAdapter
from scrapy import Field, Item

from index_builder.records import Page, decode_page, encode_page
from index_builder.rules import Blacklists

split_record = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class PageItem(Item):
    """It has the fields of a page record. Links, images, headings and anchors are lists of dicts.

    A field stays JSON until it is read, since most items are only written again.
    """

    fields: ClassVar[dict[str, Field]] = {name: Field() for name in Page.__struct_fields__}  # type: ignore[misc]

    @classmethod
    def from_record(cls, record: bytes) -> Self:
        item = cls()
        item._values = split_record(record)
        return item

    def __getitem__(self, name: str) -> Any:
        if isinstance(value := self._values[name], msgspec.Raw):
            value = self._values[name] = msgspec.json.decode(value)
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._values


def is_page(item: Any) -> bool:
    """Whether an item is meant for the index."""
    fields = item if isinstance(item, PageItem) else ItemAdapter(item)
    return "url" in fields and "text" in fields


def place(item: Any, depth: int, position: int, date: str) -> None:
    """Note where the page came in the crawl and, if it states none, a sitemap's date. Other items lack the fields."""
    if isinstance(item, PageItem):
        item.update(depth=msgspec.Raw(b"%d" % depth), position=msgspec.Raw(b"%d" % position))
        if date:
            item["date"] = msgspec.Raw(msgspec.json.encode(item.get("date") or date))
    elif isinstance(item, dict):
        item.update(depth=depth, position=position)


def to_record(item: Any, blacklists: Blacklists) -> tuple[str, bytes]:
    """An item's URL and its JSON line, which is empty if the URL is blocked. Raises ValueError if it is no page."""
    values = item._values if isinstance(item, PageItem) else {}
    if "url" in values and "text" in values and all(type(value) is msgspec.Raw for value in values.values()):
        # No field has been read or set, so it is still as its reader filtered it.
        return msgspec.json.decode(values["url"]), msgspec.json.encode(values) + b"\n"
    page = decode_page(msgspec.json.encode(ItemAdapter(item).asdict(), enc_hook=str))
    filtered = blacklists.filter_page(page)
    return page.url, encode_page(filtered) + b"\n" if filtered else b""


def placed_records(records: bytes, depth: int, position: int) -> bytes:
    """Stored JSON lines with another place in the crawl."""
    place = {"depth": depth, "position": position}
    return b"".join(msgspec.json.encode(split_record(line) | place) + b"\n" for line in records.splitlines())
