"""What a reader takes, returns and raises."""

from typing import NamedTuple

import msgspec

from index_builder.errors import OrbwebError
from index_builder.records import Page


class UnreadableError(OrbwebError):
    """The file is damaged, locked, past a limit, or of a kind that cannot be read."""


class Source(NamedTuple):
    url: str
    body: bytes
    content_type: str  # the whole header, or empty
    agent: str  # the crawler's User-Agent


class Extracted(msgspec.Struct, gc=False):
    """The record, and what the page tells a crawler about itself."""

    page: Page
    noindex: bool = False
    nofollow: bool = False
    refresh_url: str | None = None  # where a `<meta http-equiv="refresh">` sends the visitor
    needs_javascript: bool = False  # it has scripts, and next to no text without them
    sign_in_form: bool = False  # it is little more than a form that asks for a password
