"""Adds a rule to the blacklists, and finds what it removes."""

from pathlib import Path

import msgspec

from frontend.operations import lists
from frontend.operations.indexed_urls import IndexedUrls
from index_builder.collection import Collection
from index_builder.collection.journal import RECORDS
from index_builder.errors import OrbwebError
from index_builder.records import read_pages
from index_builder.rules import Blacklists
from index_builder.rules.editing import page_entry, rules_of
from index_builder.rules.list_files import Kind


class Blocked(msgspec.Struct):
    """What a rule removes or, in a dry run, would remove."""

    file: str
    warnings: list[str]  # about the lists as they were
    # Whether each is new: the one given, then any for the page's copies and attachments.
    entries: dict[str, bool] = {}
    home_page_entry: str = ""  # the narrower entry, if a home page's URL has blocked its whole host
    pages: list[str] = []
    images: list[str] = []  # those that are blocked, and those that no other page shows
    quoting: list[str] = []  # the pages that stay, without what they quote of the removed ones
    attachments: list[str] = []  # those of `entries` that are for the pages of its pictures
    unblocked_copies: list[str] = []
    unblocked_below: list[str] = []  # the pages in a folder whose own page is blocked
    error: str = ""  # why the rest is unknown, though the entries have been added


def block(collection: Collection, entry: str, *, word: bool = False, dry_run: bool = False) -> Blocked:
    """Blocks a URL or a pattern or, with `word`, a word or a phrase.

    One page is blocked with its copies, and any page with its attachment pages.
    """
    kind: Kind = "words" if word else "urls"
    entry = entry.strip()
    rules, before = rules_of(kind, [entry]), collection.load_blacklists()
    blocked = Blocked(f"{lists.folder_of(collection) / kind}.txt", before.problems)

    def add(entries: list[str]) -> None:
        new = entries
        if not dry_run:
            path, new = lists.add(collection, kind, entries)
            blocked.file = str(path)
        blocked.entries |= {text: text in new for text in entries}

    add([entry])  # first, so that it applies even if the index is damaged
    if not word and "://" in entry and "*" not in entry and page_entry(entry) != entry:
        blocked.home_page_entry = page_entry(entry)
    if not collection.exists():
        return blocked
    try:
        if word:
            blocked.pages = _pages_with_words(collection.current(), rules, before)
            return blocked
        indexed = IndexedUrls(collection.current(), before.urls)
        if copies := indexed.copy_entries(entry):
            add(copies)
        blocked.attachments = [*map(page_entry, indexed.attachments(rules_of(kind, [entry, *copies]).urls))]
        if blocked.attachments:
            add(blocked.attachments)
        rules = rules_of(kind, [*blocked.entries])
        blocked.pages = indexed.pages(urls := rules.urls)
        blocked.images, blocked.quoting = indexed.images_and_quoting(before, rules)
        blocked.unblocked_copies = indexed.unblocked_copies(urls)
        if entry.endswith("/"):
            blocked.unblocked_below = indexed.unblocked_below(entry, urls)
    except OrbwebError as error:
        blocked.error = str(error)
    return blocked


def unblock(collection: Collection, entries: list[str], *, word: bool = False) -> list[str]:
    """Removes these entries, and returns those that were there."""
    return lists.remove(collection, "words" if word else "urls", entries)


def _pages_with_words(generation: Path, rules: Blacklists, before: Blacklists) -> list[str]:
    holding = filter(rules.has_blocked_word, read_pages(generation / RECORDS))
    served = ((page, before.filter_page(page)) for page in holding)
    return [page.url for page, left in served if left and (left is page or rules.has_blocked_word(left))]
