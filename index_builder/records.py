"""Page records: one JSON object a line in `pages.jsonl`, the source of truth."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from index_builder.dates import iso_date
from index_builder.errors import OrbwebError

DEFINED_TERM = 7  # the heading level of a `<dt>` that can be linked to
_LONGEST_CAPTION = 300  # characters

Line = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]  # an index into `text.split("\n")`
Column = Line  # an index into a line


class LinkSpan(msgspec.Struct, array_like=True, gc=False):
    """Where a link's words stand, and the fragment that it leads to from there."""

    line: Line
    start: Column
    end: Column
    fragment: str = ""


class Link(msgspec.Struct, omit_defaults=True, gc=False):
    url: str
    text: str = ""
    line: Line = 0
    nofollow: bool = False
    acts: bool = False  # the markup says that following it changes something, as `data-method="delete"` does
    spans: list[LinkSpan] = []  # none if it has no words, or only starts `line`, with no fragment


class Image(msgspec.Struct, gc=False):
    url: str
    alt: str = ""
    line: Line = 0
    caption: Line | None = None


class Heading(msgspec.Struct, gc=False):
    """A whole line of the text that is a heading."""

    text: str
    level: Annotated[int, msgspec.Meta(ge=1, le=DEFINED_TERM)]
    line: Line


class Anchor(msgspec.Struct, gc=False):
    """Where a section starts: `url#fragment` leads there. In a PDF the fragment is `page=N`."""

    fragment: str
    line: Line


class Alternate(msgspec.Struct, gc=False):
    """The same page in another language."""

    url: str
    lang: str = ""  # such as "pt-BR", or "x-default"


class Gap(msgspec.Struct, array_like=True, gc=False):
    """White space in code. It stands before `column`, in place of the space that the line may have there."""

    line: Line
    column: Column
    text: str


class Cell(msgspec.Struct, array_like=True, gc=False):
    first: Line
    end: Line
    is_header: bool = False
    columns: int = 1
    rows: int = 1


Table = list[list[Cell]]
ListStyle = Literal["1", "a", "A", "i", "I"]  # as `<ol type>` has it


class ListItem(msgspec.Struct, array_like=True, gc=False):
    first: Line
    end: Line
    number: int
    style: ListStyle = "1"


class Page(msgspec.Struct, kw_only=True, gc=False):
    """One page. `text` has a line for each block, and structure refers to lines, so masking moves nothing."""

    url: str
    title: str = ""
    description: str = ""
    text: str
    lang: str = ""  # such as "pt-BR"; empty if it is unknown
    date: str = ""  # as `iso_date` gives it; empty if the page does not say
    filetype: str = ""  # "html", "pdf", "docx"...; empty means that the URL's ending decides
    headings: list[Heading] = []
    anchors: list[Anchor] = []
    boilerplate: list[tuple[Line, Line]] = []  # menus and footers: the first line, and the one after the last
    no_snippet: list[tuple[Line, Line]] = []  # likewise, lines that are searched but never quoted
    links: list[Link] = []
    self_links: list[LinkSpan] = []  # those to a fragment of this page
    images: list[Image] = []
    code: list[tuple[Line, Line]] = []
    gaps: list[Gap] = []
    tables: list[Table] = []
    list_items: list[ListItem] = []  # of numbered lists
    canonical: str = ""
    alternates: list[Alternate] = []
    masked: bool = False  # a word rule has changed this record
    depth: int = 0
    position: int = 0


def image_labels(page: Page) -> list[tuple[str, str]]:
    """Each picture's URL with its alt text, or else its caption, without repeats."""
    is_needed = any(image.caption is not None and not image.alt for image in page.images)
    lines = page.text.split("\n") if is_needed else []

    def caption(line: int | None) -> str:
        if line is None or line >= len(lines) or any(first <= line < end for first, end in page.no_snippet):
            return ""
        return lines[line][:_LONGEST_CAPTION]

    return [*{(image.url, image.alt or caption(image.caption)): None for image in page.images}]


# A stored record may use these names for something else, as they were once unknown. It must still open.
_ADDED_LATER = ("no_snippet", "alternates", "self_links", "code", "gaps", "tables", "list_items")

encode_page = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Page).decode


def decode_page(line: bytes) -> Page:
    try:
        page = _decode(line)
    except msgspec.ValidationError:
        page = _decode_export(line)
    page.date = page.date and iso_date(page.date)
    return page


class _Url(msgspec.Struct):
    url: str


_decode_url = msgspec.json.Decoder(_Url).decode
_LEADING_URL = re.compile(rb'{"url":"[^"\\]*"')


def url_of_record(line: bytes) -> str:
    """Empty if it cannot be read. Where it is the first field, the rest of the line is not looked at."""
    try:
        return _decode_url(first[0] + b"}" if (first := _LEADING_URL.match(line)) else line).url
    except ValueError:
        return ""


def _decode_export(line: bytes) -> Page:
    """Databases and data frames write a missing field as null, and a date in many ways."""
    fields = json.loads(line, object_hook=_without_nulls)
    if isinstance(fields, dict):
        fields["date"] = _date_text(fields.get("date"))
        for name in _ADDED_LATER:
            try:
                msgspec.convert(fields.get(name, []), Page.__annotations__[name])
            except msgspec.ValidationError:
                del fields[name]
    return _decode(msgspec.json.encode(fields))


def _date_text(value: object) -> str:
    """Unwraps Solr's list of dates, MongoDB's `{"$date": ...}`, Firestore's `{"_seconds": ...}` and the like."""
    match value:
        case [int(year), int(month), int(day), *_] | {"year": year, "month": month, "day": day}:
            return f"{year}-{month}-{day}"
        case list() | dict():
            inner = value.values() if isinstance(value, dict) else value
            return next(filter(iso_date, map(_date_text, inner)), "")
    return str(value)


def _without_nulls(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each line of a JSON lines file that is not blank, in UTF-8, with its number."""
    try:
        with io.BufferedReader(io.FileIO(path), 1 << 20) as file:
            encoding = json.detect_encoding(file.peek()[:4])
            with io.TextIOWrapper(file, encoding) as text:
                lines = file if encoding == "utf-8" else map(str.encode, text)
                yield from ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    except OSError as error:
        raise OrbwebError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise OrbwebError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error


def parse_line(path: Path, number: int, line: bytes) -> Page:
    try:
        return decode_page(line)
    except UnicodeError as error:
        raise OrbwebError(f"Line {number} of {path} is not UTF-8 text. Save the file as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise OrbwebError(
            f"Line {number} of {path} is not a page record: {error}. "
            'Each line must be one JSON object with at least "url" and "text".'
        ) from error


def read_pages(path: Path) -> Iterator[Page]:
    return (parse_line(path, number, line) for number, line in read_lines(path))
