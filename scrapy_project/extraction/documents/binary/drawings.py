"""The records of [MS-ODRAW], in which all three formats keep their shapes, and PowerPoint keeps everything."""

from collections.abc import Iterator
from struct import iter_unpack, unpack_from
from typing import NamedTuple

CLIENT_TEXTBOX = 0xF00D

_GROUP, _SHAPE, _FSP, _PROPERTY_TABLES = 0xF003, 0xF004, 0xF00A, (0xF00B, 0xF122)
_WORD_ART, _GROUP_FLAGS = 0xC0, 0x3BF
_HIDDEN = 0x20002  # fHidden, and the bit that says that it is set
_DELETED = 0x8


class Record(NamedTuple):
    kind: int
    instance: int
    data: memoryview
    is_container: bool

    def find(self, *kinds: int) -> Iterator["Record"]:
        return (child for child in records(self.data) if child.kind in kinds)


class Shape(NamedTuple):
    record: Record
    id: int
    is_hidden: bool
    word_art: str


def records(data: memoryview) -> Iterator[Record]:
    start = 0
    while start + 8 <= len(data):
        options, kind, size = unpack_from("<HHI", data, start)
        yield Record(kind, options >> 4, data[start + 8 : start + 8 + size], options & 15 == 15)
        start += 8 + size


def shapes(data: memoryview, is_hidden: bool = False, is_group: bool = False) -> Iterator[Shape]:
    """Every shape in these records. A group's first shape stands for the group, and hides the others with it."""
    for number, record in enumerate(records(data)):
        if record.kind == _SHAPE:
            yield (shape := _shape(record, is_hidden))
            is_hidden |= is_group and number == 0 and shape.is_hidden
        elif record.is_container:
            yield from shapes(record.data, is_hidden, record.kind == _GROUP)


def _shape(record: Record, is_hidden: bool) -> Shape:
    shape_id, flags = next((unpack_from("<II", it.data) for it in record.find(_FSP)), (0, 0))
    word_art = ""
    for table in record.find(*_PROPERTY_TABLES):
        end = 6 * min(table.instance, len(table.data) // 6)
        for key, value in iter_unpack("<HI", table.data[:end]):
            is_hidden |= key == _GROUP_FLAGS and value & _HIDDEN == _HIDDEN
            if key & 0x8000:  # the value is the length of data that follows the table
                if key & 0x3FFF == _WORD_ART:
                    word_art = str(table.data[end : end + value], "utf-16-le", "ignore")
                end += value
    return Shape(record, shape_id, is_hidden or bool(flags & _DELETED), word_art)
