"""Lists, adds and removes pins."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from frontend.operations import lists
from index_builder.collection import Collection
from index_builder.errors import UsageError
from index_builder.rules.editing import check_entry
from index_builder.rules.phrases import PhraseRules, pin_line, read_pin
from index_builder.typed_urls import spellings

if TYPE_CHECKING:
    from frontend.search.engine import SearchEngine


class ListedPin(msgspec.Struct):
    entry: str  # as it stands in the file
    phrases: list[str]
    url: str
    problem: str  # why its page is not shown; empty if it is, or if no engine was asked


def list_pins(collection: Collection, engine: "SearchEngine | None" = None) -> list[ListedPin]:
    rules = PhraseRules(lists.load(collection, "pins"), "pins", read_pin)
    return [
        ListedPin(rule.text, phrases, url, engine.pin_problem(url) if engine else "")
        for rule, phrases, url in rules.entries
    ]


def add_pin(collection: Collection, phrases: Sequence[str], url: str) -> str:
    """The page will come first for each of these queries. Returns the entry."""
    if not (url.strip().isprintable() and (urls := spellings(url))):
        raise UsageError(f"{url!r} is not a URL. Write it like https://www.example.edu/page.")
    entry = pin_line(phrases, urls[0])
    check_entry(entry, read_pin)
    lists.add(collection, "pins", [entry])
    return entry


def remove_pin(collection: Collection, entry: str) -> bool:
    return bool(lists.remove(collection, "pins", [entry]))
