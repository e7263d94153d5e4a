"""What a reader takes, returns and raises."""

import math
from pathlib import Path

import msgspec

from index_builder.errors import OrbwebError
from index_builder.records import Page

LOCKED = "The file is locked with a password."


class UnreadableError(OrbwebError):
    """The file is damaged, locked, past a limit, or of a kind that cannot be read."""


class Source(msgspec.Struct, frozen=True):
    url: str
    body: bytes
    content_type: str  # the whole header, or empty
    agent: str  # the crawler's User-Agent
    headers: dict[str, str] = {}  # by lower-case name: content-disposition, content-language, refresh
    exclude: tuple[str, ...] = ()  # CSS selectors for the parts of an HTML page to leave out
    seconds: float = math.inf  # how long the reader may take
    cache: Path | None = None  # a folder for the results of slow work, which may be deleted at any time


class Extracted(msgspec.Struct, gc=False):
    """The record, and what the page tells a crawler about itself."""

    page: Page
    noindex: bool = False
    nofollow: bool = False
    refresh_url: str | None = None  # where a `<meta http-equiv="refresh">` sends the visitor
    needs_javascript: bool = False  # it has scripts, and next to no text without them
    sign_in_form: bool = False  # it is little more than a form that asks for a password
    not_found: bool = False  # it says that there is no such page, whatever its status
    unread_scans: int = 0  # how many of its pages are only pictures, and were not read
